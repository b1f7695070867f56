import multiprocessing
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil
import pytest

from kgcopy.runtime.workers import in_warm_worker
from warehouse.errors import InputError, JobError, check_text

JOB = """
import time
from kgcopy.runtime.workers import in_warm_worker
try:
    in_warm_worker(int, 1)
    print(flush=True)
    {then}
except KeyboardInterrupt:
    pass
"""
FORKS = """
import os
from kgcopy.runtime.workers import in_warm_worker
its_parent = lambda: in_warm_worker(os.getppid)
assert its_parent() == os.getpid()
done, waiting = os.pipe()
if not os.fork():
    print(its_parent() == os.getpid(), flush=True)
    os.close(waiting)
    os.read(done, 1)  # it outlives its parent, which must end all the same
"""


def worker_id():
    return in_warm_worker(os.getpid)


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
    while psutil.pid_exists(idle):
        time.sleep(0.01)
    assert worker_id() != idle


def test_each_thread_gets_its_own_reply_however_large():
    jobs = [bytes([number]) * (1 + 70_000 * (number % 9)) for number in range(60)]
    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(partial(in_warm_worker, bytes), jobs)) == jobs


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("stop", ["kill", "ctrl-c", "exit"])
def test_the_worker_ends_with_its_parent_and_in_silence(errors_when_stopped, stop):
    then = "pass" if stop == "exit" else "in_warm_worker(time.sleep, 600)"
    script = JOB.format(then=then)
    assert errors_when_stopped(script, stop) == ""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_fork_has_a_worker_of_its_own():
    done = subprocess.run([sys.executable, "-c", FORKS], capture_output=True, text=True, timeout=60, check=True)
    assert done.stdout == "True\n"


def test_a_child_of_multiprocessing_ends_though_the_worker_is_warm():
    child = multiprocessing.get_context("spawn").Process(target=exec, args=(JOB.format(then="pass"), {}))
    child.start()
    child.join(60)
    assert child.exitcode == 0
