"""Taking users' files into a workspace: adding and updating by id, or replacing, and saying what changed."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from kgcopy.pipeline.demand_input import without_personal_details
from kgcopy.pipeline.request import Files
from kgcopy.runtime.options import as_paths
from knowledge.dumps import read_knowledge
from knowledge.glossary import load_glossary
from knowledge.linking.entities import compare_entities, merge_entities
from knowledge.linking.entity_file import load_entities, save_entities
from warehouse.catalog import Catalog
from warehouse.errors import InputError, check_text
from warehouse.inputs import REJECTS, Sifted
from warehouse.reading.catalog import update_catalog
from warehouse.reading.demand import read_demand
from warehouse.reading.pairs import read_pairs
from warehouse.reading.sifting import with_columns
from warehouse.store.comparing import PLACE, Comparison, compare_rows, remember
from warehouse.store.stages import keep_input, load_table, save_tables
from warehouse.tall import sort_rows, take_rows

logger = logging.getLogger(__name__)

# A build replaces too, but keeps nothing of what is stored except the ids of products.
Mode = Literal["update", "replace", "build"]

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


@dataclass(frozen=True)
class Intake:
    """One input as the files would leave it, before anything is stored."""

    changes: Changes
    rejects: pa.Table
    save: Callable[[Path], object]
    lost: int  # of the `held` rows that the user had stored
    held: int
    is_redated: bool = False  # dates or variants differ, though no row may
    comparison: Comparison | None = None


def take_files(
    home: Path, files: Files, names: Sequence[str], before: Mapping[str, Path], mode: Mode
) -> tuple[dict[str, Path], dict[str, Any]]:
    """Return a stage and a report for each input. Every file is read and judged before any is stored."""
    for path in (home, *(path for name in names for path in getattr(files, name))):
        check_text(str(path))
    intakes = {name: INPUTS[name](files, before.get(name), mode) for name in names}
    files.options.check_used()
    if mode != "update" and not files.force:
        _check_losses(intakes, mode)
    stages, report = {}, {}
    for name in names:
        report[name] = asdict(intakes[name].changes)
        logger.info("%s: %s", name, intakes[name].changes)
        stages[name] = _keep(home, name, intakes.pop(name), before.get(name), mode)
    pa.default_memory_pool().release_unused()  # several times the files' size, which Arrow would keep
    return stages, report


def _catalog(files: Files, before: Path | None, mode: Mode) -> Intake:
    stored = Catalog.load(before) if before else Catalog.empty()
    lent = stored.undated() if mode == "build" else stored
    updated = update_catalog(lent, as_paths(files.catalog), files.options, replace=mode != "update", force=files.force)
    catalog = updated.catalog.sorted()
    found = compare_rows(stored.products, catalog.products)
    changes = _changes(found, stored.products, updated.rejects)
    is_redated = not (catalog.dates.equals(stored.dates) and catalog.variants.equals(stored.variants))
    lost = changes.removed - updated.renamed
    return Intake(changes, updated.rejects, catalog.save, lost, len(stored.products), is_redated, found)


def _pairs(files: Files, before: Path | None, mode: Mode) -> Intake:
    stored = load_table(before, "pairs") if before else None
    joined = stored.select(["id", "copy"]) if stored and mode == "update" else None
    return _in_batches("pairs", read_pairs(as_paths(files.pairs), files.options, joined), stored, mode)


def _demand(files: Files, before: Path | None, mode: Mode) -> Intake:
    read = without_personal_details(read_demand(as_paths(files.demand), files.options))
    return _in_batches("demand", read, load_table(before, "demand") if before else None, mode)


def _in_batches(name: str, read: Sifted, stored: pa.Table | None, mode: Mode) -> Intake:
    """Number the rows by the job that first brought them, which is how undated texts show trends."""
    rows = read.rows.append_column("batch", pa.repeat(1, len(read.rows)))
    if stored and mode != "build":
        earlier = take_rows(stored, pc.index_in(rows["id"], stored["id"]))
        rows = with_columns(rows, batch=earlier["batch"].fill_null(pc.max(stored["batch"]).as_py() + 1))
        if mode == "update":
            rows = pa.table({name: pc.coalesce(rows[name], earlier[name]) for name in rows.column_names})
            rows = pa.concat_tables([stored.filter(pc.invert(pc.is_in(stored["id"], rows["id"]))), rows])
    rows, stored = sort_rows(rows, "id"), stored or rows[:0]
    changes = _changes(compare_rows(stored, rows), stored, read.rejects)
    return Intake(
        changes, read.rejects, lambda folder: save_tables(folder, **{name: rows}), changes.removed, len(stored)
    )


def _knowledge(files: Files, before: Path | None, mode: Mode) -> Intake:
    """The glossary stays as it was at the build, since the vectors were tuned on it."""
    read = read_knowledge(as_paths(files.knowledge), files.options)
    stored = load_entities(before) if before else load_glossary()
    if mode == "build" and before:
        stored = merge_entities(kept := load_glossary(), stored.filter(pc.invert(stored["builtin"])))
    else:
        kept = stored if mode == "update" else stored.filter(stored["builtin"])
    entities = sort_rows(merge_entities(kept, read.rows), "id")
    found = compare_entities(stored, entities)
    removed_ids = found.removed[:IDS_REPORTED].to_pylist()
    counts = len(found.added), len(found.changed), len(found.removed), len(read.rejects), len(entities)
    own = stored["id"].filter(pc.invert(stored["builtin"]))
    lost = pc.sum(pc.invert(pc.is_in(own, read.rows["id"])), min_count=0).as_py()

    def save(folder: Path) -> None:
        save_entities(entities, folder)

    return Intake(Changes(*counts, removed_ids), read.rejects, save, lost, len(own))


INPUTS = {"pairs": _pairs, "catalog": _catalog, "knowledge": _knowledge, "demand": _demand}


def _check_losses(intakes: Mapping[str, Intake], mode: Mode) -> None:
    """An export that was cut short, or the wrong file, must not empty a shop's shelves."""
    losses = [f"{it.lost:,} of the {it.held:,} rows of {name}" for name, it in intakes.items() if 2 * it.lost > it.held]
    if losses:
        job, keeping = ("This build", "use `kgcopy refresh`") if mode == "build" else ("--replace", "leave it out")
        raise InputError(
            f"{job} would remove {' and '.join(losses)}, so nothing was changed. "
            f"If that is meant, add --force. To add to what is stored, {keeping}."
        )


