"""Readings as a table, one row a product: what a catalog stores, and what the index, the lists and SQL read."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import pyarrow as pa

from knowledge.products.record import Denied, Fact, Reading

_PLACE = [("field", pa.string()), ("start", pa.int32())]
FACT = pa.struct([("attribute", pa.string()), ("value", pa.string()), *_PLACE])
DENIED = pa.struct([("value", pa.string()), ("is_warning", pa.bool_()), *_PLACE])
READINGS = pa.schema(
    [
        *[(name, pa.string()) for name in ("stem", "product_type", "canonical")],  # `stem` is `Reading.title`
        ("confidence", pa.float32()),
        ("broader_kind", pa.string()),
        ("is_goods", pa.bool_()),
        ("brand", pa.string()),
        ("denied", pa.list_(DENIED)),
    ]
)
WITH_FACTS = READINGS.append(pa.field("facts", pa.list_(FACT)))


def readings_table(readings: Sequence[Reading]) -> pa.Table:
    """Return `WITH_FACTS`."""
    if not readings:
        return WITH_FACTS.empty_table()
    columns = dict(zip(("stem", *Reading._fields[1:]), zip(*readings, strict=True), strict=True))
    lists = {"facts": _lists(columns["facts"], Fact._fields, FACT)}
    lists["denied"] = _lists(columns["denied"], Denied._fields, DENIED)
    return pa.Table.from_pydict(columns | lists, WITH_FACTS)


def _lists(lists: Sequence[Sequence[tuple]], fields: Sequence[str], stored: pa.StructType) -> pa.ListArray:
    items = list(chain.from_iterable(lists))
    places = [fields.index(field.name) for field in stored]
    columns = [pa.array([item[at] for item in items], field.type) for at, field in zip(places, stored, strict=True)]
    offsets = np.cumsum([0, *map(len, lists)], dtype=np.int32)
    return pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays(columns, fields=list(stored)))
