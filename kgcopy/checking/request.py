"""What checking takes and gives back. Importing it loads nothing heavy."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass

from kgcopy.guard.findings import Finding
from kgcopy.runtime.options import Exports, Paths, Texts, option
from warehouse.errors import InputError

RECORD_FIELDS = ("title", "category", "brand", "attributes", "details")
MOST_CHARACTERS = 5_000  # of one copy


@dataclass(frozen=True)
class CheckRequest(Exports):
    copies: Texts = option((), "copy for the product that --title names", flag="COPY")
    input: Paths = option((), "tables with a title, a copy and any other columns of a record")
    _: KW_ONLY
    title: str | None = option(None, "of the typed copies' product")
    category: str | None = option(None, "of that product")
    brand: str | None = option(None, "of that product")
    attributes: str | None = option(None, "of that product, such as 面料:棉;防水:否")
    details: str | None = option(None, "that product's page")
    records: Iterable[Mapping[str, object]] = ()  # like the rows of `input`

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.copies and not self.title:
            raise InputError("Copy is checked against its product's record. Give at least the title, with --title.")
        if not self.copies:
            self.refuse_for_files(RECORD_FIELDS, "copy")


@dataclass(frozen=True)
class Checked:
    id: str  # the row's own, or else its number from 1
    title: str
    copy: str
    ok: bool
    findings: list[Finding]
    repaired: str | None  # the copy without its faulty clauses, where it has any and enough is left
