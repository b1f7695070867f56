"""The writer's quality on AdvertiseGen dev, how well it obeys its controls, and what its attention finds."""

import argparse
import json
import logging
import random
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import jieba
import numpy as np
import pyarrow as pa
from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu
from rouge_chinese import Rouge
from sklearn.feature_extraction.text import TfidfVectorizer

from kgcopy.writer.brief import Brief
from kgcopy.writer.config import WriterConfig
from kgcopy.writer.corpus import split_by_title
from kgcopy.writer.decoding import Decoding
from kgcopy.writer.training import train_writer
from kgcopy.writer.writer import Writer
from knowledge.context import knowledge_words
from knowledge.glossary import load_glossary
from knowledge.linker import Linker
from knowledge.segmenter import Segmenter
from knowledge.text import join_words
from knowledge.vectors import WordVectors
from knowledge.word2vec import train_word2vec
from tagging.cleaning import clean_pairs
from tagging.new_words import discover_words, segmentation_words
from warehouse.reading.pairs import read_pairs

ROOT = Path(__file__).resolve().parent.parent
SHOWN_WORDS = ("通勤", "显瘦", "保暖", "减龄", "透气", "清洗")


@dataclass(frozen=True)
class Preparer:
    """Segments and links titles, with the built-in glossary as the knowledge."""

    segmenter: Segmenter
    entities: pa.Table

    def columns(self, titles: Sequence[str]) -> tuple[pa.Array, pa.Array]:
        words = self.segmenter.cut_all(titles)
        links = Linker(self.entities, self.segmenter).link(words)
        return words, knowledge_words(words, links, self.entities, self.segmenter)

    def briefs(self, titles: Sequence[str]) -> list[Brief]:
        return [Brief(*row) for row in zip(*(column.to_pylist() for column in self.columns(titles)), strict=True)]


def prepare(path: Path) -> tuple[pa.Table, Preparer]:
    pairs, entities = clean_pairs(read_pairs([path]).rows).rows, load_glossary()
    titles, copies = pairs["title"].to_pylist(), pairs["copy"].to_pylist()
    segmenter = Segmenter([*segmentation_words(discover_words(titles + copies)), *entities["name"].to_pylist()])
    preparer = Preparer(segmenter, entities)
    columns = (*preparer.columns(titles), segmenter.cut_all(copies))
    for name, column in zip(("title_words", "knowledge_words", "copy_words"), columns, strict=True):
        pairs = pairs.append_column(name, column)
    return pairs, preparer


def word_vectors(pairs: pa.Table) -> WordVectors:
    shuffler, titles, copies = random.Random(0), pairs["title_words"].to_pylist(), pairs["copy_words"].to_pylist()
    mixed = [shuffler.sample(title + copy, len(title + copy)) for title, copy in zip(titles, copies, strict=True)]
    return train_word2vec(titles + copies + mixed)


def overlap(texts: Sequence[str], references: Sequence[str]) -> str:
    """Score as AdvertiseGen's published figures are scored: BLEU on characters, ROUGE on jieba's words."""
    smoothing = SmoothingFunction().method3
    bleu = [
        sentence_bleu([list(r)], list(t), smoothing_function=smoothing) for t, r in zip(texts, references, strict=True)
    ]
    rouge = Rouge().get_scores(*([" ".join(jieba.cut(t)) for t in side] for side in (texts, references)), avg=True)
    scores = "  ".join(f"{name.upper()} {100 * score['f']:.2f}" for name, score in rouge.items())
    return f"BLEU-4 {100 * np.mean(bleu):.2f}  {scores}  {np.mean([len(text) for text in texts]):.0f} characters"


def nearest_copies(pairs: pa.Table, titles: Sequence[str]) -> list[str]:
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 2))
    known = vectorizer.fit_transform(pairs["title"].to_pylist())
    nearest = [(known @ title.T).toarray().argmax() for title in vectorizer.transform(titles)]
    return pairs["copy"].take(nearest).to_pylist()


def report_controls(writer: Writer, briefs: Sequence[Brief]) -> None:
    def write(changed: Sequence[Brief]) -> list[str]:
        return ["".join(copy.words) for copy in writer.write(changed, Decoding())]

    for length in (30, 60, 100):
        lengths = np.array([len(text) for text in write([replace(brief, length=length) for brief in briefs])])
        print(f"length {length}: {np.mean(abs(lengths - length) <= length / 10):.0%} within 10%")
    plain = write(briefs)
    for style in ("优雅", "简约", "可爱"):
        styled = write([replace(brief, style=[style]) for brief in briefs])
        with_it, without = (np.mean([style in text for text in texts]) for texts in (styled, plain))
        print(f"style {style}: in {with_it:.0%} of copies, and {without:.0%} unasked")
    swapped = write([replace(brief, knowledge=briefs[row - 1].knowledge) for row, brief in enumerate(briefs)])
    print(f"another title's knowledge changes {np.mean(np.array(swapped) != np.array(plain)):.0%} of copies")


def report_attention(writer: Writer, pairs: pa.Table) -> None:
    rows = pairs.select(["title_words", "knowledge_words", "copy_words"]).to_pylist()
    for word in SHOWN_WORDS:
        having = [row for row in rows if word in row["copy_words"] and word not in row["title_words"]]
        briefs = [Brief(row["title_words"], row["knowledge_words"]) for row in having]
        copies = zip(briefs, writer.read(briefs, (row["copy_words"] for row in having), scored=False), strict=True)
        keywords = Counter(brief.title[copy.attention[copy.words.index(word)].argmax()] for brief, copy in copies)
        print(word, "<-", " ".join(keyword for keyword, _ in keywords.most_common(8)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--size", default="auto")
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--writer", type=Path, help="score the writer in this folder instead of training one")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    jieba.setLogLevel(logging.ERROR)

    pairs, preparer = prepare(options.data / "pairs" / "train.jsonl")
    folder = options.writer or ROOT / "benchmarks" / "work" / "writer"
    if not options.writer:
        vectors, start = word_vectors(pairs), time.perf_counter()
        train_writer(pairs, vectors, folder, WriterConfig(size=options.size, epochs=options.epochs))
        print(f"trained on {len(pairs)} pairs in {time.perf_counter() - start:.0f} s")
    writer = Writer.load(folder)

    lines = (options.data / "pairs" / "advertisegen_dev.json").read_text(encoding="utf-8").splitlines()
    dev = [json.loads(line) for line in lines]
    titles = [" ".join(part.partition("#")[2] for part in row["content"].split("*")) for row in dev]
    briefs, references, start = preparer.briefs(titles), [row["summary"] for row in dev], time.perf_counter()
    texts = [join_words(copy.words) for copy in writer.write(briefs, Decoding())]
    print(f"wrote {len(texts) / (time.perf_counter() - start):.0f} copies a second")
    print("kobe, beam 4:  ", overlap(texts, references))
    print("nearest title: ", overlap(nearest_copies(pairs, titles), references))
    held_out = list(dict.fromkeys(split_by_title(pairs)[1]["title"].to_pylist()))
    report_controls(writer, preparer.briefs(random.Random(0).sample(held_out, min(len(held_out), 150))))
    report_attention(writer, pairs)


if __name__ == "__main__":
    main()
