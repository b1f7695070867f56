"""The fields that an input has, and the names that people give their columns."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from warehouse.resources import shipped_toml

Rows = Sequence[Sequence[str]]

_REMARKED = re.compile(r"(?s)(.+?)(?:[(（\[【](.*)[)）\]】]\W*|[/／](元|分|万元?|万?件))")


@dataclass(frozen=True)
class Fields:
    """`names` gives each field's usual headers, best first. Earlier fields choose their column first.

    The patterns apply to folded headers.
    """

    input: str
    required: tuple[str, ...]
    names: Mapping[str, Sequence[str]]
    lists: tuple[str, ...] = ()
    sparse: tuple[str, ...] = ()  # required fields that a row may leave blank
    measured: tuple[str, ...] = ()  # numbers, whose header may give a unit
    links: tuple[str, ...] = ()  # these take a hyperlink's target in place of its text
    patterns: Mapping[str, str] = field(default_factory=dict)  # further headers, which rank below the names
    never: Mapping[str, str] = field(default_factory=dict)  # found in a header that holds something else
    prefer: Mapping[str, str] = field(default_factory=dict)  # found in the better of two headers that rank alike
    blanks: Mapping[str, str] = field(default_factory=dict)  # what a blank cell says, in a file that has the column
    stand_ins: Mapping[str, Sequence[str]] = field(default_factory=dict)  # unread once the user names this field
    # If given, every column but those of these fields is also read under its own header.
    keeps_all_but: Sequence[str] | None = None
    # Finds the position of each field from the first rows of a file that has no header.
    guess: Callable[[Rows], dict[str, int]] | None = None
    # Ranks a candidate column by its field, header and first cells, before its name counts: lowest first, None never.
    doubt: Callable[[str, str, Sequence[str]], int | None] | None = None

    @classmethod
    def load(cls, package: str | None, name: str) -> "Fields":
        spec = shipped_toml(package, name)
        return cls(**{key: tuple(value) if isinstance(value, list) else value for key, value in spec.items()})  # type: ignore[arg-type]


def fold_header(header: str) -> str:
    """Return a header without the case, width and punctuation that vary between exports."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", header).casefold())


def split_remark(header: str) -> tuple[str, str]:
    """Return `价格` and `元` for `价格（元）`."""
    match = _REMARKED.fullmatch(header)
    return (match[1], match[2] or match[3] or "") if match else (header, "")
