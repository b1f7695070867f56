import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    """A real `dask scheduler`, and real `dask worker`s."""

    def __init__(self, folder):
        self._folder, self.workers = folder, []
        file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        self.address = self._once(lambda: file.exists() and json.loads(file.read_text())["address"])
        self._client().close()  # both ends import packages for the first client, which outlasts a short timeout

    def add_workers(self, count, threads=1):
        options = ["--nthreads", threads, "--local-directory", self._folder]
        self.workers += [self._start("worker", self.address, *options) for _ in range(count)]
        with self._client() as client:
            client.wait_for_workers(len(self.workers), 120)

    def kill_worker(self):
        """As a power cut would: with its nanny and its children, and no goodbye."""
        self.kill(self.workers.pop(0))

    def kill(self, process):
        if process.poll() is None:
            for member in [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
            process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in [*self.workers, self.scheduler]:
            self.kill(process)

    def _client(self):
        from distributed import Client

        return Client(self.address, timeout=120, set_as_default=False)

    def _start(self, *arguments):
        with (self._folder / "cluster.log").open("ab") as log:
            command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
            environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(self._folder)}
            return subprocess.Popen(command, stdout=log, stderr=log, env=environment)

    def _once(self, answer):
        while self.scheduler.poll() is None:
            with suppress(json.JSONDecodeError):
                if found := answer():
                    return found
            time.sleep(0.05)
        raise RuntimeError((self._folder / "cluster.log").read_text())


@pytest.fixture
def bare_cluster(tmp_path_factory):
    """A scheduler with no workers yet."""
    pytest.importorskip("distributed")
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def cluster(bare_cluster):
    """Two workers. Pass `cluster.address` as the scheduler, and call `cluster.kill_worker()` from another thread."""
    bare_cluster.add_workers(2)
    return bare_cluster


@pytest.fixture
def errors_when_stopped():
    """Run a script until its first line, stop it, and return its standard error once its workers have gone too."""

    def run(script, stop):
        with subprocess.Popen(
            [sys.executable, "-c", script],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background shell ignores it
        ) as job:
            job.stdout.readline()
            if stop == "kill":
                job.kill()
            elif stop == "ctrl-c":
                os.killpg(job.pid, signal.SIGINT)
            return job.communicate(timeout=60)[1].decode()  # the workers share the pipe

    return run
