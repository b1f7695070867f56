"""The built-in knowledge base: model-written descriptions of shopping words, in a .tsv file for each kind."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from knowledge.entity import Entity, entity_id, split_sense
from warehouse.resources import shipped_rows

if TYPE_CHECKING:
    import pyarrow as pa

FILES = {
    "product": "goods.tsv",
    "part": "parts.tsv",
    "material": "materials.tsv",
    "function": "functions.tsv",
    "style": "styles.tsv",
    "audience": "audiences.tsv",
    "scene": "scenes.tsv",
    "benefit": "benefits.tsv",
    "brand": "brands.tsv",
    "attribute": "attributes.tsv",
}


@cache
def glossary_entities(kind: str) -> dict[str, Entity]:
    """Return the entries of one kind by label, which is the name with any sense: 连衣裙, 苹果（水果）."""
    entities = {}
    for row in glossary_rows(kind):
        name, sense = split_sense(row["name"])
        aliases, uses, points = (_split(row.get(column)) for column in ("aliases", "uses", "points"))
        parent, canonical = row.get("parent") or None, row.get("canonical") or None
        key = entity_id(name, sense, builtin=True)
        entities[row["name"]] = Entity(
            key, name, sense, kind, row["description"], aliases, True, FILES[kind], parent, canonical, uses, points
        )
    return entities


def glossary_rows(kind: str) -> list[dict[str, str]]:
    return shipped_rows(__name__, FILES[kind])


def _split(cell: str | None) -> tuple[str, ...]:
    return tuple(cell.split("|")) if cell else ()


@cache
def load_glossary() -> pa.Table:
    """Return the glossary as `ENTITIES`, ordered by id."""
    import pyarrow as pa

    from warehouse.inputs import ENTITIES

    entities = sorted(entity for kind in FILES for entity in glossary_entities(kind).values())
    return pa.table(list(map(list, zip(*entities, strict=True))), schema=ENTITIES)
