"""Arrow's values as Python and JSON can hold them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pyarrow as pa


def rows_of(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[Any, ...]]:
    for batch in batches:
        yield from zip(*map(values_of, batch.columns), strict=True)


def values_of(column: pa.Array | pa.ChunkedArray) -> list[Any]:
    if column.type == "float32":  # 0.1, not 0.10000000149
        column = column.cast("string").cast("float64")
    try:
        return column.to_pylist()
    except (OverflowError, ValueError):  # Python has no nanoseconds, and no years past 9999
        return column.cast("string").to_pylist()


def plain(value: Any) -> Any:
    """Return a value as JSON can hold it."""
    match value:
        case None | str() | int():
            return value
        case float():
            return value if math.isfinite(value) else None
        case Decimal():
            if value == value.to_integral_value():
                return int(value)
            return float(value) if Decimal(str(float(value))) == value else str(value)
        case date():
            return value.isoformat()
        case dict():
            return {key: plain(inner) for key, inner in value.items()}
        case list() | tuple():
            return [plain(inner) for inner in value]
        case bytes():
            return value.hex()
    return str(value)


def distinct_names(names: Sequence[str]) -> list[str]:
    """Number the repeats among `names`, as a join's columns often need."""
    distinct: dict[str, str] = {}
    for name in names:
        candidate, number = name, 1
        while candidate.casefold() in distinct:
            number += 1
            candidate = f"{name}_{number}"
        distinct[candidate.casefold()] = candidate
    return list(distinct.values())


def quoted(name: str) -> str:
    """Return any text as the name of a column in SQL."""
    return '"' + name.replace('"', '""') + '"'
