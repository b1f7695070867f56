"""The built-in knowledge base: model-written descriptions of shopping words, in the .tsv files beside this one."""

from __future__ import annotations

from importlib.resources import files
from typing import TYPE_CHECKING, Any

from warehouse.resources import shipped_rows

if TYPE_CHECKING:
    import pyarrow as pa


def load_glossary() -> pa.Table:
    """Return the glossary as `ENTITIES`, ordered by id. Entries with the same name and sense become one."""
    import pyarrow as pa

    from knowledge.linking.names import entity_id, split_sense
    from warehouse.inputs import ENTITIES

    entities: dict[str, dict[str, Any]] = {}
    for file in sorted(files(__name__).iterdir(), key=lambda file: file.name):
        if not file.name.endswith(".tsv"):
            continue
        for row in shipped_rows(__name__, file.name):
            name, sense = split_sense(row["name"])
            key = entity_id(name, sense, builtin=True)
            first = {"id": key, "name": name, "sense": sense, "kind": row["kind"], "builtin": True, "file": file.name}
            entity = entities.setdefault(key, first | {"description": row["description"], "aliases": []})
            if row["description"] not in entity["description"]:
                entity["description"] += "；" + row["description"]
            entity["aliases"] = sorted({*entity["aliases"], *(row.get("aliases") or "").split("|")} - {"", name})
    return pa.Table.from_pylist([entities[key] for key in sorted(entities)], ENTITIES)
