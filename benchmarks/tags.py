"""The mined tags against the judged phrases, and trends on real copy with shuffled dates and planted risers."""

import csv
import random
import time
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.arguments import WORK, data_parser
from benchmarks.labelled import read_lines
from knowledge.glossary import load_glossary
from knowledge.products.reader import glossary_reader
from knowledge.text.segmenter import Segmenter
from knowledge.vectors.word2vec import train_word2vec
from knowledge.vectors.word_vectors import WordVectors
from tagging.cleaning import clean_pairs
from tagging.mining.mentions import find_mentions
from tagging.mining.new_words import discover_words, segmentation_words
from tagging.mining.shelf_names import shipped_labels
from tagging.mining.tags import MinedTag, mine_tags
from tagging.trends import find_trends
from warehouse.reading.pairs import read_pairs
from warehouse.reading.sifting import with_columns

VECTORS = WORK / "tag_word_vectors"
TRIALS = 20
RISERS = 10
MONTHS = 6


def prepare(data: Path, entities: pa.Table) -> tuple[pa.Table, pa.Table, WordVectors]:
    """Return segmented pairs, new words and word vectors. The vectors are kept for the next run."""
    pairs = clean_pairs(read_pairs([data / "pairs" / "train.jsonl"]).rows).rows
    titles = [row["title"] for row in read_lines(data / "catalog" / "products.jsonl")]
    new_words = discover_words(pairs["copy"].to_pylist() + titles)
    segmenter = Segmenter(segmentation_words(new_words) + entities["name"].to_pylist())
    title_words, copy_words = (segmenter.cut_all(pairs[column].to_pylist()) for column in ("title", "copy"))
    types = pa.array(glossary_reader().types(pairs["title"].to_pylist()))
    if not VECTORS.with_suffix(".npy").exists():
        dice = random.Random(0)
        both = map(list.__add__, title_words.to_pylist(), copy_words.to_pylist())
        sentences = [dice.sample(words, len(words)) for words in both] + segmenter.cut_all(titles).to_pylist()
        VECTORS.parent.mkdir(exist_ok=True)
        train_word2vec(sentences).save(VECTORS)
    pairs = with_columns(pairs, words=copy_words, product_type=types, batch=pa.repeat(1, len(pairs)))
    return pairs, new_words, WordVectors.load(VECTORS)


def read_judged(path: Path) -> dict[str, bool]:
    rows = csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t")
    return {row["phrase"]: "usable" in row.values() for row in rows}


def score(title: str, tags: list[MinedTag], judged: dict[str, bool]) -> None:
    verdicts = [judged[it.tag] for it in tags if it.tag in judged]
    precision, recall = np.mean(verdicts), sum(verdicts) / sum(judged.values())
    print(f"{title}: {len(tags)} tags, precision {precision:.3f} of {len(verdicts)} judged, recall {recall:.3f}")


def trial(pairs: pa.Table, mentions: pa.Table, planted: list[str], seed: int) -> set[str]:
    """Date the pairs at random, make each planted tag three times as common in the last two months, find risers."""
    dice = np.random.default_rng(seed)
    months = dice.integers(1, MONTHS + 1, len(pairs))
    early = months[mentions["row"].to_numpy()] <= MONTHS - 2
    is_planted = np.isin(mentions["tag"].to_numpy(), planted)
    thinned = mentions.filter(~(is_planted & early & (dice.random(len(mentions)) > 1 / 3)))
    dates = pa.array([date(2024, month, 1) for month in months])
    dated = pairs.set_column(pairs.column_names.index("date"), "date", dates)
    return set(find_trends(dated, thinned).filter(pc.field("rising"))["tag"].to_pylist())


def score_trends(pairs: pa.Table, tags: list[MinedTag]) -> None:
    mentions = find_mentions(pairs["words"], [it.tag for it in tags])
    real = find_trends(pairs, mentions)
    print(f"Real dates: {len(real)} tags tested, {len(real.filter(pc.field('rising')))} rising")
    alarms = sum(bool(trial(pairs, mentions, [], seed)) for seed in range(TRIALS))
    print(f"Shuffled dates: some tag rises in {alarms} of {TRIALS} trials")
    for least, most in ((30, 100), (100, 300), (300, len(pairs))):
        pool = [it.tag for it in tags if least <= len(it.rows) < most]
        found = false = 0
        for seed in range(TRIALS):
            planted = random.Random(seed).sample(pool, RISERS)
            rising = trial(pairs, mentions, planted, seed)
            found, false = found + len(rising & set(planted)), false + len(rising - set(planted))
        print(f"Planted among tags with {least} to {most} copies: found {found} of {TRIALS * RISERS}, {false} false")


def main() -> None:
    parser = data_parser(__doc__)
    data = parser.parse_args().data
    entities = load_glossary()
    pairs, new_words, vectors = prepare(data, entities)
    start = time.process_time()
    tags = mine_tags(pairs, new_words, entities, vectors)
    print(f"Mined in {time.process_time() - start:.1f} CPU seconds.")

    judged = read_judged(data / "judged" / "phrases.tsv")
    score("As shipped", tags, judged)
    labels = {phrase: label for phrase, label in shipped_labels().items() if phrase not in judged}
    others = entities.filter(~pc.field("name").isin(list(judged)))
    score("Judged phrases held out", mine_tags(pairs, new_words, others, vectors, labels=labels), judged)
    score_trends(pairs, tags)


if __name__ == "__main__":
    main()
