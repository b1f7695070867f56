"""What is asked of shelves and of the market."""

from dataclasses import KW_ONLY, dataclass

from kgcopy.market.verbs import Filtered, Signed
from kgcopy.runtime.options import REQUIRED, Request, Texts, option

SHELF_LENGTH, SHORTEST_SHELF = 20, 5


@dataclass(frozen=True, kw_only=True)
class ShelfOptions(Filtered):
    like: Texts = option((), "example products, which stand in for the tag's meaning", metavar="ID")
    raw: bool = option(False, "the bare ranking: no cut-off, collapsing or curation")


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


@dataclass(frozen=True, kw_only=True)
class Compared(Request):
    campaign: str | None = option(None, "a campaign's shelves, in place of the approved tags'", metavar="NAME")
    since: int | None = option(
        None, "compare with this snapshot, in place of the last publication", metavar="SNAPSHOT", least=1
    )


@dataclass(frozen=True)
class ReviewRequest(Compared):
    top: int | None = option(None, f"products a shelf; default: as last published, else {SHELF_LENGTH}", least=1)
    _: KW_ONLY
    least: int | None = option(
        None, f"a shelf that fewer fit is a sourcing gap; default: as last published, else {SHORTEST_SHELF}", least=1
    )


@dataclass(frozen=True)
class PublishRequest(Compared, Signed):
    top: int = option(SHELF_LENGTH, "products a shelf", least=1)
    _: KW_ONLY
    least: int = option(SHORTEST_SHELF, "hide a shelf that fewer products fit, as a sourcing gap", least=1)
    with_copy: bool = option(False, "put a machine-written highlight beside each product", local=True)


@dataclass(frozen=True, kw_only=True)
class MarketRequest(PublishRequest):
    preview: int = option(0, "add the shelves of N pending tags (alone: 30)", least=0, alone=30, local=True)


@dataclass(frozen=True, kw_only=True)
class FileOptions(Request):
    language: str | None = option(
        None, "of a file's headings; default: zh for a page, en for a table", choices=("zh", "en")
    )
    images: bool = option(True, "whether a page loads the products' images", flag="--no-images")
    notes: bool = option(False, "put ids, reasons, changes and warnings in a page, for internal use")


@dataclass(frozen=True, kw_only=True)
class ExportRequest(MarketRequest, FileOptions):
    draft: bool = option(False, "write the file, but do not count it as published", local=True)
