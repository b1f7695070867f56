"""The shape of each input once it has been read. Null means unknown."""

from dataclasses import dataclass, field

import pyarrow as pa

MAX_TITLE_CHARACTERS = 1_000
LONGEST_TAG = 200  # characters
_ORIGIN = [("file", pa.string()), ("line", pa.int64())]

PRODUCTS = pa.schema(
    [
        *[(name, pa.string()) for name in ("id", "title")],
        ("price", pa.float64()),
        ("sales", pa.int64()),
        *[(name, pa.string()) for name in ("category", "brand", "shop", "url", "image", "attributes", "details")],
        ("stock", pa.int64()),
        # What the files say in words. `in_stock` overrides the count, as for goods that are made to order.
        *[(name, pa.bool_()) for name in ("listed", "in_stock")],
        ("on_sale", pa.bool_()),  # follows from the three before it, and is never null
        *_ORIGIN,
    ]
)
OFFER = ("price", "sales", "stock", "listed", "in_stock", "on_sale")  # these change while the product stays what it is
DESCRIBING = ("title", "category", "brand", "attributes", "details")  # all that is derived follows from these
OTHER = "other:"  # starts the name of each text column that a catalog has beyond `PRODUCTS`
DATE = "date:"  # starts the name of the stored column that dates another's values
VARIANTS = pa.schema([("id", pa.string()), ("sku", pa.string()), *(PRODUCTS.field(name) for name in OFFER[:-1])])

# A row of a catalog file. Here null says nothing, and leaves what is stored; a number is made unknown by `UNKNOWN`.
UNKNOWN = -1
UPDATES = pa.schema(
    [
        *[column for column in PRODUCTS if column.name not in ("in_stock", "on_sale")],
        ("in_stock", pa.int8()),
        *[(name, pa.string()) for name in ("parent", "sku", "option", "warehouse")],
        ("deleted", pa.bool_()),
        ("date", pa.timestamp("ms")),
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

SEARCH = "search"  # the other kinds of demand are `review` and `note`
DEMAND = pa.schema(
    [
        *[(name, pa.string()) for name in ("id", "kind", "text", "product_id")],
        ("count", pa.int64()),
        ("date", pa.date32()),
        ("complaint", pa.bool_()),  # a review with a low rating
        *_ORIGIN,
    ]
)

ENTITIES = pa.schema(
    [
        *[(name, pa.string()) for name in ("id", "name", "sense", "kind", "description")],
        ("aliases", pa.list_(pa.string())),
        ("builtin", pa.bool_()),
        *[(name, pa.string()) for name in ("file", "parent", "canonical")],
        *[(name, pa.list_(pa.string())) for name in ("uses", "points")],
    ]
)

REJECTS = pa.schema([("input", pa.string()), *_ORIGIN, ("reason", pa.string()), ("text", pa.string())])


@dataclass(frozen=True)
class Sifted:
    """The rows that were kept, and a `REJECTS` row for everything that was not."""

    rows: pa.Table
    rejects: pa.Table = field(default_factory=REJECTS.empty_table)
