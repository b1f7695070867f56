"""Build and refresh: the stages in their order, ending in one published snapshot."""

import logging
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from kgcopy.config import BuildConfig
from kgcopy.pipeline import catalog_stages, tag_stages, text_stages, torch_stages, writer_stages
from kgcopy.pipeline.inputs import take_catalog, take_knowledge, take_pairs
from kgcopy.worker import Workers
from knowledge.dumps import read_knowledge
from warehouse.database import update_warehouse
from warehouse.errors import InputError
from warehouse.reading.catalog import read_catalog
from warehouse.reading.options import ReadOptions
from warehouse.reading.pairs import read_pairs
from warehouse.snapshots import Store
from warehouse.stages import keep_input, make_stage

logger = logging.getLogger(__name__)

INPUTS = {
    "pairs": (read_pairs, take_pairs),
    "catalog": (read_catalog, take_catalog),
    "knowledge": (read_knowledge, take_knowledge),
}

Report = dict[str, Any]


@dataclass(frozen=True)
class Files:
    pairs: Sequence[Path]
    catalog: Sequence[Path]
    knowledge: Sequence[Path]
    options: ReadOptions


def build(store: Store, files: Files, config: BuildConfig, job: str = "build") -> Report:
    if not files.pairs or not files.catalog:
        raise InputError("A build needs both --pairs and --catalog.")
    with store.job():
        started = time.monotonic()
        stages, changes = _take_files(store, files, list(INPUTS), {}, replace=True)
        stages["config"] = keep_input(store.stages, "config", config.save)
        _learn(store, stages, config, before={})
        _apply(store, stages, config, before={})
        return _publish(store, job, stages, changes, started)


def refresh(store: Store, files: Files, replace: bool) -> Report:
    given = [name for name in INPUTS if getattr(files, name)]
    if not given:
        raise InputError("A refresh needs --pairs, --catalog or --knowledge.")
    store.current()
    with store.job():
        started, before = time.monotonic(), store.open().stages
        config = BuildConfig.load(before["config"])
        taken, changes = _take_files(store, files, given, before, replace)
        stages = before | taken
        if stages["pairs"] != before["pairs"] and any(changes["pairs"][way] for way in ("added", "changed", "removed")):
            _learn(store, stages, config, before)
        if stages != before:
            _apply(store, stages, config, before)
        return _publish(store, "refresh", stages, changes, started)


def _take_files(
    store: Store, files: Files, names: list[str], before: dict[str, Path], replace: bool
) -> tuple[dict[str, Path], Report]:
    """Read every file before storing any, so that a bad one stops the job at once."""
    read = {name: INPUTS[name][0](getattr(files, name), files.options) for name in names}
    files.options.check_used()
    stages, changes = {}, {}
    for name in names:
        stages[name], change = INPUTS[name][1](store.stages, read.pop(name), before.get(name), replace)
        changes[name] = asdict(change)
        logger.info("%s: %s", name, ", ".join(f"{count:,} {way}" for way, count in changes[name].items()))
    return stages, changes


def _learn(store: Store, stages: dict[str, Path], config: BuildConfig, before: dict[str, Path]) -> None:
    """Add the stages of the trained model. With an earlier model, its writer is trained onward."""
    home, seed = store.stages, config.seed
    catalog, knowledge = stages["catalog"], stages["knowledge"]
    logger.info("Cleaning the copy and finding new words")
    cleaned = make_stage(home, "cleaned", text_stages.clean, stages["pairs"])
    lexicon = make_stage(home, "lexicon", text_stages.lexicon, cleaned, catalog, knowledge, seed)
    corpus = make_stage(home, "corpus", text_stages.corpus, cleaned, lexicon, knowledge)
    titles = make_stage(home, "titles", text_stages.titles, catalog, lexicon, knowledge)
    words = make_stage(home, "word_vectors", text_stages.word_vectors, corpus, titles, seed)
    with Workers() as workers:
        trained = workers.make(home, "writer", writer_stages.writer, corpus, words, config.writer, before.get("writer"))
        writer = trained.result()
    with Workers.one_a_core(most=4) as workers:
        sample = (catalog, titles, lexicon, knowledge, config.sample)
        lessons = (corpus, titles, lexicon, knowledge, words)
        pending = {
            "encoder": workers.make(home, "encoder", torch_stages.encoder, *lessons, config.tuning_steps, seed),
            "generated": workers.make(
                store.runs, "generated", writer_stages.generated_run, writer, *sample, config.writer
            ),
            "expert": workers.make(
                store.runs, "expert", writer_stages.expert_run, writer, corpus, config.writer.device
            ),
            "mined": workers.make(home, "mined", tag_stages.mined, corpus, lexicon, knowledge, words, seed),
        }
        stages |= {name: future.result() for name, future in pending.items()}
    runs = {source: stages[source] for source in ("expert", "generated")}
    tag2tag = make_stage(home, "tag2tag", tag_stages.tag2tag, stages["mined"], runs)
    stages |= {"cleaned": cleaned, "lexicon": lexicon, "corpus": corpus, "word_vectors": words, "writer": writer}
    stages["tag2tag"] = tag2tag


def _apply(store: Store, stages: dict[str, Path], config: BuildConfig, before: dict[str, Path]) -> None:
    """Add the stages that follow from the model, the catalog and the knowledge. None of them trains anything."""
    home = store.stages
    catalog, knowledge, lexicon, encoder, mined, tag2tag = (
        stages[name] for name in ("catalog", "knowledge", "lexicon", "encoder", "mined", "tag2tag")
    )
    titles = make_stage(home, "titles", partial(text_stages.titles, before=before), catalog, lexicon, knowledge)
    vectors = make_stage(home, "tag_vectors", tag_stages.vectors, mined, tag2tag, lexicon, knowledge, encoder)
    tags = make_stage(home, "tags", tag_stages.tag_list, mined, tag2tag, vectors, config.seed)
    index = make_stage(home, "index", catalog_stages.index, catalog, titles, lexicon, knowledge, encoder)
    shelves = make_stage(
        home, "shelves", catalog_stages.shelves, tags, lexicon, encoder, vectors, index, config.shelved_tags
    )
    stages |= {"titles": titles, "tag_vectors": vectors, "tags": tags, "index": index, "shelves": shelves}


def _publish(store: Store, job: str, stages: dict[str, Path], changes: Report, started: float) -> Report:
    published = store.publish(job, stages, changes)
    number = store.current().number
    logger.info("Published snapshot %d" if published else "Nothing changed: snapshot %d stays", number)
    update_warehouse(store)
    store.prune()
    seconds = round(time.monotonic() - started, 1)
    return {"job": job, "snapshot": number, "published": bool(published), "seconds": seconds, **changes}
