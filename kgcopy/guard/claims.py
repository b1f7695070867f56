"""Finding the words of a copy that only its product's record can make true."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, MatchKind

from kgcopy.guard.quantities import find_quantities
from kgcopy.guard.wording import follows, listed, pattern, phrases, precedes, words
from knowledge.entity import VAGUE, Entity
from knowledge.products.names import Names
from knowledge.products.wording import broader_kinds

TEXTS_KEPT = 5_000  # a catalog's copy says the same clauses again and again
LEAST_CHINESE = 0.15  # the share of a text's characters; with less, it is in another language

FUNCTIONS = ("feature", "function", "ability")  # from features.toml; any other; one that counts only for devices
SUBSTANCES = ("material", "ingredient", "food")

_LATIN_NAME = re.compile(r"(?<![a-z\d.°·])(?:[a-z]{2,}|[a-z]\d|\d+[a-z](?=认证))[a-z\d]*(?:[-.][a-z\d]+)*")
_INGREDIENTS = ("成分", "口味", "香型")


class Claim(NamedTuple):
    start: int
    end: int
    kind: str  # one of FUNCTIONS or SUBSTANCES, a list of patterns in claims.toml, or a Latin `name`
    word: str  # what the record must have; of a feature, its name in features.toml


class Claims:
    """Knowledge tells which words make claims, though never that one is true."""

    def __init__(self, names: Names, strict: bool = False) -> None:
        self._names, self._is_strict = names, strict
        self._edible = frozenset(broader_kinds("edible"))
        harmless = words("claims.no_claims") | (frozenset() if strict else words("claims.loose"))
        kinds = {word: self._kind(word, senses) for word, senses in names.senses.items() if len(word) > 1}
        terms = {word: kind for word, kind in kinds.items() if kind} | dict.fromkeys(words("claims.places"), "origin")
        self._terms = list((terms | dict.fromkeys(harmless, "")).items())
        self._finder = AhoCorasick([word for word, _ in self._terms], matchkind=MatchKind.LeftmostLongest)
        self.find = lru_cache(TEXTS_KEPT)(self._find)

    def within(self, word: str) -> set[str]:
        """Return the parts of one word that claim something, its numbers among them."""
        numbers = (found for found in find_quantities(word) if found.number != 1 or not found.is_spelt_out)
        return {word[it.start : it.end] for it in self.find(word)} | {word[it.start : it.end] for it in numbers}

    def _kind(self, word: str, senses: Sequence[Entity]) -> str | None:
        by_kind = {sense.kind: sense for sense in reversed(senses)}
        if material := by_kind.get("material"):
            return "ingredient" if material.parent in _INGREDIENTS else "material"
        if "product" in by_kind and by_kind["product"].parent in self._edible:
            return "food"
        if "brand" in by_kind:
            return "brand"
        if self._is_strict:
            return "function" if "function" in by_kind or "benefit" in by_kind else None
        term = by_kind.get("function") or by_kind.get("part")
        if not (term and term.points):
            return None
        # The shorter a term, the likelier that it is an everyday word.
        return "function" if len(word) > 3 or not term.builtin else "ability" if len(word) == 3 else None

    def _find(self, text: str) -> tuple[Claim, ...]:
        """Return the claims of a normalised text, the most telling first."""
        edges = {0, *accumulate(self._names.segmenter.word_lengths(text))}
        features = [Claim(start, end, "feature", name) for name, start, end in phrases("features.said").find(text)]
        claims = [*self._by_pattern("patterns", text), *self._by_name(text, edges), *self._latin_names(text)]
        claims += self._places(text)
        if self._is_strict:
            claims += [*self._by_pattern("strict_patterns", text), *self._by_character(text, sorted(edges))]
        elif features:  # a feature knows its other wordings, and a bare word does not
            claims = [it for it in claims if not (_is_bare_word(it) and _overlaps(it, features))]
        claims = [it for it in [*features, *claims] if it.start in edges or it.end in edges or it.kind == "material"]
        return tuple(claims)

    def _by_pattern(self, table: str, text: str) -> Iterator[Claim]:
        for kind, found in phrases(f"claims.{table}").matches(text):
            word = found["it"] if found.lastgroup else found[0]
            start = min(found.start(), found.start(found.lastgroup or 0))
            if not (found.lastgroup and follows("claims.around.not_objects", word, 0)):
                yield Claim(start, found.end(), kind, word)

    def _by_name(self, text: str, edges: set[int]) -> Iterator[Claim]:
        for term, start, end in self._finder.find_matches_as_indexes(text):
            word, kind = self._terms[term]
            is_whole = start in edges and end in edges
            if kind == "brand":
                if is_whole and (not self._is_everyday(word) or self._is_used_as_brand(text, start, end)):
                    yield Claim(start, end, kind, word)
            elif kind == "origin":
                is_made = follows("claims.around.made_there_after", text, end)
                is_scene = not is_made and precedes("claims.around.travel_before", text, start)
                if start in edges and not (is_scene or follows("claims.around.travel_after", text, end)):
                    yield Claim(start, end, kind, word)
            elif kind and (is_whole or (not word.isascii() and (start in edges or len(word) > 2))):
                yield Claim(start, end, kind, word)

    def _is_everyday(self, brand: str) -> bool:
        senses = self._names.senses[brand]
        is_word = self._names.segmenter.is_everyday(brand) and not any(sense.builtin for sense in senses)
        return (
            is_word or brand in words("claims.everyday_brands") or any(it.sense or it.kind != "brand" for it in senses)
        )

    def _is_used_as_brand(self, text: str, start: int, end: int) -> bool:
        """小米手机 and 苹果官方 name brands, as 小米粥 and 很美的裙子 do not."""
        goods = precedes("claims.around.brand_before", text, start) and self.goods_at(text, end)
        is_branded = goods and len(goods) > 1 and all(it.parent not in self._edible for it in self._names.senses[goods])
        return bool(is_branded) or follows("claims.around.brand_after", text, end)

    def _latin_names(self, text: str) -> Iterator[Claim]:
        if self._is_strict or len(text) - len(text.encode("ascii", "ignore")) >= LEAST_CHINESE * len(text):
            for name in _LATIN_NAME.finditer(text):
                if self._is_strict or name[0] not in words("claims.everyday_latin"):
                    yield Claim(*name.span(), "name", name[0])

    def _places(self, text: str) -> Iterator[Claim]:
        """Any place that jieba knows is an origin after a word such as 产自."""
        if pattern("claims.around.from_before").search(text):
            for start, end in self._names.segmenter.place_names(text):
                if precedes("claims.around.from_before", text, start):
                    yield Claim(start, end, "origin", text[start:end].rstrip("省市县") or text[start:end])

    def _by_character(self, text: str, edges: list[int]) -> Iterator[Claim]:
        characters = set(listed("claims.material_characters"))
        for start, end in pairwise(edges):
            word = text[start:end]
            is_harmless = word in words("claims.not_materials") or word in words("claims.no_claims")
            if not (is_harmless or characters.isdisjoint(word)):
                yield Claim(start, end, "material", word)

    def goods_at(self, text: str, start: int, least_end: int = 0) -> str | None:
        """Return the longest name of goods that starts here."""
        names = (text[start:end] for end in range(min(start + 6, len(text)), max(start, least_end), -1))
        return next((it for it in names if any(s.kind == "product" for s in self._names.senses.get(it, ()))), None)

    def is_function(self, text: str, start: int) -> bool:
        """Tell whether a function or a part that is worth advertising is named here."""
        senses = (sense for size in (2, 3, 4) for sense in self._names.senses.get(text[start : start + size], ()))
        return any(sense.kind in ("function", "part") and sense.points for sense in senses)

    def is_thing(self, word: str) -> bool:
        return any(
            sense.kind in ("product", "part", "material", "function") for sense in self._names.senses.get(word, ())
        )

    def is_unlike(self, goods: str, broader_kind: str) -> bool:
        return all(sense.parent not in (broader_kind, VAGUE) for sense in self._names.senses[goods])


def _is_bare_word(claim: Claim) -> bool:
    """A name with a figure is a grade, which says more than its feature does: spf50, ipx7."""
    return claim.kind in ("function", "ability") or (claim.kind == "name" and claim.word.isalpha())


def _overlaps(claim: Claim, others: Sequence[Claim]) -> bool:
    return any(other.start < claim.end and claim.start < other.end for other in others)
