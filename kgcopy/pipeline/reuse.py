"""What a refresh can keep of the work done for the snapshot before it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knowledge.linking.entities import compare_entities
from knowledge.linking.entity_file import load_entities
from knowledge.linking.titles import load_words
from knowledge.ragged import places
from warehouse.inputs import DESCRIBING
from warehouse.store.comparing import compare_catalogs, load_products
from warehouse.store.parts import Parts, part_folders


@dataclass(frozen=True)
class Reuse:
    """Earlier stages of the same model, and their row for each product: -1 for one that must be done again."""

    catalog: Path
    titles: Path
    index: Path
    rows: np.ndarray

    @classmethod
    def find(cls, catalog: Path, knowledge: Path, before: dict[str, Path]) -> Self:
        """A product is done again only if none was described like it, or if a changed entity could be named in it."""
        rows = _alike(before["catalog"], catalog)
        if not part_folders(before["titles"]):  # an earlier kgcopy saved them whole
            rows[:] = -1
        elif before["knowledge"] != knowledge:
            changes = compare_entities(load_entities(before["knowledge"]), load_entities(knowledge))
            parts = Parts.load(before["titles"])
            is_touched = np.zeros(len(parts.row), bool)
            for folder, held in parts.by_part():
                is_touched[held] = changes.touches(load_words(folder))[parts.row[held]]
            rows[is_touched[rows]] = -1
        return cls(before["catalog"], before["titles"], before["index"], rows)

    @property
    def fresh(self) -> np.ndarray:
        return np.flatnonzero(self.rows < 0)


def _alike(old: Path, new: Path) -> np.ndarray:
    found = compare_catalogs(old, new)
    rows = np.where(found.differs_in(DESCRIBING), -1, found.earlier).astype(np.int64)
    outdated, fresh = np.flatnonzero(found.is_left_by(rows >= 0)), np.flatnonzero(rows < 0)
    if len(outdated) and len(fresh):  # some may have only a new id
        rows[fresh] = np.append(outdated, -1)[pair_off(_descriptions(new, fresh), _descriptions(old, outdated))]
    return rows


def pair_off(values: pa.ChunkedArray, known: pa.ChunkedArray) -> np.ndarray:
    """Return each value's row in `known`, or -1. No row serves twice: the second of a value gets the second there."""
    encoded = pa.chunked_array([*known.chunks, *values.chunks]).dictionary_encode()
    old, new = np.split(np.concatenate([chunk.indices for chunk in encoded.chunks]), [len(known)])
    counts = np.bincount(old, minlength=new.max() + 1)
    order, turns = np.argsort(new, kind="stable"), np.empty(len(new), np.int64)
    turns[order] = places(new[order])
    rows, is_known = np.full(len(new), -1), turns < counts[new]
    rows[is_known] = np.argsort(old, kind="stable")[((np.cumsum(counts) - counts)[new] + turns)[is_known]]
    return rows


def _descriptions(catalog: Path, rows: np.ndarray) -> pa.ChunkedArray:
    columns = [column.fill_null("") for column in load_products(catalog, rows, list(DESCRIBING)).columns]
    sizes = (pc.binary_length(column).cast(pa.string()) for column in columns)  # so that no two run together
    return pc.binary_join_element_wise(*sizes, *columns, " ")
