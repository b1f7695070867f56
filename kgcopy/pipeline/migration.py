"""Bringing a workspace of an earlier format up to date, when it is first opened.

Inputs, trained models, runs and decisions are kept. What follows from them is made anew for each kept snapshot, which
keeps its number, so the history and rollback stay as they were. Nothing shows until the ledger is switched at the end.
"""

import logging
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from filelock import FileLock

from kgcopy.pipeline.config import BuildConfig
from kgcopy.pipeline.inputs import take_files
from kgcopy.pipeline.jobs import apply_model
from kgcopy.pipeline.learning import learn_order, mine_texts
from kgcopy.pipeline.request import Files
from kgcopy.tables.database import switch_to
from knowledge.glossary import load_glossary
from knowledge.linking.entity_file import load_entities, save_entities
from recall.curation.decision_file import DecisionFile
from warehouse.sql.analysts_file import AnalystsFile
from warehouse.store.snapshots import FORMAT, Ledger, Snapshot, Stages, Store
from warehouse.store.stages import load_table, make_stage, save_tables
from warehouse.tall import sort_rows

logger = logging.getLogger(__name__)


def migrate(store: Store) -> None:
    with FileLock(store.root / "migration.lock"):  # other readers wait, where a job's lock would turn them away
        if (ledger := store.ledger()).format == FORMAT:
            return
        logger.warning("Upgrading %s from format %d to %d, once. Nothing is lost.", store.root, ledger.format, FORMAT)
        with store.job():
            ledger = store.ledger()
            if (store.root / "rankings.lock").exists():  # lists have been made here, so a decision may be about one
                DecisionFile(store.root).share_with_lists()
            migrated = Ledger(ledger.current, {number: _migrated(store, it) for number, it in ledger.snapshots.items()})
            if migrated.current is None:
                store.save(migrated)
            else:
                switch_to(store, migrated, AnalystsFile(store).draft(patching=False))


def _migrated(store: Store, snapshot: Snapshot) -> Snapshot:
    if not snapshot.kept or "catalog" not in snapshot.stages:
        return snapshot
    stages = Stages(store.root, snapshot.stages)
    config = BuildConfig.load(stages["config"])
    stages["knowledge"] = make_stage(store.stages, "knowledge", _with_new_glossary, stages["knowledge"])
    stages |= take_files(store.stages, Files(), ["demand"], {}, "build")[0]
    mine_texts(store, stages, config.seed)
    stages.pop("clauses", None)
    learn_order(store, stages)
    apply_model(store, stages, config)
    return replace(snapshot, stages=store.relative(stages))


def _with_new_glossary(folder: Path, knowledge: Path) -> None:
    own = load_entities(knowledge).filter(~pc.field("builtin"))
    save_entities(sort_rows(pa.concat_tables([load_glossary(), own]), "id"), folder)
    save_tables(folder, rejects=load_table(knowledge, "rejects"))
