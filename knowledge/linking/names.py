"""The keys by which the names of entities and categories are matched."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from knowledge.text.normalizing import normalize

if TYPE_CHECKING:
    import pyarrow as pa

LONGEST_KEY = 40  # characters; no title holds a longer name


def name_key(name: str) -> str:
    """Return the form in which a name meets a title's words: normalised, without spaces."""
    return normalize(name).replace(" ", "")


def category_levels(category: str) -> list[str]:
    """Return the keys of the levels of 母婴 > 童装, however they are parted."""
    return [key for level in re.split(r"[/>|\\,;、»›→_-]", normalize(category)) if (key := name_key(level))]


def category_path(category: str) -> str:
    """Return 母婴/童装 for 母婴 > 童装."""
    return "/".join(category_levels(category))


def entity_keys(entities: pa.Table) -> pa.ListArray:
    """Return the keys of each entity's name and aliases."""
    import pyarrow as pa

    keys = [pa.array([], pa.list_(pa.string()))]
    for batch in entities.select(["name", "aliases"]).to_batches(100_000):
        spellings = zip(batch["name"].to_pylist(), batch["aliases"].to_pylist(), strict=True)
        keys.append(pa.array([_keys(name, aliases or []) for name, aliases in spellings], keys[0].type))
    return pa.concat_arrays(keys)


def _keys(name: str, aliases: list[str]) -> list[str]:
    keys = {name_key(name), *(key for key in map(name_key, aliases) if len(key) > 1)}
    return sorted(key for key in keys if 0 < len(key) <= LONGEST_KEY)
