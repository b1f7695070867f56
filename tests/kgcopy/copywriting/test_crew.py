import multiprocessing
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil
import pytest

from kgcopy.runtime import crew
from kgcopy.runtime.crew import given_to_warm_worker, in_warm_worker
from warehouse.errors import InputError, JobError, check_text

JOB = """
import time
from kgcopy.runtime.crew import given_to_warm_worker, in_warm_worker, warm_up
try:
    in_warm_worker(int, 1) if {waits} else warm_up("json")
    with given_to_warm_worker(time.sleep, 600) as result:
        print(flush=True)
        {then}
except KeyboardInterrupt:
    pass
"""
FORKS = """
import os
from kgcopy.runtime.crew import in_warm_worker
its_parent = lambda: in_warm_worker(eval, "__import__('os').getppid()")
assert its_parent() == os.getpid()
done, waiting = os.pipe()
if not os.fork():
    print(its_parent() == os.getpid(), flush=True)
    os.close(waiting)
    os.read(done, 1)  # it outlives its parent, which must end all the same
"""


@pytest.fixture(autouse=True)
def own_worker(monkeypatch):
    """Other tests' worker has models loaded, and is spared."""
    monkeypatch.setattr(crew, "_crews", {})


def worker_id():
    return in_warm_worker(eval, "__import__('os').getpid()")


def test_an_error_comes_back_with_its_place_and_the_worker_stays():
    first = worker_id()
    with pytest.raises(InputError, match="not valid Unicode") as raised:
        in_warm_worker(check_text, "\ud800")
    assert "in check_text" in str(raised.value.__cause__)
    assert worker_id() == first != os.getpid()


def test_a_death_at_work_gives_a_message_and_one_while_idle_goes_unnoticed():
    with pytest.raises(JobError, match="worker process died"):
        in_warm_worker(os._exit, 9)
    idle = worker_id()
    psutil.Process(idle).kill()
    crew._crew().worker.process.join(60)
    assert worker_id() != idle


def test_a_reply_that_was_given_up_goes_to_nobody_and_its_work_is_stopped():
    worker_id()
    first = crew._crew().worker.process
    with pytest.raises(KeyboardInterrupt), given_to_warm_worker(time.sleep, 600):
        raise KeyboardInterrupt
    assert in_warm_worker(abs, -1) == 1
    first.join(60)
    assert not first.is_alive()


def test_each_thread_gets_its_own_reply_however_large():
    jobs = [bytes([number]) * (1 + 70_000 * (number % 9)) for number in range(60)]
    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(partial(in_warm_worker, bytes), jobs)) == jobs


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize(("stop", "waits"), [("kill", True), ("ctrl-c", True), ("ctrl-c", False), ("exit", False)])
def test_the_worker_ends_with_its_parent_and_in_silence(errors_when_stopped, stop, waits):
    script = JOB.format(waits=waits, then="pass" if stop == "exit" else "result()")
    assert errors_when_stopped(script, stop) == ""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_fork_has_a_worker_of_its_own():
    done = subprocess.run([sys.executable, "-c", FORKS], capture_output=True, text=True, timeout=60, check=True)
    assert done.stdout == "True\n"


def test_a_child_of_multiprocessing_ends_though_the_worker_is_warm():
    child = multiprocessing.get_context("spawn").Process(target=in_warm_worker, args=(abs, 1))
    child.start()
    child.join(60)
    assert child.exitcode == 0
