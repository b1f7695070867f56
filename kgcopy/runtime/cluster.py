"""A Dask cluster as a job's pool of workers. Only this module imports Dask."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from importlib.metadata import version

import cloudpickle
from distributed import Client, Future, KilledWorker

from kgcopy.runtime.relay import relay
from warehouse.errors import InputError, JobError

CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 30  # how long a job waits for a cluster that has no workers
POLL_SECONDS = 2
RETRIES = 1

RESUME = "Run the same command again to resume."


class Cluster:
    def __init__(self, client: Client, address: str, purpose: str) -> None:
        self._client, self._address, self._purpose = client, address, purpose
        self._version = version("kgcopy")
        self._count_threads()

    def submit(self, function: Callable[..., None], /, *arguments: object) -> Future:
        # As bytes, the call makes neither the scheduler nor the worker import torch or FAISS.
        call = cloudpickle.dumps((function, arguments))
        with self._explained():
            return self._client.submit(relay, self._purpose, self._version, call, pure=False, retries=RETRIES)

    def wait(self, task: Future) -> None:
        with self._explained():
            while True:
                with suppress(TimeoutError):
                    return task.result(POLL_SECONDS)
                self._count_threads()

    def _count_threads(self) -> None:
        """Workers come and go, and Dask itself would wait for ever for the first."""
        deadline = time.monotonic() + WORKERLESS_SECONDS
        while not (threads := self._threads()):
            if time.monotonic() > deadline:
                raise JobError(
                    f"The scheduler at {self._address} has no workers. Start some with `dask worker {self._address}`. "
                    + RESUME
                )
            time.sleep(POLL_SECONDS / 10)
        self.size = threads

    def _threads(self) -> int:
        try:
            return sum(self._client.nthreads(callback_timeout=WORKERLESS_SECONDS).values())
        except (OSError, AttributeError) as error:  # a client that has lost its scheduler holds None in its place
            raise self._lost() from error

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker as error:
            raise JobError(f"One shard was running on several workers when they died. {RESUME}") from error
        except (CancelledError, Exception) as error:
            if isinstance(error, CancelledError) or self._client.status != "running":
                raise self._lost() from error
            raise

    def _lost(self) -> JobError:
        return JobError(f"The scheduler at {self._address} has stopped answering. {RESUME}")


@contextmanager
def connect(address: str, purpose: str) -> Iterator[Cluster]:
    """Tasks share a process only with others of the same `purpose`."""
    if not address.strip():  # Dask would start a cluster of its own
        raise InputError("The scheduler's address is empty. Give one, or leave it out to use this machine.")
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address!r} ({error}). Give the address that `dask scheduler` prints, "
            "such as tcp://HOST:8786."
        ) from None
    try:
        yield Cluster(client, address, purpose)
    finally:
        with suppress(OSError):
            client.close(CONNECT_SECONDS)
