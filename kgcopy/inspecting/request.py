"""What inspecting takes and gives back. Importing it loads nothing heavy."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass

from kgcopy.runtime.options import Exports, Paths, Texts, option

DESCRIBING = ("category", "brand", "attributes", "details")


@dataclass(frozen=True)
class InspectRequest(Exports):
    titles: Texts = option((), "products' titles", flag="TITLE")
    _: KW_ONLY
    ids: Texts = option((), "products of the catalog", flag="--id", metavar="ID")
    input: Paths = option((), "tables with a title and any other columns of a record")
    category: str | None = option(None, "of the typed titles")
    brand: str | None = option(None, "of the typed titles")
    attributes: str | None = option(None, "of the typed titles, such as 面料:棉;防水:否")
    details: str | None = option(None, "the page of the typed titles")
    records: Iterable[Mapping[str, str | None]] = ()  # like the rows of `input`

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.titles:
            self.refuse_for_files(DESCRIBING, "titles")


@dataclass(frozen=True)
class ShownFact:
    attribute: str
    value: str
    field: str  # title, attributes or details
    start: int  # in that field's normalised text
    end: int
    entity: str | None  # the id of the entity that explains it


@dataclass(frozen=True)
class ShownDenial:
    """The reader's `Denied`, which as a tuple would be an array in JSON."""

    value: str
    cue: str
    is_warning: bool
    field: str
    start: int
    end: int


@dataclass(frozen=True)
class Inspected:
    id: str  # the product's own, or else its number from 1
    title: str
    product_type: str | None
    confidence: float
    canonical_type: str | None
    broader_kind: str
    is_goods: bool
    corrected: bool  # the type is the operator's
    brand: str | None
    facts: list[ShownFact]
    denied: list[ShownDenial]
