"""One decision of an operator, and the line of JSON that holds it."""

import json
from dataclasses import dataclass, fields
from datetime import date
from typing import Any, Self

from knowledge.linking.names import name_key
from recall.curation.wording import RefusalError
from warehouse.errors import InputError
from warehouse.inputs import LONGEST_TAG

SHELF, LIST, BOTH = SCOPES = ("shelf", "list", "both")
BANNED_BY = ("product", "word", "category", "type")
LISTING = ("title", "brand", "product_type")
RULE = ("min_price", "max_price", "categories", "per_type", "order", "reverse")
RECORD = ("number", "date", "author", "undone", "undone_by")  # who and when, as against what was decided

# What each action must have, and what else it may have.
_ACTIONS: dict[str, tuple[set[str], set[str]]] = {
    "approve": ({"tag"}, {"scope"}),
    "reject": ({"tag"}, {"scope"}),
    "rename": ({"tag", "into"}, {"scope"}),
    "merge": ({"tag", "into"}, {"scope"}),
    "dismiss": ({"tag", "into"}, set()),
    "example": ({"tag", "product"}, {*LISTING}),
    "like": ({"tag", "product"}, {*LISTING}),
    "unlike": ({"tag", "product"}, {*LISTING}),
    "pin": ({"tag", "product", "position"}, {"scope", *LISTING}),
    "ban": (set(), {"tag", "scope", *BANNED_BY, *LISTING}),
    "rule": ({"tag"}, {*RULE}),
    "campaign": ({"campaign"}, {"tags", "starts", "ends"}),
    "retype": ({"product", "type"}, {*LISTING}),
}
# The Arrow types of the fields that are not text.
TYPES = dict.fromkeys(("number", "position", "per_type"), "int64") | dict.fromkeys(("tags", "categories"), "list")
TYPES |= {"min_price": "float64", "max_price": "float64", "reverse": "bool"}


@dataclass(frozen=True, kw_only=True)
class Decision:
    number: int | None = None  # shared by the decisions of one command, which are undone together
    date: str | None = None
    author: str | None = None
    action: str
    tag: str | None = None  # a ban without one holds everywhere
    scope: str | None = None  # whether `tag` names a shelf, as by default, a ranking list or both
    into: str | None = None
    product: str | None = None
    position: int | None = None
    word: str | None = None
    category: str | None = None
    type: str | None = None
    # A rule and a campaign are given whole, so the last line for each says all. A campaign with no tags is removed.
    min_price: float | None = None
    max_price: float | None = None
    categories: list[str] | None = None
    per_type: int | None = None
    order: str | None = None
    reverse: bool | None = None
    campaign: str | None = None
    tags: list[str] | None = None
    starts: str | None = None
    ends: str | None = None
    # The product as it was listed, by which it is known when its id has gone, or gone to other goods.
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
        if extra := given.keys() - needed - optional - {"action", *RECORD}:
            raise InputError(f"The action {self.action} takes no {' or '.join(sorted(extra))}.")
        if self.action == "ban" and len(given.keys() & set(BANNED_BY)) != 1:
            raise InputError("A ban names exactly one product, word, category or type.")
        if self.scope is not None and (self.scope not in SCOPES or self.tag is None):
            raise InputError(f"A scope is one of {', '.join(SCOPES)}, and needs a tag.")
        if self.min_price is not None and self.max_price is not None and self.min_price > self.max_price:
            raise RefusalError("empty_price_band", low=self.min_price, high=self.max_price)
        if self.starts and self.ends and self.ends < self.starts:
            raise RefusalError("ends_before_start", starts=self.starts, ends=self.ends)

    def holds_for(self, scope: str) -> bool:
        return self.tag is None or (self.scope or SHELF) in (scope, BOTH)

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
    kind = TYPES.get(name)
    if kind == "list":
        if not isinstance(value, list):
            raise InputError(f"The {name} must be a list, not {value!r}.")
        for item in value:
            _check_value("tag" if name == "tags" else "category", item)
    elif kind == "bool":
        if value is not True:
            raise InputError(f"The {name} must be true or left out, not {value!r}.")
    elif kind == "float64":
        if not isinstance(value, int | float) or not 0 <= value < 2**53:
            raise InputError(f"The {name} must be a number of 0 or more, not {value!r}.")
    elif kind == "int64":
        if type(value) is not int or not 1 <= value < 2**31:
            raise InputError(f"The {name} must be a whole number from 1 to {2**31 - 1:,}, not {value!r}.")
    elif not isinstance(value, str) or not value.strip() or value.encode(errors="replace").decode() != value:
        raise InputError(f"The {name} must be some text, not {value!r}.")
    elif name in ("tag", "into", "word", "type", "campaign") and (len(value) > LONGEST_TAG or not name_key(value)):
        raise InputError(f"A tag or a word has 1 to {LONGEST_TAG} visible characters, unlike {value[:20]!r}.")
    elif name in ("starts", "ends") and not _is_date(value):
        raise RefusalError("bad_date", date=value)


def _is_date(text: str) -> bool:
    """Only the form that sorts as text will do."""
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False


def _each_field_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON keeps the last of two equal keys, which would drop a ban unseen."""
    if len(dict(pairs)) < len(pairs):
        raise InputError("It gives a field twice. Write each decision on a line of its own.")
    return dict(pairs)
