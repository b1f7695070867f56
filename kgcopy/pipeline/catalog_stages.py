"""The stages that put a trained model to work on the catalog."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from kgcopy.pipeline.entry_shards import entries, open_model
from kgcopy.pipeline.reuse import Reuse
from kgcopy.pipeline.sharding import in_shards
from kgcopy.runtime.snapshot import open_recaller
from recall.index.index import FORMAT
from recall.index.indexing import NAMING, OFFERED, assemble_index, replace_offers
from warehouse.catalog import load_catalog
from warehouse.store.stages import count_rows, load_table, make_stage, save_tables, stage_folder

STORED_SHELF = 50  # products
SHELVES = pa.schema(
    [
        ("tag", pa.string()),
        ("rank", pa.int64()),
        ("id", pa.string()),
        ("title", pa.string()),
        ("score", pa.float64()),
        ("because", pa.list_(pa.string())),
    ]
)


def make_index(
    home: Path, stages: Mapping[str, Path], reuse: Reuse | None, on_free_cores: Callable[[], object]
) -> Path:
    """`on_free_cores` is called once the shards are done, as what follows keeps few cores busy."""
    return make_stage(home, "index", partial(_index, reuse=reuse, on_free_cores=on_free_cores), *_index_inputs(stages))


def is_index_current(stages: Mapping[str, Path]) -> bool:
    """Whether this kgcopy made the index, and not an earlier one."""
    return stages["index"] == stage_folder(stages["index"].parent, "index", *_index_inputs(stages))


def _index_inputs(stages: Mapping[str, Path]) -> tuple[int, Path, Path, Path, Path, Path]:
    return FORMAT, stages["catalog"], stages["titles"], stages["lexicon"], stages["knowledge"], stages["encoder"]


def _index(
    folder: Path,
    _format: int,
    catalog: Path,
    titles: Path,
    lexicon: Path,
    knowledge: Path,
    encoder: Path,
    reuse: Reuse | None,
    on_free_cores: Callable[[], object],
) -> None:
    if reuse and _is_unmoved(reuse, catalog):
        on_free_cores()
        replace_offers(reuse.index, load_catalog(catalog, OFFERED), folder)
        return
    if reuse and (reuse.rows >= 0).any():
        earlier, sources, kept = [reuse.index], reuse.rows.copy(), count_rows(reuse.catalog, "products")
    else:
        earlier, sources, kept = [], np.full(count_rows(catalog, "products"), -1), 0
    fresh = np.flatnonzero(sources < 0)
    sources[fresh] = kept + np.arange(len(fresh))
    inputs = (catalog, titles, lexicon, knowledge, encoder)
    with in_shards(folder, "Indexing", entries, fresh, *inputs) as shards:
        open_model.cache_clear()
        on_free_cores()
        assemble_index(load_catalog(catalog, NAMING + OFFERED), [*earlier, *shards.folders], sources, folder)


def _is_unmoved(reuse: Reuse, catalog: Path) -> bool:
    is_in_place = np.array_equal(reuse.rows, np.arange(count_rows(reuse.catalog, "products")))
    return is_in_place and load_catalog(catalog, ["id"]).equals(load_catalog(reuse.catalog, ["id"]))


def shelves(folder: Path, tags: Path, lexicon: Path, encoder: Path, tag_vectors: Path, index: Path, most: int) -> None:
    recaller, names = open_recaller(lexicon, encoder, tag_vectors, index), load_table(tags, "tags")["tag"][:most]
    answers = recaller.answer([recaller.request(tag) for tag in names.to_pylist()], STORED_SHELF)
    matches = [vars(match) for shelf in answers for match in shelf]
    save_tables(folder, shelves=pa.Table.from_pylist(matches, SHELVES))
