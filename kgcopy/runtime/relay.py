"""What a Dask worker does with a task: it hands it to a process of its own.

So torch and FAISS never meet, a worker's threads share no model and no interpreter lock, and a crash spares the worker.
"""

import multiprocessing
import pickle
import socket
from collections import defaultdict
from importlib.metadata import version

from kgcopy.runtime.workers import Workers
from warehouse.errors import InputError

IDLE_SECONDS = 300  # then a process ends, and frees what it had loaded

_idle = defaultdict[str, list[Workers]](list)


def relay(purpose: str, wanted_version: str, call: bytes) -> None:
    if (installed := version("kgcopy")) != wanted_version:
        raise InputError(f"A worker on {socket.gethostname()} has kgcopy {installed}. Install {wanted_version} there.")
    # Dask's workers are daemons, which may have no children lest they be orphaned. Ours end with their parent.
    multiprocessing.current_process().daemon = False
    try:
        process = _idle[purpose].pop()
    except IndexError:
        process = Workers(threads=1, idle_seconds=IDLE_SECONDS)
    try:
        process.submit(_run, call).result()
    finally:
        _idle[purpose].append(process)


def _run(call: bytes) -> None:
    function, arguments = pickle.loads(call)
    function(*arguments)
