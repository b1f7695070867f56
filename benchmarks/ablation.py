"""What each part of the model adds to the ranking. Every variant reuses the build's words, runs and tags."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from tabulate import tabulate

from benchmarks import relevance
from benchmarks.arguments import WORK, parser
from benchmarks.relevance import DEPTH, Relevance
from kgcopy import BuildConfig, Workspace
from kgcopy.pipeline.text_stages import tuning_steps
from kgcopy.runtime.models import Folders
from kgcopy.runtime.workers import Workers
from knowledge.linking.entity_file import load_entities
from knowledge.linking.linker import Linker
from knowledge.linking.titles import LinkedTitles
from knowledge.text.segmenter import open_segmenter
from knowledge.vectors.encoder import Encoder
from knowledge.vectors.word_vectors import WordVectors
from tagging.mining.mentions import find_mentions
from tagging.tag2tag import is_keyword, weigh_keywords
from tagging.vectors.lessons import Lessons
from tagging.vectors.literalness import word_literalness
from tagging.vectors.tag_vectors import Blend, tag_vectors
from warehouse.store.stages import load_table


@dataclass(frozen=True)
class Training:
    knowledge: bool = True
    tuned: bool = True
    other_seed: bool = False


BUILT, UNINFORMED, UNTUNED = Training(), Training(knowledge=False), Training(tuned=False)
VARIANTS = {
    "As built": (BUILT, "both"),
    "The same, tuned with another seed": (Training(other_seed=True), "both"),
    "Without the generated run's attention": (BUILT, "expert"),
    "Without the expert run's attention": (BUILT, "generated"),
    "Without either": (BUILT, "none"),
    "Co-occurrence in place of attention": (BUILT, "co-occurrence"),
    "Without knowledge": (UNINFORMED, "both"),
    "Without knowledge or attention": (UNINFORMED, "none"),
    "Without knowledge, with co-occurrence": (UNINFORMED, "co-occurrence"),
    "Without tuning": (UNTUNED, "both"),
    "Without tuning or attention": (UNTUNED, "none"),
    "Without tuning, with co-occurrence": (UNTUNED, "co-occurrence"),
}


def entities_for(stages: Folders, training: Training) -> pa.Table:
    return load_entities(stages["knowledge"])[: None if training.knowledge else 0]


def train(stages: Folders, training: Training) -> Encoder:
    from tagging.vectors.tuning import TuningConfig, tune

    config, segmenter = BuildConfig.load(stages["config"]), open_segmenter(stages["lexicon"])
    entities = entities_for(stages, training)
    words = pa.concat_arrays([LinkedTitles.load(stages[name]).words for name in ("corpus", "titles")])
    copies = load_table(stages["corpus"], "pairs")["copy_words"].combine_chunks()
    titles = LinkedTitles.link(words, Linker(entities, segmenter))
    lessons = Lessons(titles, copies, entities, segmenter, config.seed + training.other_seed)
    start = WordVectors.load(stages["word_vectors"] / "words")
    return tune(lessons, start, TuningConfig(tuning_steps(config.tuning_steps, len(titles)) * training.tuned))


def keyword_tables(stages: Folders, tags: list[str]) -> dict[str, pa.Table]:
    pairs, both = load_table(stages["corpus"], "pairs"), load_table(stages["tag2tag"], "tag2tag")
    mentions = find_mentions(pairs["copy_words"], tags)
    titles = pairs["title_words"].take(mentions["row"]).combine_chunks()
    beside = mentions.select(["row", "tag"]).take(pc.list_parent_indices(titles))
    beside = beside.append_column("keyword", titles.flatten()).filter(is_keyword(titles.flatten()))
    together = weigh_keywords(beside.filter(pc.field("tag") != pc.field("keyword")), "co-occurrence")
    by_source = {source: both.filter(pc.field("source") == source) for source in ("expert", "generated")}
    return {"both": both, "none": both[:0], "co-occurrence": together, **by_source}


def evaluate(stages: Folders, encoders: dict[Training, Encoder], found: Relevance) -> dict[str, np.ndarray]:
    from recall.index.index import Index
    from recall.index.indexing import save_index
    from recall.search.concept_files import save_concepts
    from recall.search.concepts import Concepts
    from recall.search.query import QueryReader
    from recall.search.recaller import Recaller

    segmenter, tags = open_segmenter(stages["lexicon"]), load_table(stages["mined"], "tags")["tag"].to_pylist()
    keywords, copies = keyword_tables(stages, tags), load_table(stages["corpus"], "pairs")["copy_words"]
    products = found.catalog()
    scores = {}
    for training, encoder in encoders.items():
        entities = entities_for(stages, training)
        titles = LinkedTitles.read(products["title"].to_pylist(), segmenter, Linker(entities, segmenter))
        seen = LinkedTitles.join([LinkedTitles.load(stages[name]) for name in ("corpus", "titles")])
        literalness = word_literalness(pa.array(encoder.words.words), seen.words, copies, entities)
        with tempfile.TemporaryDirectory(dir=WORK) as folder:
            save_index(products, titles, entities, encoder, segmenter, Path(folder))
            save_concepts(entities, encoder, segmenter, Path(folder))
            for name, (wanted, source) in VARIANTS.items():
                if wanted == training:
                    known = tag_vectors(tags, keywords[source], entities, encoder, segmenter, Blend())
                    recaller = Recaller(
                        QueryReader(segmenter, encoder, known, literalness, Concepts(Path(folder))), Index(Path(folder))
                    )
                    shelves = [recaller.recall(query.text, DEPTH, raw=True) for query in found.queries]
                    scores[name] = found.scores([[match.id for match in shelf] for shelf in shelves])
    return scores


def describe(scores: np.ndarray, built: np.ndarray) -> str:
    """The mean, and its difference from the built model with a 95% interval over the tags."""
    margin = 1.96 * (scores - built).std(ddof=1) / len(scores) ** 0.5
    return f"{scores.mean():.3f}" + (f" ({(scores - built).mean():+.3f} ± {margin:.3f})" if margin else "")


def main() -> None:
    arguments = parser(__doc__).parse_args()
    stages = Workspace(arguments.workspace).current.stages
    with Workers.one_a_core(most=2) as workers:
        others = {training for training, _ in VARIANTS.values()} - {BUILT}
        pending = {training: workers.submit(train, stages, training) for training in others}
        encoders = {BUILT: Encoder.load(stages["encoder"])} | {key: job.result() for key, job in pending.items()}
    sets = [relevance.judged(arguments.data), relevance.validation(arguments.data)[0]]
    results = [evaluate(stages, encoders, found) for found in sets]
    rows = [[name, *(describe(scores[name], scores["As built"]) for scores in results)] for name in VARIANTS]
    print(tabulate(rows, ["nDCG@10", *(found.name for found in sets)], "github", disable_numparse=True))


if __name__ == "__main__":
    main()
