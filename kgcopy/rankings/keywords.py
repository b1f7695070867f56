"""The keywords of a product type: facts that its products' titles state, and that can stand before its name."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.guard.law import Law
from knowledge.products.names import Names
from knowledge.ragged import ranges
from recall.index.arrays import Mask, Rows
from warehouse.resources import shipped_toml

MOST_KEYWORDS = 80  # of one product type
LONGEST_KEYWORD = 4  # characters
LEAST_PHRASES, LEAST_PHRASE_SHARE = 4, 0.25  # how often a word stands right before the name: 机械 in 机械键盘


@dataclass(frozen=True)
class Keywords:
    words: list[str]  # in the order that they take in a title
    slots: list[str]  # the attribute of each
    stated: Mask  # (products, words)


@cache
def rules(name: str) -> list[str]:
    return shipped_toml(__package__, "rankings.toml")[name].split()


class TitleFacts:
    """The facts in a catalog's titles, without those in the options that follow a product's name."""

    def __init__(self, readings: pa.Table, names: Names, law: Law) -> None:
        self._readings, self._names, self._law = readings.select(["stem", "product_type"]).combine_chunks(), names, law
        lists = readings["facts"].combine_chunks()
        row, facts = pc.list_parent_indices(lists).to_numpy(), lists.flatten()
        slot = pc.index_in(facts.field("attribute"), pa.array(rules("slots"))).fill_null(-1).to_numpy()
        size = pc.utf8_length(facts.field("value")).to_numpy()
        end = facts.field("start").to_numpy() + size
        is_kept = (
            (slot >= 0) & (size > 1) & (size <= LONGEST_KEYWORD) & np.asarray(pc.equal(facts.field("field"), "title"))
        )
        is_kept &= end <= pc.utf8_length(readings["stem"]).to_numpy()[row]
        values = facts.field("value").filter(is_kept).dictionary_encode()
        self._words: list[str] = values.dictionary.to_pylist()
        self._word, self._slot, self._end = values.indices.to_numpy(), slot[is_kept], end[is_kept]
        self._edges = np.searchsorted(row[is_kept], np.arange(len(readings) + 1))

    def keywords(self, rows: Rows, name: str, kind: str, least: int) -> Keywords:
        """Return the commonest words that at least `least` of these products, all of one type, state."""
        sizes = np.diff(self._edges)[rows]
        title, cells = np.repeat(np.arange(len(rows)), sizes), ranges(self._edges[rows], sizes)
        met, first, column = np.unique(self._word[cells], return_index=True, return_inverse=True)
        texts = [self._words[word] for word in met.tolist()]
        is_own = ~_are_choices(title, column, texts)
        counts = np.bincount(column[is_own], minlength=len(met))
        phrases = np.bincount(column[self._end[cells] == self._name_starts(rows)[title]], minlength=len(met))
        is_phrase = phrases >= np.maximum(LEAST_PHRASES, LEAST_PHRASE_SHARE * counts)

        slots = rules("slots")
        found = [
            (int(self._slot[cells[first[at]]]), texts[at], at)
            for at in np.flatnonzero(counts >= least).tolist()
            if self._may_qualify(texts[at], slots[self._slot[cells[first[at]]]], name, kind, is_phrase[at])
        ]
        found = sorted(sorted(found, key=lambda it: (-counts[it[2]], it[1]))[:MOST_KEYWORDS])
        places = np.full(len(met), len(found))
        places[[at for *_, at in found]] = np.arange(len(found))
        stated = np.zeros((len(rows), len(found) + 1), bool)
        stated[title[is_own], places[column[is_own]]] = True
        return Keywords([text for _, text, _ in found], [slots[slot] for slot, *_ in found], stated[:, :-1])

    def _name_starts(self, rows: Rows) -> Rows:
        stems, types = (column.to_pylist() for column in self._readings.take(rows).columns)
        return np.array([stem.lower().find(name or "") for stem, name in zip(stems, types, strict=True)])

    def _may_qualify(self, word: str, slot: str, name: str, kind: str, is_phrase: bool) -> bool:
        if word in rules("empty") or not set(word).isdisjoint(name) or self._law.breach(word + name):
            return False
        if slot == "适用人群" and any(sense.kind == "audience" for sense in self._names.senses.get(name[:2], ())):
            return False  # 儿童玩具 says whom it is for
        senses = self._names.senses.get(word, ())
        is_particular = any(set(it.points_for(name, kind)) - set(it.points_for(None)) for it in senses)
        return is_phrase or is_particular or slot in rules("free_slots")


def _are_choices(title: Rows, column: Rows, texts: list[str]) -> Mask:
    """Mark the words that their title offers as one of several: 双门 beside 四门."""
    is_choice, heads = np.zeros(len(title), bool), np.array([text[-1] for text in texts], "U1")[column]
    for ending in rules("one_of_endings"):
        cells = np.flatnonzero(heads == ending)
        is_choice[cells] = np.bincount(title[cells])[title[cells]] > 1
    return is_choice
