"""The shape of each input once it has been read. Null means unknown."""

from dataclasses import dataclass

import pyarrow as pa

_ORIGIN = [("file", pa.string()), ("line", pa.int64())]

PRODUCTS = pa.schema(
    [
        *[(name, pa.string()) for name in ("id", "title")],
        ("price", pa.float64()),
        ("sales", pa.int64()),
        *[(name, pa.string()) for name in ("category", "brand", "shop", "url", "attributes", "details")],
        *_ORIGIN,
    ]
)

PAIRS = pa.schema(
    [
        *[(name, pa.string()) for name in ("id", "title", "copy", "source", "category", "aspect", "user", "kind")],
        ("date", pa.date32()),
        *[(name, pa.string()) for name in ("short_title", "attributes", "details", "facts")],
        *_ORIGIN,
    ]
)

ENTITIES = pa.schema(
    [
        *[(name, pa.string()) for name in ("id", "name", "sense", "kind", "description")],
        ("aliases", pa.list_(pa.string())),
        ("builtin", pa.bool_()),
        ("file", pa.string()),
    ]
)

REJECTS = pa.schema([("input", pa.string()), *_ORIGIN, ("reason", pa.string()), ("text", pa.string())])


@dataclass(frozen=True)
class Sifted:
    """The rows that were kept, and a `REJECTS` row for everything that was not."""

    rows: pa.Table
    rejects: pa.Table
