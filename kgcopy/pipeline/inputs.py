"""Taking users' files into a workspace: adding and updating by id, or replacing, and saying what changed."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from knowledge.dumps import read_knowledge
from knowledge.glossary import load_glossary
from knowledge.linking import entity_file
from knowledge.linking.entities import compare_entities, merge_entities
from warehouse.catalog import load_catalog
from warehouse.inputs import REJECTS, Sifted
from warehouse.reading.catalog import read_catalog
from warehouse.reading.options import ReadOptions
from warehouse.reading.pairs import read_pairs
from warehouse.store.comparing import PLACE, compare_rows, remember
from warehouse.store.stages import keep_input, load_table, save_tables

IDS_REPORTED = 100  # the `changes` table has them all


@dataclass(frozen=True)
class Changes:
    added: int
    changed: int
    removed: int
    rejected: int  # rows of the files just read
    total: int
    removed_ids: list[str]

    def __bool__(self) -> bool:
        return bool(self.added or self.changed or self.removed)

    def __str__(self) -> str:
        counts = ", ".join(f"{count:,} {way}" for way, count in vars(self).items() if isinstance(count, int))
        return (
            f"{counts}; the first removed are {', '.join(map(repr, self.removed_ids[:5]))}" if self.removed else counts
        )


def read_input(name: str, paths: Sequence[Path], options: ReadOptions, joined: Path | None) -> Sifted:
    """`joined` is the stage whose rows these will be added to."""
    if name == "pairs":
        return read_pairs(paths, options, load_table(joined, "pairs", ["id", "copy"]) if joined else None)
    if name == "catalog":
        return read_catalog(paths, options, load_table(joined, "products", ["id", "title"]) if joined else None)
    return read_knowledge(paths, options)


def take_catalog(parent: Path, read: Sifted, before: Path | None, replace: bool) -> tuple[Path, Changes]:
    return _take_rows(parent, "catalog", "products", read, before, replace)


def take_pairs(parent: Path, read: Sifted, before: Path | None, replace: bool) -> tuple[Path, Changes]:
    """Number the pairs by the job that first brought them, which is how undated copy shows trends."""
    batches = pa.repeat(1, len(read.rows))
    if before:
        stored = load_table(before, "pairs", ["id", "batch"])
        known = stored["batch"].take(pc.index_in(read.rows["id"], stored["id"].combine_chunks()))
        batches = known.fill_null(pc.max(stored["batch"]).as_py() + 1)
    numbered = Sifted(read.rows.append_column("batch", batches), read.rejects)
    return _take_rows(parent, "pairs", "pairs", numbered, before, replace)


def take_knowledge(parent: Path, read: Sifted, before: Path | None, replace: bool) -> tuple[Path, Changes]:
    """The glossary stays as it was at the build, since the vectors were tuned on it."""
    stored = load_entities(before) if before else load_glossary()
    entities = merge_entities(stored.filter(stored["builtin"]) if replace else stored, read.rows).sort_by("id")
    found = compare_entities(stored, entities)
    changes = _changes(len(found.added), len(found.changed), found.removed, read, len(entities))
    rejects = _updated_rejects(read, before, replace)
    if before and not changes and _says_nothing_new(rejects, before):
        return before, changes

    def save(folder: Path) -> None:
        entity_file.save_entities(entities, folder / "entities.parquet")
        save_tables(folder, rejects=rejects)

    return _keep(parent, "knowledge", save, before), changes


def load_entities(knowledge: Path) -> pa.Table:
    return entity_file.load_entities(knowledge / "entities.parquet")


def _take_rows(
    parent: Path, name: str, table: str, read: Sifted, before: Path | None, replace: bool
) -> tuple[Path, Changes]:
    new = read.rows
    with ThreadPoolExecutor(1) as beside:
        load = load_catalog if name == "catalog" else lambda stage: load_table(stage, table)
        loading = beside.submit(lambda: load(before) if before else new.schema.empty_table())
        rows = _by_id(new, np.arange(len(new))) if replace else _updated(loading.result(), new)
        stored = loading.result()
    found = compare_rows(stored, rows)
    removed = stored["id"].filter(found.is_gone)
    changes = _changes(int(found.is_added.sum()), int(found.is_changed.sum()), removed, read, len(rows))
    rejects = _updated_rejects(read, before, replace)
    if before and not changes and _says_nothing_new(rejects, before):
        return before, changes
    after = _keep(parent, name, lambda folder: save_tables(folder, **{table: rows}, rejects=rejects), before)
    if before:
        remember(before, after, found)
    return after, changes


def _updated(stored: pa.Table, new: pa.Table) -> pa.Table:
    is_kept = np.append(~pc.is_in(stored["id"], new["id"]).to_numpy(), np.ones(len(new), bool))
    return _by_id(pa.concat_tables([stored, new]), np.flatnonzero(is_kept))


def _by_id(rows: pa.Table, kept: np.ndarray) -> pa.Table:
    """Sort the kept rows, so that no result depends on the order of a file."""
    return rows.take(kept[pc.sort_indices(rows["id"].take(kept).combine_chunks()).to_numpy()])


def _keep(parent: Path, name: str, save: Callable[[Path], object], before: Path | None) -> Path:
    """A build finds rows that have only moved among the stored ones. A refresh has compared them already."""
    return keep_input(parent, name, save, None if before else _hold_same_rows)


def _hold_same_rows(one: Path, other: Path) -> bool:
    for path in one.glob("*.parquet"):
        columns = pq.read_schema(path)
        if columns != pq.read_schema(other / path.name):
            return False
        for name in (name for name in columns.names if name not in PLACE):
            if load_table(one, path.stem, [name]) != load_table(other, path.stem, [name]):
                return False
    return True


def _changes(added: int, changed: int, removed: pa.Array | pa.ChunkedArray, read: Sifted, total: int) -> Changes:
    return Changes(added, changed, len(removed), len(read.rejects), total, removed[:IDS_REPORTED].to_pylist())


def _updated_rejects(read: Sifted, before: Path | None, replace: bool) -> pa.Table:
    """Rejects add up, even under one file name: last week's export is gone, but its good rows are still here."""
    if replace or not before:
        return read.rejects
    stored = load_table(before, "rejects")
    is_again = pc.is_in(_faults(stored, "file"), _faults(read.rejects, "file"))
    return pa.concat_tables([stored.filter(pc.invert(is_again)), read.rejects]).cast(REJECTS)


def _says_nothing_new(rejects: pa.Table, before: Path) -> bool:
    return bool(pc.unique(_faults(rejects)).sort().equals(pc.unique(_faults(load_table(before, "rejects"))).sort()))


def _faults(rejects: pa.Table, *more: str) -> pa.Array:
    columns = (rejects[name].fill_null("") for name in ("reason", "text", *more))
    return pc.binary_join_element_wise(*columns, "\x1f").combine_chunks()