def _keep(home: Path, name: str, intake: Intake, before: Path | None, mode: Mode) -> Path:
    rejects = _added_up(intake.rejects, before) if before and mode == "update" else intake.rejects
    if before and mode != "build" and not (intake.changes or intake.is_redated) and _says_nothing_new(rejects, before):
        return before

    def save(folder: Path) -> None:
        intake.save(folder)
        save_tables(folder, rejects=rejects)

    # A build finds rows that have only moved among the stored ones. A refresh has compared them already.
    after = keep_input(home, name, save, _hold_same_rows if mode == "build" else None)
    if before and intake.comparison and mode != "build":
        remember(before, after, intake.comparison)
    return after


def _hold_same_rows(one: Path, other: Path) -> bool:
    if {path.name for path in one.glob("*.parquet")} != {path.name for path in other.glob("*.parquet")}:
        return False
    for path in one.glob("*.parquet"):
        columns = pq.read_schema(path)
        if columns != pq.read_schema(other / path.name):
            return False
        for name in (name for name in columns.names if name not in PLACE):
            if load_table(one, path.stem, [name]) != load_table(other, path.stem, [name]):
                return False
    return True


def _changes(found: Comparison, stored: pa.Table, rejects: pa.Table) -> Changes:
    removed = stored["id"].filter(found.is_gone)
    counts = int(found.is_added.sum()), int(found.is_changed.sum()), len(removed), len(rejects), len(found.earlier)
    return Changes(*counts, removed[:IDS_REPORTED].to_pylist())


def _added_up(rejects: pa.Table, before: Path) -> pa.Table:
    """Rejects add up, even under one file name: last week's export is gone, but its good rows are still here."""
    stored = load_table(before, "rejects")
    is_again = pc.is_in(_faults(stored, "file"), _faults(rejects, "file"))
    return pa.concat_tables([stored.filter(pc.invert(is_again)), rejects]).cast(REJECTS)


def _says_nothing_new(rejects: pa.Table, before: Path) -> bool:
    return bool(pc.unique(_faults(rejects)).sort().equals(pc.unique(_faults(load_table(before, "rejects"))).sort()))


def _faults(rejects: pa.Table, *more: str) -> pa.Array:
    columns = (rejects[name].fill_null("") for name in ("reason", "text", *more))
    return pc.binary_join_element_wise(*columns, "\x1f").cast(pa.large_string()).combine_chunks()
