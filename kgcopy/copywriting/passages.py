"""What experts say that a fact means for one kind of goods: 圆领, on clothes, 修饰颈部线条.

A passage is kept only if it rests on that fact alone, and several products' copy has used its words for the fact.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from kgcopy.guard.guard import Guard
from kgcopy.phrasing import forms
from knowledge.entity import Entity
from knowledge.products.names import Names
from knowledge.products.record import Record
from knowledge.text.normalizing import any_of
from warehouse.resources import shipped_toml
from warehouse.store.stages import load_table

PASSAGES = pa.schema([(name, pa.string()) for name in ("word", "broader_kind", "passage")])
FEATURES = ("material", "function", "style", "part")
LENGTHS = range(8, 25)
MOST_KEPT = 4  # for one fact on one kind of goods
LEAST_TITLES = 3  # whose copy has used a word for the fact
PARTICULAR = 3  # a word this many times likelier after the fact than after others is about the fact
LEAST_PARTICULAR = 0.3  # the share of a passage's characters in such words

Topic = tuple[str, str]  # a fact's word and a broader kind


class Pair(NamedTuple):
    title: str
    broader_kind: str
    copy: str  # normalised


class Passages:
    def __init__(self, folder: Path) -> None:
        self._passages: dict[Topic, list[str]] = defaultdict(list)
        for word, kind, passage in zip(*load_table(folder, "passages").to_pydict().values(), strict=True):
            self._passages[word, kind].append(passage)

    def of(self, word: str, broader_kind: str | None) -> list[str]:
        return self._passages.get((word.lower(), broader_kind or ""), [])


def find_passages(pairs: Sequence[Pair], guard: Guard) -> pa.Table:
    """`guard` is strict, and judges each passage against a record that states only its fact."""
    names, titles = guard.reader.names, defaultdict[Topic, dict[str, set[str]]](lambda: defaultdict(set))
    cut, texts = cache(names.segmenter.cut), defaultdict[Topic, set[str]](set)
    for pair in pairs:
        for word, passage in _explanations(pair.copy, names):
            texts[word, pair.broader_kind].add(passage)
            for each in cut(passage):
                titles[word, pair.broader_kind][each].add(pair.title)
    uses = {topic: Counter({word: len(used) for word, used in words.items()}) for topic, words in titles.items()}
    everywhere = Counter[str]()
    for own in uses.values():
        everywhere.update(own)
    rows = []
    for topic in sorted(texts):
        own, share = uses[topic], uses[topic].total() / everywhere.total()
        lifts = {word: count / everywhere[word] / share for word, count in own.items() if count >= LEAST_TITLES}
        merits = {text: _merit(cut(text), lifts, own) for text in sorted(texts[topic]) if _stands_alone(text, names)}
        best = sorted((text for text in merits if merits[text]), key=lambda text: -merits[text])
        evidence = guard.evidence([Record("".join(topic))])[0] if best else None
        sound = (text for text in best if evidence and not guard.check(text, evidence))
        rows += [(*topic, text.replace(",", "，")) for text in _unlike(sound)]
    return pa.Table.from_pylist([dict(zip(PASSAGES.names, row, strict=True)) for row in rows], PASSAGES)


def _explanations(copy: str, names: Names) -> Iterator[tuple[str, str]]:
    """Yield each feature that opens a clause, with the clause or two that follow it in its sentence."""
    for sentence in re.split(r"[。!?;~.]", copy):
        done = 0
        found = sorted(names.finder.find_matches_as_indexes(sentence, overlapping=True), key=lambda it: (it[1], -it[2]))
        for name, start, end in found:
            if start < done:
                continue
            done, word = end, names.keys[name]
            opens = _pattern("before").fullmatch(sentence, sentence.rfind(",", 0, start) + 1, start)
            if opens and _is_feature(names.senses[word][0]):
                after = _pattern("after").match(sentence, end)
                clauses = sentence[after.end() :].split(",") if after else []
                runs = (",".join(clauses[:count]) for count in range(1, min(len(clauses), 2) + 1))
                yield from ((word, text) for text in runs if len(text) in LENGTHS)


def _is_feature(entity: Entity) -> bool:
    """Words that knowledge has nothing to say of, such as 舒适 and 面料, open clauses about anything."""
    return (
        entity.kind in FEATURES
        and bool(entity.points)
        and entity.name not in forms.words("vague")
        and entity.parent != "风格"
    )


def _stands_alone(text: str, names: Names) -> bool:
    """Whether the passage is whole, and tells of no other feature, goods or buyer."""
    if not re.fullmatch(r"[一-鿿]{4,}(?:,[一-鿿]{4,})?", text) or _pattern("unfit").search(text):
        return False
    named = (names.keys[name] for name, _, _ in names.finder.find_matches_as_indexes(text, overlapping=True))
    harmless = shipped_toml(__package__, "passages.toml")["harmless"].split()
    senses = (names.senses[word][0] for word in named if len(word) > 1 and word not in harmless)
    return all(sense.kind == "benefit" or (sense.kind in FEATURES and not sense.points) for sense in senses)


def _merit(words: Sequence[str], lifts: dict[str, float], uses: Counter[str]) -> float:
    """Return 0 for a passage with a word that few experts use for the fact, or with little that is about it."""
    telling = [word for word in words if len(word) > 1]
    particular = sum(len(word) for word in telling if lifts.get(word, 0) >= PARTICULAR) / sum(map(len, words))
    if particular < LEAST_PARTICULAR or len(set(telling)) < len(telling) or not all(word in lifts for word in telling):
        return 0
    return particular + 0.1 * math.log(min(uses[word] for word in telling)) + 0.25 * ("," in words)


def _unlike(texts: Iterable[str]) -> list[str]:
    kept: list[str] = []
    for text in texts:
        if all(len(set(text) & set(other)) < 0.6 * min(len(text), len(other)) for other in kept):
            kept.append(text)
        if len(kept) == MOST_KEPT:
            break
    return kept


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(any_of(shipped_toml(__package__, "passages.toml")[name]))
