"""Updating a table of entities, and finding what an update changed."""

from dataclasses import dataclass

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knowledge.linking.kinds import is_linkable
from knowledge.linking.mentions import Mask, Titles
from knowledge.linking.names import entity_keys
from knowledge.text.finding import name_finder
from warehouse.inputs import ENTITIES
from warehouse.resources import shipped_text
from warehouse.tall import take_rows


def merge_entities(stored: pa.Table, new: pa.Table) -> pa.Table:
    """Add and update by id. Aliases add up, and a new row without a description brings only its aliases."""
    stored, new = stored.select(ENTITIES.names), new.select(ENTITIES.names)
    if not len(stored):
        return new
    is_named = pc.is_in(stored["id"], new["id"].combine_chunks())
    named = stored.filter(is_named)
    position = pc.index_in(new["id"], named["id"].combine_chunks())
    is_update = pc.is_valid(position)
    before, after = take_rows(named, position.drop_null()), new.filter(is_update)
    is_described = pc.is_valid(after["description"])
    updated = {name: pc.if_else(is_described, after[name], before[name]) for name in ENTITIES.names}
    updated["aliases"] = _union(before["aliases"], after["aliases"])
    untouched = stored.filter(pc.invert(is_named))
    return pa.concat_tables([untouched, pa.table(updated, ENTITIES), new.filter(pc.invert(is_update))])


def _union(left: pa.ChunkedArray, right: pa.ChunkedArray) -> pa.ListArray:
    sides = [side.combine_chunks() for side in (left, right)]
    cells = pa.concat_tables(pa.table({"row": pc.list_parent_indices(side), "item": side.flatten()}) for side in sides)
    cells = cells.group_by(["row", "item"]).aggregate([]).sort_by([("row", "ascending"), ("item", "ascending")])
    offsets = np.searchsorted(cells["row"].to_numpy(), np.arange(len(left) + 1))
    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), cells["item"].combine_chunks())


@dataclass(frozen=True)
class EntityChanges:
    """The ids that differ between two tables, and the names under which a title could have met them."""

    added: pa.Array
    changed: pa.Array
    removed: pa.Array
    keys: list[str]

    def __bool__(self) -> bool:
        return bool(len(self.added) or len(self.changed) or len(self.removed))

    def touches(self, words: pa.ListArray) -> Mask:
        """Which titles to link again. The links and linked descriptions of all others are as they were."""
        touched = np.zeros(len(words), bool)
        finder, step = name_finder(self.keys), 100_000
        for first in range(0, len(words) if self.keys else 0, step):
            titles = Titles(words.slice(first, step))
            _, start, _ = titles.find(finder)
            touched[first + titles.row_at(start)] = True
        return touched


def compare_entities(old: pa.Table, new: pa.Table) -> EntityChanges:
    """An entity that has only moved to another file has not changed."""
    with duckdb.connect() as db:
        db.register("earlier", old.select(ENTITIES.names))
        db.register("later", new.select(ENTITIES.names))
        differences = db.sql(shipped_text(__package__, "differences.sql")).to_arrow_table()
    ids = differences["id"].combine_chunks()
    keys: set[str] = set()
    for entities in (old, new):
        matters = pc.and_(pc.is_in(entities["id"], ids), is_linkable(entities))
        keys.update(entity_keys(entities.select(["name", "aliases"]).filter(matters)).flatten().to_pylist())
    change = differences["change"].combine_chunks()
    added, changed, removed = (ids.filter(pc.equal(change, name)) for name in ("added", "changed", "removed"))
    return EntityChanges(added, changed, removed, sorted(keys))
