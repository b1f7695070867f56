"""Entities on disk, stored so that linking a few titles reads only the entities that they could mention."""

from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from knowledge.linking.kinds import OTHER_KINDS
from knowledge.linking.linker import Linker, reader_for
from knowledge.linking.mentions import Titles
from knowledge.linking.names import LONGEST_KEY, entity_keys
from knowledge.products.reader import ProductReader
from knowledge.text.finding import code_points
from knowledge.text.segmenter import Segmenter
from warehouse.inputs import ENTITIES
from warehouse.store.stages import count_rows, load_as, load_table

TABLE = "entities"
ROWS_PER_GROUP = 2000  # a group is the least that can be read
FEW_TITLES = 500  # beyond this, listing their substrings costs more than sifting the keys
FEW_ENTITIES = 200_000  # one linker holds these, and keeps what it learns of them from batch to batch
# Sifting a large file takes about a second, so for a long run of small batches one linker over it all is quicker.
SMALL_BATCH, PATIENCE = 10_000, 20_000  # titles


def save_entities(entities: pa.Table, folder: Path) -> None:
    """Write `ENTITIES` and their `keys` as Parquet."""
    table = entities.select(ENTITIES.names).append_column("keys", entity_keys(entities))
    pq.write_table(table, folder / f"{TABLE}.parquet", row_group_size=ROWS_PER_GROUP, use_dictionary=["kind", "file"])


def load_entities(folder: Path, rows: np.ndarray | None = None) -> pa.Table:
    """Return the saved `ENTITIES`, or only these rows."""
    return load_as(folder, TABLE, ENTITIES, rows)


@lru_cache(1)
def open_reader(folder: Path) -> ProductReader:
    """Return the product reader for these saved entities."""
    kinds = load_table(folder, TABLE, ["builtin", "kind"])
    is_left_out = pc.or_(kinds["builtin"], pc.is_in(kinds["kind"], pa.array(OTHER_KINDS)))
    return reader_for(load_entities(folder, np.flatnonzero(~is_left_out.to_numpy())))


class EntityFile:
    """Linkers for batches of titles. Of a large file, each holds only the entities that its batch could mention."""

    def __init__(self, folder: Path, segmenter: Segmenter) -> None:
        self._folder, self.segmenter = folder, segmenter
        self._is_small = count_rows(folder, TABLE) <= FEW_ENTITIES
        self._titles_in_small_batches = 0

    def linker_for(self, words: pa.ListArray) -> Linker:
        self._titles_in_small_batches += len(words) if len(words) < SMALL_BATCH else 0
        if self._is_small or self._titles_in_small_batches > PATIENCE:
            return self._whole
        return Linker(load_mentioned(self._folder, words), self.segmenter)

    @cached_property
    def _whole(self) -> Linker:
        return Linker(load_entities(self._folder), self.segmenter)


def load_mentioned(folder: Path, words: pa.ListArray) -> pa.Table:
    """Return enough of the saved entities to link these titles exactly as all of them would."""
    keys = load_table(folder, TABLE, ["keys"])["keys"].combine_chunks()
    is_met = pc.is_in(keys.flatten(), _substrings(words)) if len(words) <= FEW_TITLES else _may_occur(keys, words)
    rows = np.unique(pc.list_parent_indices(keys).filter(is_met).to_numpy())
    return load_entities(folder, rows)


def load_linked(folder: Path, links: pa.Table) -> pa.Table:
    ids = load_table(folder, TABLE, ["id"])["id"]
    rows = np.flatnonzero(pc.is_in(ids, pc.unique(links["entity_id"])).to_numpy())
    return load_entities(folder, rows)


def _may_occur(keys: pa.ListArray, words: pa.ListArray) -> np.ndarray:
    """Mark the keys whose first three characters and last three are both in the titles."""
    names, text = Titles(keys), code_points(Titles(words).text)
    letters, starts, ends = code_points(names.text), names.word_edges[:-1], names.word_edges[1:]
    is_met = np.zeros(len(starts), bool)
    for size in (1, 2, 3):
        sized = np.flatnonzero(np.minimum(ends - starts, 3) == size)
        places = np.concatenate([starts[sized], ends[sized] - size])
        known = _runs(text, np.arange(len(text) - size + 1), size)
        found = pc.is_in(_runs(letters, places, size), known).to_numpy(zero_copy_only=False)
        is_met[sized] = found.reshape(2, -1).all(axis=0)
    return is_met


def _runs(characters: np.ndarray, starts: np.ndarray, size: int) -> pa.Array:
    return pa.array(sum(characters[starts + at].astype(np.int64) << 21 * at for at in range(size)))


def _substrings(words: pa.ListArray) -> pa.Array:
    texts = ["".join(title).replace(" ", "") for title in words.to_pylist()]
    sizes = range(1, LONGEST_KEY + 1)
    found = {text[start : start + size] for text in texts for size in sizes for start in range(len(text) - size + 1)}
    return pa.array(found, pa.string())
