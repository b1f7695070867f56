"""The stages that train, in their order."""

import logging
from pathlib import Path

from kgcopy.pipeline import clause_stages, tag_stages, text_stages, torch_stages, writer_stages
from kgcopy.pipeline.config import BuildConfig
from kgcopy.pipeline.title_stage import make_titles
from kgcopy.runtime.workers import Workers
from warehouse.store.snapshots import Store

logger = logging.getLogger(__name__)


def learn(store: Store, stages: dict[str, Path], config: BuildConfig, before: dict[str, Path]) -> None:
    """Add the stages of the trained model. With an earlier model, its writer is trained onward."""
    home, seed = store.stages, config.seed
    catalog, knowledge = stages["catalog"], stages["knowledge"]
    logger.info("Cleaning the copy and finding new words")
    # Each phase has workers of its own, so that its memory goes back to the system when it ends.
    with Workers() as workers:
        cleaned = workers.make(home, "cleaned", text_stages.clean, stages["pairs"]).result()
        lexicon = workers.make(home, "lexicon", text_stages.lexicon, cleaned, catalog, knowledge, seed).result()
        corpus = workers.make(home, "corpus", text_stages.corpus, cleaned, lexicon, knowledge).result()
        titles = make_titles(home, catalog, lexicon, knowledge)
        words = workers.make(home, "word_vectors", text_stages.word_vectors, corpus, titles, seed).result()
    material = (corpus, lexicon, knowledge, words)
    with Workers() as workers:
        writer = workers.make(
            home, "writer", writer_stages.writer, *material, config.writer, before.get("writer")
        ).result()
    with Workers.one_a_core(most=4) as workers:
        logger.info("Mining tags, tuning vectors, logging attention and vetting clauses")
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
            "mined": workers.make(home, "mined", tag_stages.mined, *material, seed),
        }
        vetting = (corpus, catalog, titles, knowledge, pending["encoder"].result(), seed)
        pending["clauses"] = workers.make(home, "clauses", clause_stages.clauses, *vetting)
        runs = {source: pending[source].result() for source in ("expert", "generated")}
        pending["tag2tag"] = workers.make(home, "tag2tag", tag_stages.tag2tag, pending["mined"].result(), runs)
        stages |= {name: future.result() for name, future in pending.items()}
    stages |= {"cleaned": cleaned, "lexicon": lexicon, "corpus": corpus, "word_vectors": words, "writer": writer}
