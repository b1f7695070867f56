"""What is asked of shelves and of the market."""

from dataclasses import KW_ONLY, dataclass

from kgcopy.runtime.options import REQUIRED, Request, Texts, option

SHELF_LENGTH, SHORTEST_SHELF = 20, 5


@dataclass(frozen=True, kw_only=True)
class ShelfOptions(Request):
    like: Texts = option((), "example products, which stand in for the tag's meaning", metavar="ID")
    raw: bool = option(False, "the bare ranking: no cut-off, collapsing or curation")
    categories: Texts = option((), "only this category", flag="--category", metavar="CATEGORY", repeated=True)
    min_price: float | None = option(None, "only products that cost at least this", metavar="PRICE", least=0)
    max_price: float | None = option(None, "only products that cost at most this", metavar="PRICE", least=0)


@dataclass(frozen=True)
class RecallRequest(ShelfOptions):
    tag: str = option("", "any phrase", flag="TAG")
    top: int = option(SHELF_LENGTH, "products a shelf", least=1)


@dataclass(frozen=True)
class RecallAllRequest(ShelfOptions):
    tags: Texts = option(REQUIRED, "any phrases", flag="TAG")
    top: int = option(SHELF_LENGTH, "products a shelf", least=1)
    _: KW_ONLY
    lazy: bool = False  # leaves titles and reasons until they are read, which is quicker if ids and scores are enough


@dataclass(frozen=True)
class ReviewRequest(Request):
    top: int = option(SHELF_LENGTH, "products a shelf", least=1)
    _: KW_ONLY
    least: int = option(SHORTEST_SHELF, "hide a shelf that fewer products fit, as a sourcing gap", least=1)
    since: int | None = option(None, "the snapshot to compare with; default: the one before", metavar="SNAPSHOT")


@dataclass(frozen=True, kw_only=True)
class MarketRequest(ReviewRequest):
    preview: int = option(0, "add the shelves of N pending tags (alone: 30)", least=0, alone=30, local=True)
    with_copy: bool = option(False, "put a machine-written highlight beside each product", local=True)
