"""Mining tags: the scenes, audiences, styles and benefits that copy talks about and a shelf could be named for."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import log, log1p, sqrt, tanh

import pyarrow as pa

from knowledge.linking.kinds import NEED_KINDS
from knowledge.text.normalizing import normalize
from knowledge.vectors.word_vectors import WordVectors
from tagging.clauses import clause_fault
from tagging.mining.candidates import find_candidates
from tagging.mining.mentions import find_mentions
from tagging.mining.new_words import function_words, segmentation_words
from tagging.mining.shelf_names import UNSURE_KINDS, classify, entity_kinds, shipped_labels

TAGS = pa.schema(
    [
        ("tag", pa.string()),
        ("kind", pa.string()),
        ("score", pa.float64()),
        ("copies", pa.int64()),
        ("examples", pa.list_(pa.string())),
    ]
)

EXAMPLES = 3
EXAMPLE_LENGTH = 30  # characters, the best to read in a table
FEWEST_FOR_A_COMPOUND = 4  # copies; a rarer phrase around another tag is an accident, such as 宝妈半夜
NOVELTY = 1.08  # a word that the trade coined, such as 遮肉, says more than a dictionary word
ECHO = 0.75  # the share of its score that a tag keeps for each stronger tag in it, as 优雅 is in 优雅气质
CROWDING = 0.12  # how fast tags lose score as more of their kind rank above them

_SENTENCE = re.compile(r"[^。！!？?；;~～]+")


@dataclass(frozen=True)
class TagConfig:
    most_tags: int = 3_000
    least_chance: float = 0.5  # of being a shelf name
    seed: int = 0


def mine_tags(
    pairs: pa.Table,
    new_words: pa.Table,
    entities: pa.Table,
    vectors: WordVectors,
    config: TagConfig,
    labels: Mapping[str, str] | None = None,
) -> pa.Table:
    """Return `TAGS`, strongest first, from cleaned pairs that have `copy_words` and `product_type`.

    `labels` replaces the shipped examples of shelf names and junk.
    """
    listed = entity_kinds(entities)
    sure = {name: kind for name, kind in listed.items() if kind not in UNSURE_KINDS}
    labels = {**sure, **(labels or shipped_labels())}
    kinds = {phrase: label for phrase, label in labels.items() if label in NEED_KINDS and len(phrase) > 1}
    chances = dict.fromkeys(kinds, 1.0)
    candidates = find_candidates(pairs, new_words)
    if candidates.phrases:
        guesses = classify(candidates, labels, listed, vectors, config.seed)
        for phrase, chance, kind in zip(candidates.phrases, *guesses, strict=True):
            if chance >= config.least_chance and phrase not in labels:
                chances[phrase], kinds[phrase] = chance, kind

    claims = [phrase for phrase, label in labels.items() if label == "claim"]
    mentions = find_mentions(pairs["copy_words"], [tag for tag in chances if not _is_barred(tag, claims)])
    uses = mentions.group_by("tag").aggregate([("row", "distinct")])
    rows = dict(zip(uses["tag"].to_pylist(), map(sorted, uses["row_distinct"].to_pylist()), strict=True))
    rows = {
        tag: rows[tag]
        for tag in rows
        if tag in labels or len(rows[tag]) >= FEWEST_FOR_A_COMPOUND or rows.keys().isdisjoint(_parts(tag))
    }
    spread = dict(zip(candidates.phrases, candidates.spread, strict=True))
    strength = {tag: _strength(chances[tag], len(rows[tag]), len(pairs), spread.get(tag, 0)) for tag in rows}
    for tag in strength.keys() & segmentation_words(new_words):
        strength[tag] *= NOVELTY
    scores = _vary(strength, kinds)
    copies = pairs["copy"].to_pylist()
    tags = [
        {
            "tag": tag,
            "kind": kinds[tag],
            "score": scores[tag],
            "copies": len(rows[tag]),
            "examples": _examples(tag, rows[tag], copies),
        }
        for tag in _ranked(scores)[: config.most_tags]
    ]
    return pa.Table.from_pylist(tags, TAGS)


def _is_barred(tag: str, claims: Sequence[str]) -> bool:
    padded = len(tag) > 3 and tag[-2:] in function_words()["padding"]  # 少女感十足 says no more than 少女感
    return padded or bool(clause_fault(tag)) or any(claim in tag for claim in claims)


def _strength(chance: float, copies: int, all_copies: int, spread: float) -> float:
    """A tag is strong if it is surely a shelf name, is used often but not everywhere, and spans product types."""
    return chance**2 * log1p(copies) * sqrt(log(1 + all_copies / copies)) * (2 + tanh(spread / 2)) / 3


def _vary(strength: Mapping[str, float], kinds: Mapping[str, str]) -> dict[str, float]:
    """Discount rewordings and the commonest kind, or the head of the list is a hundred ways to say elegant."""
    scores = {}
    for tag in strength:
        scores[tag] = float(strength[tag]) * ECHO ** sum(strength.get(part, 0) > strength[tag] for part in _parts(tag))
    above: Counter[str] = Counter()
    for tag in _ranked(scores):
        scores[tag] /= (1 + above[kinds[tag]] / 10) ** CROWDING
        above[kinds[tag]] += 1
    return scores


def _parts(tag: str) -> set[str]:
    return {tag[start:end] for start in range(len(tag)) for end in range(start + 2, len(tag) + 1)} - {tag}


def _ranked(scores: Mapping[str, float]) -> list[str]:
    return sorted(scores, key=lambda tag: (-scores[tag], tag))


def _examples(tag: str, rows: Sequence[int], copies: Sequence[str]) -> list[str]:
    sample = rows[:: 1 + len(rows) // (4 * EXAMPLES)]
    sentences = {text.strip() for row in sample for text in _SENTENCE.findall(copies[row]) if tag in normalize(text)}
    return sorted(sentences, key=lambda text: (abs(len(text) - EXAMPLE_LENGTH), text))[:EXAMPLES]
