"""Entities on disk, stored so that linking a few titles reads only the entities that they could mention."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from knowledge.names import LONGEST_KEY, entity_keys
from warehouse.inputs import ENTITIES

ROWS_PER_GROUP = 2000  # a group is the least that can be read
FEW_TITLES = 500  # beyond this, listing their substrings costs more than reading everything


def save_entities(entities: pa.Table, path: Path) -> None:
    """Write `ENTITIES` and their `keys` as Parquet."""
    table = entities.select(ENTITIES.names).append_column("keys", entity_keys(entities))
    pq.write_table(table, path, row_group_size=ROWS_PER_GROUP, use_dictionary=["kind", "file"])


def load_mentioned(path: Path, words: pa.ListArray) -> pa.Table:
    """Return enough of the saved entities to link these titles exactly as all of them would."""
    with pq.ParquetFile(path) as file:
        if len(words) > FEW_TITLES:
            return file.read(ENTITIES.names).cast(ENTITIES)
        keys = file.read(["keys"])["keys"].combine_chunks()
        is_met = pc.is_in(keys.flatten(), _substrings(words))
        rows = np.unique(pc.list_parent_indices(keys).filter(is_met).to_numpy())
        groups, group_of_row = np.unique(rows // ROWS_PER_GROUP, return_inverse=True)
        nearby = file.read_row_groups(groups.tolist(), ENTITIES.names)
    return nearby.take(group_of_row * ROWS_PER_GROUP + rows % ROWS_PER_GROUP).cast(ENTITIES)


def _substrings(words: pa.ListArray) -> pa.Array:
    texts = ["".join(title).replace(" ", "") for title in words.to_pylist()]
    sizes = range(1, LONGEST_KEY + 1)
    found = {text[start : start + size] for text in texts for size in sizes for start in range(len(text) - size + 1)}
    return pa.array(found, pa.string())
