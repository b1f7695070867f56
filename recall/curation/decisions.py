"""One decision of an operator, and the line of JSON that holds it."""

import json
from dataclasses import dataclass, fields
from typing import Any, Self

from knowledge.linking.names import name_key
from recall.search.query import LONGEST_TAG
from warehouse.errors import InputError

# What each action must have, and what else it may have.
_ACTIONS = {
    "approve": ({"tag"}, set()),
    "reject": ({"tag"}, set()),
    "rename": ({"tag", "into"}, set()),
    "merge": ({"tag", "into"}, set()),
    "example": ({"tag", "product"}, {"title", "brand", "product_type"}),
    "pin": ({"tag", "product", "position"}, {"title", "brand", "product_type"}),
    "ban": (set(), {"tag", "product", "word", "category", "title", "brand", "product_type"}),
}
_ALWAYS_ALLOWED = {"number", "date", "author", "action", "undone", "undone_by"}
NUMBERS = ("number", "position")


@dataclass(frozen=True, kw_only=True)
class Decision:
    number: int | None = None  # shared by the decisions of one command, which are undone together
    date: str | None = None
    author: str | None = None
    action: str
    tag: str | None = None  # a ban without one holds everywhere
    into: str | None = None
    product: str | None = None
    position: int | None = None
    word: str | None = None
    category: str | None = None
    # The product as it was listed, by which its variants are known once it has left the catalog.
    title: str | None = None
    brand: str | None = None
    product_type: str | None = None
    undone: str | None = None  # a date
    undone_by: str | None = None

    def __post_init__(self) -> None:
        given = self._given()
        for name, value in given.items():
            _check_value(name, value)
        if self.action not in _ACTIONS:
            raise InputError(f"The action {self.action!r} is none of {', '.join(_ACTIONS)}.")
        needed, optional = _ACTIONS[self.action]
        if missing := needed - given.keys():
            raise InputError(f"The action {self.action} needs {' and '.join(sorted(missing))}.")
        if extra := given.keys() - needed - optional - _ALWAYS_ALLOWED:
            raise InputError(f"The action {self.action} takes no {' or '.join(sorted(extra))}.")
        if self.action == "ban" and len(given.keys() & {"product", "word", "category"}) != 1:
            raise InputError("A ban names exactly one product, word or category.")

    @classmethod
    def from_line(cls, line: str) -> Self:
        try:
            given = json.loads(line, object_pairs_hook=_each_field_once)
        except json.JSONDecodeError as error:
            raise InputError(f"It is not JSON at character {error.colno}: {error.msg}.") from None
        if not isinstance(given, dict) or given.get("action") is None:
            raise InputError('It has no "action".')
        if unknown := given.keys() - {field.name for field in fields(cls)}:
            raise InputError(f"A decision has no field {min(unknown)!r}.")
        if type(given.get("product")) is int:
            given["product"] = str(given["product"])
        return cls(**given)

    def line(self) -> str:
        return json.dumps(self._given(), ensure_ascii=False)

    def _given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


def _check_value(name: str, value: object) -> None:
    if name in NUMBERS:
        if type(value) is not int or not 1 <= value < 2**31:
            raise InputError(f"The {name} must be a whole number from 1 to {2**31 - 1:,}, not {value!r}.")
    elif not isinstance(value, str) or not value.strip() or value.encode(errors="replace").decode() != value:
        raise InputError(f"The {name} must be some text, not {value!r}.")
    elif name in ("tag", "into", "word") and (len(value) > LONGEST_TAG or not name_key(value)):
        raise InputError(f"A tag or a word has 1 to {LONGEST_TAG} visible characters, unlike {value[:20]!r}.")


def _each_field_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON keeps the last of two equal keys, which would drop a ban unseen."""
    if len(dict(pairs)) < len(pairs):
        raise InputError("It gives a field twice. Write each decision on a line of its own.")
    return dict(pairs)
