"""What a figure means for the shopper, which depends on its size: 480ml is a handy cup, and 2L a small rice cooker."""

import re
from functools import cache
from typing import NamedTuple

from kgcopy.phrasing.forms import table
from knowledge.text.normalizing import normalize
from warehouse.resources import shipped_rows

_QUANTITY = re.compile(r"(\d+(?:\.\d+)?)(?:[-~至到](\d+(?:\.\d+)?))? ?([a-z%][a-z0-9·./]*|[一-鿿]+)")


class Meaning(NamedTuple):
    attribute: re.Pattern[str]
    goods: tuple[str, ...]  # broader kinds and endings of types; none for any goods
    least: float
    most: float
    point: str


def figure_points(attribute: str, value: str, product_type: str | None, kind: str | None) -> list[str]:
    """Return the selling point of such a figure on such goods, if there is one."""
    size, unit = _in_base_unit(normalize(value))
    fitting = (
        meaning.point
        for meaning in _meanings().get(unit, ())
        if meaning.least <= size <= meaning.most
        and meaning.attribute.search(attribute)
        and (not meaning.goods or kind in meaning.goods or (product_type or "").lower().endswith(meaning.goods))
    )
    return list(fitting)[:1]


def _in_base_unit(value: str) -> tuple[float, str]:
    found = _QUANTITY.search(value)
    if not found:
        return 0, ""
    written = (found[3][:end] for end in range(len(found[3]), 0, -1) if end == len(found[3]) or not found[3].isascii())
    factor, unit = next((_units()[unit] for unit in written if unit in _units()), (1, ""))
    return round(float(found[1]) * factor, 6), unit


@cache
def _units() -> dict[str, tuple[float, str]]:
    own = {unit: (1.0, unit) for unit in _meanings()}
    return own | {name: (factor, unit) for unit, names in table("units").items() for name, factor in names.items()}


@cache
def _meanings() -> dict[str, list[Meaning]]:
    meanings: dict[str, list[Meaning]] = {}
    for row in shipped_rows(__package__, "figures.tsv"):
        least, most, unit = _QUANTITY.findall(row["range"])[0]
        scope = tuple(filter(None, row["goods"].lower().split(",")))
        meaning = Meaning(re.compile(row["attribute"]), scope, float(least), float(most), row["point"])
        meanings.setdefault(unit, []).append(meaning)
    return meanings
