"""The job that trains a summarizer, and picks the method that does best on pairs that it held out."""

import json
import logging
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.guard.law import Law
from kgcopy.runtime.models import MakeStages, Report
from kgcopy.runtime.workers import Workers
from kgcopy.summaries.passages import with_pauses
from kgcopy.summaries.request import (
    LESSONS_STAGE,
    METHODS,
    MOST_CHARACTERS,
    READ_CHARACTERS,
    WRITER_STAGE,
    SummaryScores,
)
from kgcopy.summaries.salience import Reading, Salience
from kgcopy.summaries.summarizer import Lessons, Summarizer
from kgcopy.writer.config import WriterConfig
from kgcopy.writer.decoding.free_words import find_free_words
from kgcopy.writer.training.from_texts import make_text_writer
from knowledge.text.markup import without_markup
from knowledge.text.segmenter import Segmenter, open_segmenter
from warehouse.errors import InputError
from warehouse.progress import progress
from warehouse.reading.documents import SUMMARIZED
from warehouse.reading.product_ids import stable_hash
from warehouse.reading.sifting import superseded, with_columns
from warehouse.store.snapshots import Stages, Store
from warehouse.store.stages import load_table, training_input

logger = logging.getLogger(__name__)

SCORES_FILE = "scores.json"
LEAST_TEXTS = 20
HELD_SHARE, LEAST_HELD, MOST_HELD = 0.1, 8, 300  # of the texts
BASE_PAIRS = range(1_000, 50_001)
FEW_PAIRS, EPOCHS_OF_FEW, EPOCHS_OF_MANY = 10_000, 6, 3
MOST_PULL = 0.5  # see `find_free_words`
FLUENT_PAIRS, CLEAR_WIN = 2_000, 1.5
TEXTS_TO_WEIGH = 5_000
UNTITLED = 10  # one text in so many is read without its title, so that a title is optional
LEEWAY = 0.95  # of the familiarity that nearly all held-out texts have


def train(store: Store, batches: Iterable[pa.Table] | None, most: int, config: WriterConfig) -> MakeStages:
    """`batches` are `SUMMARIZED`. None stands for the workspace's pairs that have details."""

    def make(before: Stages) -> tuple[dict[str, Path], Report]:
        training, held = split_pairs(choose_pairs(_own_pairs(before) if batches is None else batches, most))
        with training_input(store.stages, "summarized", training=training, held=held) as pairs, Workers() as workers:
            writer = make_text_writer(store, before, workers, writer_texts(training), suited(config, len(training)))
            lessons = workers.make(store.stages, "summaries", learn_lessons, pairs, writer, config.device).result()
        report = {"method": Lessons.load(lessons).method, "pairs": len(training), "held_out": len(held)}
        scores = json.loads((lessons / SCORES_FILE).read_bytes())
        return {LESSONS_STAGE: lessons, WRITER_STAGE: writer}, report | {"scores": scores}

    return make


def _own_pairs(stages: Stages) -> list[pa.Table]:
    if "corpus" not in stages:
        raise InputError("The workspace has no pairs to train on. Name files of texts and their summaries.")
    pairs = load_table(stages["corpus"], "pairs", ["title", "details", "copy"])
    if pairs["details"].null_count == len(pairs):
        raise InputError("None of the workspace's pairs has details. Name files of texts and their summaries.")
    return [pairs.rename_columns(SUMMARIZED.names)]


def choose_pairs(batches: Iterable[pa.Table], most: int) -> pa.Table:
    """Keep the `most` usable pairs whose texts hash lowest: an even sample of a stream, whatever its order."""
    kept, read, usable = SUMMARIZED.append(pa.field("key", pa.string())).empty_table(), 0, 0
    is_usable = pc.utf8_length(pc.field("summary")) < pc.utf8_length(pc.field("text"))
    with progress("Reading texts") as bar:
        for batch in batches:
            texts = [text and without_markup(text[:MOST_CHARACTERS]) for text in batch["text"].to_pylist()]
            rows = with_columns(batch, text=pa.array(texts, pa.string())).filter(is_usable)
            rows = pa.table(
                {name: pc.utf8_slice_codeunits(rows[name], 0, READ_CHARACTERS) for name in SUMMARIZED.names}
            )
            kept = pa.concat_tables([kept, rows.append_column("key", stable_hash("", rows["text"]))])
            kept = _lowest(kept, most) if len(kept) > 2 * most else kept
            read, usable = read + len(batch), usable + len(rows)
            bar.update(len(batch))
    if usable < read:
        logger.info("Left out %s rows that lack a text, or a summary shorter than it", f"{read - usable:,}")
    if usable > most:
        logger.info("Taking %s of the %s pairs. --most sets how many.", f"{most:,}", f"{usable:,}")
    return _lowest(kept, most)


