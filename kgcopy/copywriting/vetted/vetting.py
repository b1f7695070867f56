"""Cutting expert copy into clean clauses, each with what a product must have before the clause is said of it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.copywriting.vetted.lists import listed, word_set
from kgcopy.guard.checks import PAUSES, STOPS, cut_clauses, has_role, stutter
from kgcopy.guard.claims import Claims, Record
from tagging.clauses import clause_fault

PRODUCT = "{product}"
CLAUSE = re.compile(r"(?:[一-鿿、]|[avt](?=[一-鿿])){4,20}")
DETAIL_KINDS = ("part", "style", "product", "benefit", "function", "material")
LEAST_TITLES = 3  # a word in this many titles, and likelier there than in copy, is how sellers tell products apart
EVERYDAY_USES = 4  # a word in this many copies tells no one product's secret
LARGE_CORPUS = 5_000  # pairs; in so many, a pair of characters seen once is most often a slip


class Vetter:
    def __init__(self, claims: Claims, kinds: Mapping[str, str], selling: set[str], copies: pa.ChunkedArray) -> None:
        """`kinds` gives each entity's kind by name, and `selling` holds the words that belong to titles."""
        self.claims, self.kinds, self.selling = claims, kinds, selling
        lists = listed("words")
        self._detail = re.compile(f"[{''.join(lists['detail_characters'].split())}]")
        self._narrow = re.compile(lists["narrow"])
        self._unfit = re.compile("|".join(lists["unfit"].split()))
        self._weak_start, self._weak_end = (re.compile(lists[name].strip()) for name in ("weak_starts", "weak_ends"))
        self._is_detail = cache(self._tells_a_detail)
        self._ability = re.compile(lists["abilities"])
        self._slips, self._everyday = set[str](), set[str]()
        if len(copies) > LARGE_CORPUS:
            joints = Counter(joint for text in pc.binary_join(copies, "").to_pylist() for joint in set(_joints(text)))
            self._slips = {joint for joint, count in joints.items() if count == 1}
        else:  # a large corpus has enough to say without trusting any one copy
            uses = Counter(word for words in copies.to_pylist() for word in set(words))
            self._everyday = {word for word, count in uses.items() if count >= EVERYDAY_USES}

    def clauses(self, pair: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
        """Yield the pair's usable clauses. One that `follows` came straight after the one yielded before it."""
        record, follows = Record.of(pair), False
        for clause in cut_clauses(pair["copy_words"]):
            words = [word for word in clause if word not in PAUSES]
            text, stops = "".join(words), clause[-1] in STOPS
            usable = self._is_usable(text) and "?" not in clause
            if usable:
                row = self._bind(words, pair["product_type"], record)
                leans = has_role(words, "leans back") or self._weak_start.match(text)
                hangs = has_role(words, "leads on") or self._weak_end.search(text)
                yield row | {"follows": follows, "starts": not leans, "ends": not hangs}
            follows = usable and not stops

    def _is_usable(self, text: str) -> bool:
        if not CLAUSE.fullmatch(text) or self._unfit.search(text):
            return False
        return self._slips.isdisjoint(_joints(text)) and not (stutter(text) or clause_fault(text))

    def _bind(self, words: list[str], product_type: str | None, record: Record) -> dict[str, Any]:
        """Sort the words into those that a record must have, and `loose` ones that close products can vouch for."""
        words = [PRODUCT if word == product_type else word for word in words]
        own = [word for word in words if word != PRODUCT and word not in word_set("plain")]
        anchors = [word for word in own if len(word) > 1 and word in record.text]
        details = [word for word in own if word in anchors or self._is_detail(word)]
        needs = [f"{kind}:{text}" for kind, text in self.claims.find([word for word in words if word != PRODUCT])]
        loose = [word for word in own if word not in details]
        is_everyday = bool(self._everyday) and self._everyday.issuperset(loose)
        return {
            "words": words,
            "needs": list(dict.fromkeys([*needs, *(f"detail:{word}" for word in details)])),
            "loose": loose,
            "everyday": is_everyday and not self._ability.search("".join(words)),
        }

    def _tells_a_detail(self, word: str) -> bool:
        if word in word_set("not_details"):
            return False
        if self.kinds.get(word) in ("scene", "audience"):
            return bool(self._narrow.search(word) or self._detail.search(word))
        return self.kinds.get(word) in DETAIL_KINDS or word in self.selling or bool(self._detail.search(word))


def _joints(text: str) -> Iterator[str]:
    return map(str.__add__, text, text[1:])
