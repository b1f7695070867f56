"""Mining tags: the scenes, audiences, styles and benefits that texts talk about and a shelf could be named for."""

import re
from collections.abc import Mapping, Sequence

import pyarrow as pa

from knowledge.linking.kinds import NEED_KINDS
from knowledge.text.normalizing import normalize
from knowledge.vectors.word_vectors import WordVectors
from tagging.clauses import clause_fault
from tagging.mining.candidates import find_candidates
from tagging.mining.mentions import find_mentions
from tagging.mining.new_words import function_words
from tagging.mining.shelf_names import UNSURE_KINDS, classify, entity_kinds, shipped_labels

TAGS = pa.schema(
    [
        ("tag", pa.string()),
        ("kind", pa.string()),
        ("chance", pa.float64()),  # of being a shelf name
        ("copies", pa.int64()),
        ("examples", pa.list_(pa.string())),
    ]
)

LEAST_CHANCE = 0.5
MOST_TAGS = 3_000
EXAMPLES = 3
EXAMPLE_LENGTH = 30  # characters, the best to read in a table
FEWEST_FOR_A_COMPOUND = 4  # copies; a rarer phrase around another tag is an accident, such as 宝妈半夜

_SENTENCE = re.compile(r"[^。！!？?；;~～]+")


def mine_tags(
    pairs: pa.Table,
    new_words: pa.Table,
    entities: pa.Table,
    vectors: WordVectors,
    seed: int = 0,
    labels: Mapping[str, str] | None = None,
) -> pa.Table:
    """Return the `TAGS` that the pairs use, likeliest and commonest first. They have `copy_words` and `product_type`.

    `labels` replaces the shipped examples of shelf names and junk.
    """
    if not len(pairs):
        return TAGS.empty_table()
    labels = known_labels(entities, labels)
    kinds = shelf_names(labels)
    chances = dict.fromkeys(kinds, 1.0)
    candidates = find_candidates(pairs, new_words)
    if candidates.phrases:
        guesses = classify(candidates, labels, entity_kinds(entities), vectors, seed)
        for phrase, chance, kind in zip(candidates.phrases, *guesses, strict=True):
            if chance >= LEAST_CHANCE and phrase not in labels:
                chances[phrase], kinds[phrase] = chance, kind

    mentions = find_mentions(pairs["copy_words"], unbarred(list(chances), labels))
    uses = mentions.group_by("tag").aggregate([("row", "distinct")])
    rows = dict(zip(uses["tag"].to_pylist(), map(sorted, uses["row_distinct"].to_pylist()), strict=True))
    kept = [
        tag
        for tag in rows
        if tag in labels or len(rows[tag]) >= FEWEST_FOR_A_COMPOUND or rows.keys().isdisjoint(parts(tag))
    ]
    copies = pairs["copy"].to_pylist()
    tags = [
        {
            "tag": tag,
            "kind": kinds[tag],
            "chance": chances[tag],
            "copies": len(rows[tag]),
            "examples": _examples(tag, rows[tag], copies),
        }
        for tag in sorted(kept, key=lambda tag: (-(chances[tag] ** 4) * len(rows[tag]), tag))[:MOST_TAGS]
    ]
    return pa.Table.from_pylist(tags, TAGS)


def known_labels(entities: pa.Table, labels: Mapping[str, str] | None = None) -> dict[str, str]:
    """Return the kind of each known phrase, or the reason why it is no shelf name."""
    sure = {name: kind for name, kind in entity_kinds(entities).items() if kind not in UNSURE_KINDS}
    return {**sure, **(labels or shipped_labels())}


def shelf_names(labels: Mapping[str, str]) -> dict[str, str]:
    return {phrase: label for phrase, label in labels.items() if label in NEED_KINDS and len(phrase) > 1}


def unbarred(tags: Sequence[str], labels: Mapping[str, str]) -> list[str]:
    """Leave out promotions, risky claims and padded forms: 少女感十足 says no more than 少女感."""
    claims, padding = [phrase for phrase, label in labels.items() if label == "claim"], function_words()["padding"]
    return [
        tag
        for tag in tags
        if not ((len(tag) > 3 and tag[-2:] in padding) or clause_fault(tag) or any(claim in tag for claim in claims))
    ]


def parts(tag: str) -> set[str]:
    return {tag[start:end] for start in range(len(tag)) for end in range(start + 2, len(tag) + 1)} - {tag}


def _examples(tag: str, rows: Sequence[int], copies: Sequence[str]) -> list[str]:
    sample = rows[:: 1 + len(rows) // (4 * EXAMPLES)]
    sentences = {text.strip() for row in sample for text in _SENTENCE.findall(copies[row]) if tag in normalize(text)}
    return sorted(sentences, key=lambda text: (abs(len(text) - EXAMPLE_LENGTH), text))[:EXAMPLES]