def _lowest(pairs: pa.Table, most: int) -> pa.Table:
    pairs = pairs.sort_by([(name, "ascending") for name in ("key", "summary", "title")])
    wholes = pc.binary_join_element_wise(pairs["key"], pairs["summary"], "")
    return pairs.take(np.flatnonzero(pc.invert(superseded(wholes, np.arange(len(pairs)))))[:most])


def split_pairs(pairs: pa.Table) -> tuple[pa.Table, pa.Table]:
    """Return the training and the held-out part of what `choose_pairs` gave. No text or title is in both."""
    keys = pc.unique(pairs["key"])
    is_held = pc.is_in(pairs["key"], keys[: min(max(round(len(keys) * HELD_SHARE), LEAST_HELD), MOST_HELD)])
    if len(keys) < LEAST_TEXTS:
        raise InputError(
            f"Training takes at least {LEAST_TEXTS} different texts with shorter summaries, and found {len(keys)}. "
            "Give more, or check the columns with --column text=… --column summary=…."
        )
    with_twins = pc.or_(is_held, pc.is_in(pairs["title"], pairs["title"].filter(is_held).drop_null()))
    if pc.sum(with_twins).as_py() <= len(pairs) / 2:  # else the titles are labels, such as a section's name
        is_held = with_twins
    return pairs.filter(pc.invert(is_held)), pairs.filter(is_held)


def suited(config: WriterConfig, pairs: int) -> WriterConfig:
    """The usual plan counts only the words to write. It would read long texts too often, and four to a batch."""
    if config.size != "auto" or pairs not in BASE_PAIRS:
        return config
    return replace(
        config, size="base", epochs=config.epochs or (EPOCHS_OF_FEW if pairs <= FEW_PAIRS else EPOCHS_OF_MANY)
    )


def writer_texts(pairs: pa.Table) -> pa.Table:
    headings = pc.if_else(np.arange(len(pairs)) % UNTITLED > 0, pairs["title"], None)
    texts = pa.array(map(with_pauses, pairs["text"].to_pylist()), pa.string())
    return pa.table({"text": texts, "heading": headings, "target": pairs["summary"]})


def learn_lessons(folder: Path, pairs: Path, writer: Path, device: str) -> None:
    from kgcopy.summaries.scores import score_summaries

    training, held, segmenter = load_table(pairs, "training"), load_table(pairs, "held"), open_segmenter(writer)
    lessons = study(training, held, segmenter)
    summarizer, scores = Summarizer(Law.load(), lessons, writer, device), []
    for method in METHODS:
        summaries = [outcome.summary or "" for outcome in summarizer.summarize(held.to_pylist(), method)]
        scores.append(score_summaries(method, summaries, held, segmenter))
    replace(lessons, method=best_method(scores, len(training))).save(folder)
    (folder / SCORES_FILE).write_text(json.dumps([asdict(found) for found in scores]), encoding="utf-8")


def best_method(scores: Sequence[SummaryScores], pairs: int) -> str:
    """After few pairs the pointer writes broken sentences, which ROUGE hardly minds, so then it must win clearly."""
    handicap = {"pointer": CLEAR_WIN} if pairs < FLUENT_PAIRS else {}
    return max(scores, key=lambda found: found.rouge / handicap.get(found.method, 1)).method


def study(training: pa.Table, held: pa.Table, segmenter: Segmenter) -> Lessons:
    """Return all that can be learned by counting. The method is still to be chosen."""

    def read(pairs: pa.Table) -> list[Reading]:
        return [Reading.of(pair["text"], pair["title"], segmenter) for pair in pairs.to_pylist()]

    sample = training[:TEXTS_TO_WEIGH]
    summaries = segmenter.cut_all(sample["summary"].to_pylist())
    sources = segmenter.cut_all([f"{pair['title'] or ''} {pair['text']}" for pair in sample.to_pylist()])
    salience = Salience.fit(read(sample), summaries.to_pylist())
    return Lessons(
        length=max(round(np.median(pc.utf8_length(training["summary"]))), 1),
        reads_titles=training["title"].null_count < len(training),
        least_familiarity=LEEWAY * float(np.quantile([salience.familiarity(text) for text in read(held)], 0.05)),
        free_words=sorted(find_free_words(sources, summaries, MOST_PULL)),
        salience=salience,
    )
