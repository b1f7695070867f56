"""What an operator asks of the writer."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from kgcopy.writer.config import KINDS
from warehouse.errors import InputError

DECODINGS = ("vetted", "free")
LENGTHS = range(8, 201)
MOST_ALTERNATIVES = 10
MOST_STYLES = 2
TEMPLATE_FIELDS = ("copy", "title", "brand")
MAX_TEMPLATE_CHARACTERS = 2_000
NAMES_SHOWN = 40

_FIELD = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Request:
    writer: str
    aspect: str | None = None
    user: str | None = None
    style: tuple[str, ...] = ()
    length: int | None = None  # in characters, without the template
    category: str | None = None
    kind: str | None = None
    n: int = 1
    template: str | None = None
    raw: bool = False
    decoding: str = "vetted"

    def __post_init__(self) -> None:
        check_known("kind", self.kind, KINDS)
        check_known("decoding", self.decoding, DECODINGS)
        if self.length is not None and not (isinstance(self.length, int) and self.length in LENGTHS):
            raise InputError(f"Cannot write {self.length!r} characters. Ask for {LENGTHS[0]} to {LENGTHS[-1]}.")
        if not (isinstance(self.n, int) and 1 <= self.n <= MOST_ALTERNATIVES):
            raise InputError(f"Cannot write {self.n!r} alternatives. Ask for 1 to {MOST_ALTERNATIVES}.")
        if len(self.style) > MOST_STYLES:
            raise InputError(f"Cannot write in {len(self.style)} styles at once. Give up to {MOST_STYLES}.")
        if self.template is not None:
            _check_template(self.template)

    def set_in_template(self, copy: str, title: str, brand: str | None) -> str:
        values = {"copy": copy, "title": title, "brand": brand or ""}
        return _FIELD.sub(lambda field: values[field[1]], self.template or "{copy}")


def check_known(control: str, value: str | None, known: Collection[str]) -> None:
    if value is None or value in known:
        return
    if not known:
        raise InputError(f"There is no {control} {value!r}: the writer learned none. Leave --{control} out.")
    more = f" and {len(known) - NAMES_SHOWN} more (see `kgcopy controls`)" if len(known) > NAMES_SHOWN else ""
    raise InputError(f"There is no {control} {value!r}. Choose from {', '.join(list(known)[:NAMES_SHOWN])}{more}.")


def _check_template(template: str) -> None:
    if len(template) > MAX_TEMPLATE_CHARACTERS:
        raise InputError(f"The template has {len(template):,} characters. Keep it to {MAX_TEMPLATE_CHARACTERS:,}.")
    fields = _FIELD.findall(template)
    for field in fields:
        check_known("template field", field, TEMPLATE_FIELDS)
    if "copy" not in fields:
        raise InputError(f"The template {template!r} has no place for the copy. Put {{copy}} in it.")
