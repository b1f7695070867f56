"""Vector operations that Numba has no words for, in LLVM's, which finds each processor's own instructions."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from recall.search.primitives import BLOCK

BYTE, WORD = ir.IntType(8), ir.IntType(32)


@intrinsic
def prefetch(_: Any, array: Any, place: Any) -> tuple[Any, Callable]:
    """Start to load the cache line that holds this place of the flattened array. It may lie past the end."""

    def generate(context: Any, builder: Any, _: Any, given: Any) -> None:
        address = builder.bitcast(_lanes_at(context, builder, array, given[0], given[1], 1), BYTE.as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [address.type, WORD, WORD, WORD])
        instruction = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(instruction, [address, WORD(0), WORD(3), WORD(1)])  # to read, to keep, as data

    return types.void(array, types.intp), generate


@intrinsic
def add_where(_: Any, sums: Any, first: Any, bits: Any, share: Any) -> tuple[Any, Callable]:
    """Add the share to those of a block of sums whose bits are set, as one masked addition."""

    def generate(context: Any, builder: Any, _: Any, given: Any) -> None:
        zeros, flags = ir.VectorType(BYTE, BLOCK)(None), builder.bitcast(given[2], ir.VectorType(ir.IntType(1), BLOCK))
        shares = builder.insert_element(zeros, given[3], WORD(0))
        shares = builder.shuffle_vector(shares, shares, ir.VectorType(WORD, BLOCK)(None))  # in every lane
        block = _lanes_at(context, builder, sums, given[0], given[1], BLOCK)
        builder.store(builder.add(builder.load(block, align=1), builder.select(flags, shares, zeros)), block, align=1)

    return types.void(sums, types.intp, types.uint64, types.uint8), generate


def _lanes_at(context: Any, builder: Any, kind: Any, array: Any, place: Any, lanes: int) -> Any:
    """Point to so many of an array's items, from a place on."""
    address = builder.gep(context.make_array(kind)(context, builder, array).data, [place])
    return builder.bitcast(address, ir.VectorType(context.get_data_type(kind.dtype), lanes).as_pointer())
