"""The process that stays warm, with its models loaded, for small requests.

A caller talks to it over a pipe. An executor's threads and queues would add a tenth to the time of one title.
"""

import gc
import os
import pickle
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from multiprocessing import Pipe
from typing import Any, TypeVar

from loky.backend.process import LokyProcess

from kgcopy.runtime.lifeline import DIED, Lifeline, interrupts_held
from warehouse.errors import JobError

Job = TypeVar("Job")
T = TypeVar("T")

FEW = 512  # records; for no more, the warm worker has finished before others would have loaded the writer

_crews: dict[int, "_Crew"] = {}  # by process id, as a fork must not take its parent's replies


def in_warm_worker(work: Callable[[Job], T], job: Job) -> T:
    with given_to_warm_worker(work, job) as result:
        return result()


@contextmanager
def given_to_warm_worker(work: Callable[[Job], T], job: Job) -> Iterator[Callable[[], T]]:
    """The block runs while the worker does. Other threads' jobs wait until it has called for the result, or ends."""
    request = pickle.dumps((work, job))
    with ExitStack() as turn:
        worker = turn.enter_context(_crew().turn())
        worker.send(request)

        def result() -> T:
            with turn:
                outcome, trace = pickle.loads(worker.receive())
            if trace:
                raise outcome from RuntimeError(f"In the worker:\n{trace}")
            return outcome

        yield result


def warm_up(module: str) -> None:
    """Start the worker if there has been none. It imports `module` while the caller gets its first job ready."""
    if (crew := _crew()).worker is None:
        with crew.turn(module):
            pass


def _crew() -> "_Crew":
    return _crews.get(os.getpid()) or _crews.setdefault(os.getpid(), _Crew())


class _Crew:
    def __init__(self) -> None:
        self.worker: _Worker | None = None
        self._next, self._turn = threading.Lock(), threading.Lock()

    @contextmanager
    def turn(self, *modules: str) -> Iterator["_Worker"]:
        """Yield a worker that is alive and idle."""
        with ExitStack() as held:
            with self._next:  # so a thread that has just had its turn cannot pass one that is waiting
                held.enter_context(self._turn)
            if self.worker and (self.worker.owes_reply or not self.worker.process.is_alive()):
                self.worker.lifeline.cut()
                self.worker = None
            self.worker = self.worker or _Worker(modules)
            yield self.worker


class _Worker:
    def __init__(self, modules: tuple[str, ...]) -> None:
        self.lifeline, self.owes_reply = Lifeline(), False
        self._pipe, theirs = Pipe()
        with theirs, interrupts_held():
            arguments = self.lifeline.initializer(has_company=False), modules, theirs
            self.process = LokyProcess(target=_serve, args=arguments, env={"OMP_NUM_THREADS": "1"})
            self.process.start()

    def send(self, request: bytes) -> None:
        self.owes_reply = True  # if the caller is interrupted, its reply must not go to the next
        with suppress(OSError):  # `receive` reports a death
            self._pipe.send_bytes(request)

    def receive(self) -> bytes:
        self._pipe.poll(None)  # an alarm of the caller's that goes off here is no death
        try:
            reply = self._pipe.recv_bytes()
        except (EOFError, OSError):
            raise JobError(DIED) from None
        self.owes_reply = False
        return reply


def _serve(start: Callable[[], None], modules: tuple[str, ...], pipe: Any) -> None:
    start()
    gc.disable()  # importing makes many objects and little garbage
    for module in modules:
        with suppress(ImportError):  # the job that needs it will say so
            import_module(module)
    gc.freeze()
    gc.enable()
    with suppress(EOFError, OSError):  # the parent has gone
        while True:
            pipe.send_bytes(_reply(pipe.recv_bytes()))


def _reply(request: bytes) -> bytes:
    try:
        work, job = pickle.loads(request)
        return pickle.dumps((work(job), None))
    except Exception as error:
        return pickle.dumps((error, traceback.format_exc()))
