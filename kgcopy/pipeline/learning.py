"""The stages that learn from text, in their order. Each function adds its stages to those that it is given."""

import logging
from concurrent.futures import Future
from pathlib import Path

from kgcopy.pipeline import mining_stages, passage_stages, tag_stages, text_stages, writer_stages
from kgcopy.pipeline.config import BuildConfig
from kgcopy.pipeline.title_stage import make_titles
from kgcopy.runtime.workers import Workers
from kgcopy.writer.config import WriterConfig
from warehouse.store.snapshots import Store
from warehouse.store.stages import count_rows, make_stage

logger = logging.getLogger(__name__)

Pending = dict[str, Future[Path]]


def learn_words(store: Store, stages: dict[str, Path], workers: Workers, seed: int) -> None:
    home, catalog, knowledge = store.stages, stages["catalog"], stages["knowledge"]
    logger.info("Finding new words")
    cleaned = workers.make(home, "cleaned", text_stages.clean, stages["pairs"]).result()
    lexicon = workers.make(home, "lexicon", text_stages.lexicon, cleaned, catalog, knowledge, seed).result()
    pending = {
        "word_vectors": workers.make(home, "word_vectors", text_stages.word_vectors, cleaned, catalog, lexicon, seed),
        "corpus": workers.make(home, "corpus", text_stages.corpus, cleaned, lexicon, knowledge),
    }
    stages |= {"cleaned": cleaned, "lexicon": lexicon, "titles": make_titles(home, catalog, lexicon, knowledge)}
    _wait_for(pending, stages)


def learn_vectors(store: Store, stages: dict[str, Path], workers: Workers, config: BuildConfig) -> None:
    """Learn the rest of what shelves need. It takes no writer, and no pairs."""
    lessons = (stages["corpus"], stages["titles"], stages["lexicon"], stages["knowledge"], stages["word_vectors"])
    tuning = workers.make(store.stages, "encoder", text_stages.encoder, *lessons, config.tuning_steps, config.seed)
    pending = _mine(store, workers, stages, config.seed)
    stages["encoder"] = tuning.result()
    _wait_for(pending | _find_passages(store, workers, stages, config.seed), stages)


def start_writer(
    store: Store, stages: dict[str, Path], workers: Workers, config: WriterConfig, start_from: Path | None
) -> Future[Path]:
    material = (stages["corpus"], stages["lexicon"], stages["knowledge"], stages["word_vectors"])
    return workers.make(store.stages, "writer", writer_stages.writer, *material, config, start_from)


def log_attention(store: Store, stages: dict[str, Path], writer: Path, config: WriterConfig, sample: int) -> None:
    """Have the writer read the experts' copy and write for a sample of the catalog, in place of any earlier runs."""
    logger.info("Logging attention")
    for name in tag_stages.attention_runs(stages):
        del stages[name]
    products = (stages["catalog"], stages["titles"], stages["lexicon"], stages["knowledge"], sample)
    with Workers.one_a_core(most=2) as workers:
        generated = workers.make(store.runs, "generated", writer_stages.generated_run, writer, *products, config)
        _wait_for({"generated": generated} | _read_copy(store, workers, stages, writer, config.device), stages)
    learn_order(store, stages)


def read_texts(store: Store, stages: dict[str, Path], config: BuildConfig) -> None:
    """Take in new copy or demand with the words, vectors and writer that there are. Nothing is trained."""
    home, before = store.stages, stages["corpus"]
    logger.info("Mining tags")
    with Workers.one_a_core(most=2) as workers:
        stages["cleaned"] = workers.make(home, "cleaned", text_stages.clean, stages["pairs"]).result()
        inputs = (stages["cleaned"], stages["lexicon"], stages["knowledge"])
        stages["corpus"] = corpus = workers.make(home, "corpus", text_stages.corpus, *inputs).result()
        pending = _mine(store, workers, stages, config.seed)
        if corpus != before:
            pending |= _find_passages(store, workers, stages, config.seed)
        if "writer" in stages:
            pending |= _read_copy(store, workers, stages, stages["writer"], config.writer.device)
        _wait_for(pending, stages)


def mine_texts(store: Store, stages: dict[str, Path], seed: int) -> None:
    with Workers() as workers:
        _wait_for(_mine(store, workers, stages, seed) | _find_passages(store, workers, stages, seed), stages)


def learn_order(store: Store, stages: dict[str, Path]) -> None:
    stages["order"] = make_stage(store.stages, "order", passage_stages.order, stages["generated"])


def _read_copy(store: Store, workers: Workers, stages: dict[str, Path], writer: Path, device: str) -> Pending:
    """Log the attention of the copy that no run has yet."""
    runs = [run for name, run in tag_stages.attention_runs(stages).items() if name != "generated"]
    reading = (writer, stages["corpus"], device, runs)
    return {
        f"expert:{len(runs) + part}".removesuffix(":0"): workers.make(
            store.runs, "expert", writer_stages.expert_run, *reading, part
        )
        for part in range(len(writer_stages.unread_parts(stages["corpus"], runs)))
    }


def _mine(store: Store, workers: Workers, stages: dict[str, Path], seed: int) -> Pending:
    model = (stages["lexicon"], stages["knowledge"], stages["word_vectors"], seed)
    return {
        "mined": workers.make(store.stages, "mined", mining_stages.mined, stages["corpus"], *model),
        "wanted": workers.make(
            store.stages, "wanted", mining_stages.wanted, stages["demand"], stages["catalog"], *model
        ),
    }


def _find_passages(store: Store, workers: Workers, stages: dict[str, Path], seed: int) -> Pending:
    if not count_rows(stages["corpus"], "pairs"):
        stages.pop("passages", None)
        return {}
    return {"passages": workers.make(store.stages, "passages", passage_stages.passages, stages["corpus"], seed)}


def _wait_for(pending: Pending, stages: dict[str, Path]) -> None:
    stages |= {name: future.result() for name, future in pending.items()}
