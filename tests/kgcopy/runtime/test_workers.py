import multiprocessing
import os
import sys
import time

import pytest

from kgcopy.runtime.workers import Workers
from warehouse.errors import InputError, JobError, check_text

JOB = """
import time
from kgcopy.runtime.workers import Workers
try:
    with Workers() as workers:
        if {waits}:
            workers.submit(int).result()
        task = workers.submit(time.sleep, 600)
        print(flush=True)
        task.result()
except KeyboardInterrupt:
    pass
"""


def test_a_dead_worker_gives_a_message_and_the_next_task_gets_a_new_one():
    with Workers() as workers:
        with pytest.raises(JobError, match="worker process died"):
            workers.submit(os._exit, 9).result()
        with pytest.raises(InputError):
            workers.submit(check_text, "\ud800").result()
        assert workers.submit(os.getpid).result() != os.getpid()


def test_a_worker_that_holds_much_memory_stays_warm():
    def hold():
        sys.held = b"x" * 400_000_000
        time.sleep(1.1)  # loky looks for leaks once a second

    with Workers() as workers:
        first = workers.submit(os.getpid).result()
        workers.submit(hold).result()
        assert workers.submit(os.getpid).result() == first


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize(("stop", "waits"), [("kill", True), ("ctrl-c", True), ("ctrl-c", False)])
def test_workers_end_with_their_job_and_in_silence(errors_when_stopped, stop, waits):
    script = JOB.format(waits=waits)
    assert errors_when_stopped(script, stop) == ""


def test_a_child_of_multiprocessing_ends_though_its_worker_is_warm():
    code = "import sys; from kgcopy.runtime.workers import Workers; sys.warm = Workers(); sys.warm.submit(int).result()"
    child = multiprocessing.get_context("spawn").Process(target=exec, args=(code,))
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_a_worker_frees_the_semaphores_of_its_libraries(errors_when_stopped):
    script = """
from kgcopy.runtime.workers import Workers
with Workers() as workers:
    workers.submit(exec, "import multiprocessing as mp, sys; sys.held = mp.get_context('spawn').Lock()").result()
print()
"""
    assert errors_when_stopped(script, None) == ""
