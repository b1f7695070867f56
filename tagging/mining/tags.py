"""Mining tags: the scenes, audiences, styles and benefits that texts talk about and a shelf could be named for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from knowledge.linking.kinds import NEED_KINDS
from knowledge.vectors.word_vectors import WordVectors
from tagging.clauses import clause_fault
from tagging.mining.arrivals import find_arrivals, name_goods
from tagging.mining.candidates import find_candidates
from tagging.mining.mentions import rows_by_tag
from tagging.mining.new_words import function_words
from tagging.mining.shelf_names import UNSURE_KINDS, classify, entity_kinds, shipped_labels

LEAST_CHANCE = 0.5
LEAST_CHANCE_BY_USE = 0.05  # for a word that has just arrived
FEWEST_TO_TEACH = 10  # texts, for an older word
MOST_TAGS = 3_000
FEWEST_FOR_A_COMPOUND = 4  # texts; a rarer phrase around another tag is an accident, such as 宝妈半夜


@dataclass(frozen=True)
class MinedTag:
    tag: str
    kind: str
    chance: float  # of being a shelf name
    arrived: bool  # only later texts use it
    coined: bool  # its spelling does not tell what it means
    rows: list[int]  # of the texts that use it


def mine_tags(
    texts: pa.Table,
    new_words: pa.Table,
    entities: pa.Table,
    vectors: WordVectors,
    seed: int = 0,
    labels: Mapping[str, str] | None = None,
) -> list[MinedTag]:
    """Return the tags that the texts use, the likeliest and commonest first.

    A text has `words`, a `batch` and a `date`, and the `title` and `product_type` of its product.
    `labels` replaces the shipped examples of shelf names and junk.
    """
    if not len(texts):
        return []
    labels = known_labels(entities, labels)
    kinds = shelf_names(labels)
    chances, arrived, discovered = dict.fromkeys(kinds, 1.0), set(), []
    candidates = find_candidates(texts, new_words)
    if candidates.phrases:
        guesses = classify(candidates, labels, entity_kinds(entities), vectors, seed)
        unknown = {phrase: at for at, phrase in enumerate(candidates.phrases) if phrase not in labels}
        discovered = [
            word for word in new_words["word"].to_pylist() if word in unknown and not _has_parts(word, labels)
        ]
        single = [phrase for phrase, at in unknown.items() if len(candidates.pieces[at]) == 1]
        arrivals = find_arrivals(texts, discovered, single)
        arrived = {word for word in arrivals if guesses.by_use[unknown[word]] >= LEAST_CHANCE_BY_USE}
        goods = name_goods(arrivals, texts["title"])
        arrived -= goods
        pieces = {part for word in arrivals for part in parts(word)}
        for phrase, at in unknown.items():
            is_fragment = phrase in pieces or phrase in goods or not parts(phrase).isdisjoint(arrivals)
            if phrase in arrived or (guesses.chance[at] >= LEAST_CHANCE and not is_fragment):
                chances[phrase], kinds[phrase] = 1.0 if phrase in arrived else guesses.chance[at], guesses.kinds[at]

    rows = rows_by_tag(texts["words"], unbarred(list(chances), labels))
    coined = arrived | {word for word in discovered if len(rows.get(word, ())) >= FEWEST_TO_TEACH}
    tags = [
        MinedTag(tag, kinds[tag], float(chances[tag]), tag in arrived, tag in coined, rows[tag])
        for tag in rows
        if tag in labels or len(rows[tag]) >= FEWEST_FOR_A_COMPOUND or rows.keys().isdisjoint(parts(tag))
    ]
    return sorted(tags, key=lambda it: (-(it.chance**4) * len(it.rows), it.tag))[:MOST_TAGS]


def known_labels(entities: pa.Table, labels: Mapping[str, str] | None = None) -> dict[str, str]:
    """Return the kind of each known phrase, or the reason why it is no shelf name."""
    sure = {name: kind for name, kind in entity_kinds(entities).items() if kind not in UNSURE_KINDS}
    return {**sure, **(labels or shipped_labels())}


def shelf_names(labels: Mapping[str, str]) -> dict[str, str]:
    return {phrase: label for phrase, label in labels.items() if label in NEED_KINDS and len(phrase) > 1}


def unbarred(tags: Sequence[str], labels: Mapping[str, str]) -> list[str]:
    """Leave out promotions, talk of the purchase, risky claims and padded forms such as 少女感十足."""
    barred, padding = [phrase for phrase, label in labels.items() if label == "claim"], function_words()["padding"]
    barred += function_words()["trade"]
    return [
        tag
        for tag in tags
        if not ((len(tag) > 3 and tag[-2:] in padding) or clause_fault(tag) or any(word in tag for word in barred))
    ]


def parts(tag: str) -> set[str]:
    return {tag[start:end] for start in range(len(tag)) for end in range(start + 2, len(tag) + 1)} - {tag}


def _has_parts(word: str, labels: Mapping[str, str]) -> bool:
    """The classifier can judge a phrase of two known ones, such as 圆领卫衣, by its spelling."""
    return any(word[:cut] in labels and word[cut:] in labels for cut in range(2, len(word) - 1))
