"""The stage that segments, links and reads the catalog. It keeps its work in parts, for a refresh to add to."""

import tempfile
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from kgcopy.pipeline import sharding
from kgcopy.pipeline.reuse import Reuse
from knowledge.linking.entity_file import EntityFile, open_reader
from knowledge.linking.titles import LinkedTitles
from knowledge.products.record import Record
from knowledge.products.shop import load_usual_types, save_usual_types, usual_types
from knowledge.text.segmenter import open_segmenter
from warehouse.garbage import collector_paused
from warehouse.store.comparing import load_products
from warehouse.store.parts import Parts
from warehouse.store.stages import count_rows, make_stage, sample_rows

THIN_PARTS_KEPT = 8
SHOP_SAMPLE = 10_000  # products


def make_titles(home: Path, catalog: Path, lexicon: Path, knowledge: Path, reuse: Reuse | None = None) -> Path:
    make = partial(_titles, reuse=reuse)
    return make_stage(home, "titles", make, catalog, lexicon, knowledge)


def learn_usual_types(lexicon: Path, catalog: Path, knowledge: Path, seed: int) -> None:
    """They stay with the lexicon until the next build, so a refresh reads a product as a whole pass would."""
    records = _records(catalog, sample_rows(count_rows(catalog, "products"), SHOP_SAMPLE, seed))
    readings = open_reader(knowledge).read(records, fields=())
    save_usual_types(lexicon, usual_types(records, readings))


def _records(catalog: Path, rows: np.ndarray) -> list[Record]:
    columns = (column.to_pylist() for column in load_products(catalog, rows, list(Record._fields)).columns)
    return list(map(Record, *columns))


def _titles(folder: Path, catalog: Path, lexicon: Path, knowledge: Path, reuse: Reuse | None) -> None:
    count = count_rows(catalog, "products")
    fresh = reuse.fresh if reuse else np.arange(count)
    if reuse and len(fresh) < count:
        parts = Parts.load(reuse.titles).take(reuse.rows)
    else:
        parts = Parts([], np.zeros(count, np.int32), np.zeros(count, np.int32))
    with (
        sharding.in_shards(folder, "Linking", _link, fresh, catalog, lexicon, knowledge) as shards,
        tempfile.TemporaryDirectory(prefix=sharding.SHARDS, dir=folder) as scratch,
    ):
        _thickened(parts.with_new(shards.folders, shards.rows), len(fresh), Path(scratch)).save(folder)
    _open_entities.cache_clear()


@collector_paused()
def _link(folder: Path, rows: np.ndarray, catalog: Path, lexicon: Path, knowledge: Path) -> None:
    entities = _open_entities(lexicon, knowledge)
    records = _records(catalog, rows)
    words = entities.segmenter.cut_all(record.title for record in records)
    LinkedTitles.link(words, entities.linker_for(words), records, load_usual_types(lexicon)).save(folder)


@lru_cache(maxsize=1)
def _open_entities(lexicon: Path, knowledge: Path) -> EntityFile:
    return EntityFile(knowledge, open_segmenter(lexicon))


def _thickened(parts: Parts, fresh: int, scratch: Path) -> Parts:
    """Merge the parts that hold the fewest products, as many as a refresh of this size can afford."""
    uses = parts.uses()
    thin = np.flatnonzero((uses > 0) & (uses < sharding.SHARD / 2))
    if len(thin) <= THIN_PARTS_KEPT:
        return parts
    thin = thin[np.argsort(uses[thin], kind="stable")]
    merged = thin[np.cumsum(uses[thin]) <= max(sharding.SHARD, fresh)]
    groups = sharding.split_rows(np.concatenate([np.flatnonzero(parts.part == part) for part in merged]))
    folders = [scratch / str(number) for number in range(len(groups))]
    for folder, rows in zip(folders, groups, strict=True):
        folder.mkdir()
        LinkedTitles.gather(parts.take(rows), with_facts=True).save(folder)
    return parts.with_new(folders, groups)
