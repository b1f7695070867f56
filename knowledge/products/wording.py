"""The reader's word lists: the broader kinds of goods, and the patterns of sellers' wording."""

import re
from functools import cache
from typing import Any

from knowledge.text.normalizing import any_of
from warehouse.resources import shipped_toml


@cache
def broader_kinds(*groups: str) -> tuple[str, ...]:
    """Return all the kinds, or those of some groups in kinds.toml."""
    lists = shipped_toml(__package__, "kinds.toml")
    return tuple(kind for group in groups or ("all",) for kind in lists[group].split())


@cache
def listed(name: str) -> Any:
    return shipped_toml(__package__, "patterns.toml")[name]


@cache
def pattern(name: str, template: str = "{}") -> re.Pattern[str]:
    """Compile an entry of patterns.toml, within `template`."""
    return re.compile(template.replace("{}", any_of(listed(name))))
