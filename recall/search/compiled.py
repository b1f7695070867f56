"""The search as machine code. The first use on a machine compiles it, and later ones load it from Numba's cache."""

import zlib
from collections.abc import Callable
from functools import cache
from inspect import getmembers, getsource, isfunction
from types import ModuleType
from typing import Any

from numba.extending import overload, register_jitable

from recall.search import credit, intrinsics, loops, primitives, search
from recall.search.engine import Engine
from warehouse.machine_code import compiled


@cache
def compiled_engine() -> Engine:
    for name, function in _functions(primitives):
        if loop := getattr(loops, name, None):
            overload(function, strict=False)(lambda *_, loop=loop: loop)
    for _, function in _functions(search) + _functions(credit):
        register_jitable(function)
    version = zlib.crc32("".join(map(getsource, (credit, intrinsics, loops, primitives, search))).encode())
    return Engine(*(_compile(function, version) for function in Engine()))


def _functions(module: ModuleType) -> list[tuple[str, Callable]]:
    return getmembers(module, lambda member: isfunction(member) and member.__module__ == module.__name__)


def _compile(function: Callable, version: int) -> Callable:
    def entry(*arguments: Any) -> Any:
        return function(*arguments)

    # The cache goes by this name, and would not notice a change in any file but this one.
    entry.__qualname__ = f"{function.__name__}_{version:x}"
    return compiled(entry)
