"""What an operator asks of the writer, and what comes back."""

import re
from dataclasses import KW_ONLY, dataclass, field

from kgcopy.copywriting.language_model.request import WritesByModel
from kgcopy.runtime.models import DEFAULT_WRITER
from kgcopy.runtime.options import Exports, Paths, Request, Sharded, Texts, check_known, option
from kgcopy.writer.config import KINDS, OnDevice
from warehouse.errors import InputError

DECODINGS = ("vetted", "free")
ASPECTS = {"外观": ("design",), "质感": ("material",), "功能": ("function", "figure")}  # with the roles of their facts
MOST_ALTERNATIVES = 10
MOST_STYLES = 2
TEMPLATE_FIELDS = ("copy", "title", "brand")
MAX_TEMPLATE_CHARACTERS = 2_000

_FIELD = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True, kw_only=True)
class Controls(Request):
    writer: str = option(DEFAULT_WRITER, "a writer that `kgcopy train` added", metavar="NAME")
    aspect: str | None = option(None, "what the copy dwells on, such as 外观; `kgcopy controls` lists the values")
    user: str | None = option(None, "the category of shopper that it speaks to")
    style: Texts = option(
        (), "a style, an occasion or an audience, such as 复古 or 年货", metavar="WORD", repeated=True
    )
    length: int | None = option(None, "in characters, give or take a tenth, without the template", least=8, most=200)
    category: str | None = option(None, "in place of each product's own")
    kind: str | None = option(None, "of copy", choices=KINDS)
    n: int = option(1, "how many alternatives to write", least=1, most=MOST_ALTERNATIVES)
    template: str | None = option(None, "your own wording around {copy}, {title} and {brand}", metavar="TEXT")
    raw: bool = option(False, "free decoding with no guard: not for publishing")
    decoding: str = option("vetted", "vetted composes from the facts; free lets the network write", choices=DECODINGS)

    def __post_init__(self) -> None:
        super().__post_init__()
        styles = tuple(dict.fromkeys(" ".join(self.style).translate(str.maketrans(",，、", "   ")).split()))
        if len(styles) > MOST_STYLES:
            raise InputError(f"Cannot write in {len(styles)} styles at once. Give up to {MOST_STYLES}.")
        object.__setattr__(self, "style", styles)
        object.__setattr__(self, "writer", self.writer or DEFAULT_WRITER)
        if self.template is not None:
            _check_template(self.template)

    @property
    def is_free(self) -> bool:
        """Whether the network writes the copy, which is otherwise composed from the product's facts."""
        return self.raw or self.decoding == "free"


@dataclass(frozen=True)
class WriteRequest(Exports, WritesByModel, Sharded, OnDevice, Controls):
    titles: Texts = option((), "products' titles", flag="TITLE")
    input: Paths = option((), "a catalog to write for")
    _: KW_ONLY
    ids: Texts = option((), "products of the catalog", flag="--id", metavar="ID")
    stale: bool = option(False, "products whose knowledge changed after their last copy", local=True)


@dataclass(frozen=True)
class Written:
    id: str | None
    title: str
    copy: str | None
    reason: str | None  # why there is no copy
    run_id: str
    copy_id: int
    machine_written: bool = True
    # For each part of a composed copy: its text, fact, field and entity_id, and whose wording it is
    sources: list[dict[str, str | None]] = field(default_factory=list, compare=False)


@dataclass(frozen=True)
class Attention:
    title_words: list[str]
    words: list[str]
    weights: list[list[float]]  # (words, title words); each row sums to 1


def filled(template: str, copy: str, title: str, brand: str) -> str:
    values = {"copy": copy, "title": title, "brand": brand}
    return _FIELD.sub(lambda found: values[found[1]], template)


def _check_template(template: str) -> None:
    if len(template) > MAX_TEMPLATE_CHARACTERS:
        raise InputError(f"The template has {len(template):,} characters. Keep it to {MAX_TEMPLATE_CHARACTERS:,}.")
    fields = _FIELD.findall(template)
    for name in fields:
        check_known("template field", name, TEMPLATE_FIELDS)
    if "copy" not in fields:
        raise InputError(f"The template {template!r} has no place for the copy. Put {{copy}} in it.")
