"""Claims that only a product's own record can license: materials, ingredients, brands, numbers and functions."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple, Self

import pyarrow as pa
import pyarrow.compute as pc
from ahocorasick_rs import AhoCorasick

from knowledge.text.normalizing import normalize
from warehouse.resources import shipped_toml

RECORD_FIELDS = ("title", "brand", "attributes", "details")
DENIAL_REACH = 16  # characters
KIND_OF_ENTITY = {"material": "material", "function": "function", "benefit": "function", "brand": "brand"}


class Claim(NamedTuple):
    kind: str  # material, function, brand, name, number or detail; or word, which claims nothing
    text: str


@cache
def _lists() -> dict[str, Any]:
    return shipped_toml(__package__, "claims.toml")


@cache
def _patterns(table: str) -> dict[str, re.Pattern[str]]:
    return {name: re.compile("|".join(lines.split())) for name, lines in _lists()[table].items()}


class Record:
    """What the seller states about one product. Linked knowledge is no part of it."""

    def __init__(self, *fields: str | None, traits: int = 0) -> None:
        self.traits = traits
        self.text = "\n".join(_as_prose(normalize(field)) for field in fields if field)

    @classmethod
    def of(cls, product: Mapping[str, Any]) -> Self:
        return cls(*map(product.get, RECORD_FIELDS), traits=product.get("traits", 0))

    def supports(self, claim: Claim) -> bool:
        start, is_affirmed = self.text.find(claim.text), False
        while start >= 0:
            if _patterns("denials")["verdict"].match(self.text, start + len(claim.text)):
                return False
            is_affirmed = is_affirmed or self._affirms(claim, start)
            start = self.text.find(claim.text, start + 1)
        return is_affirmed

    def _affirms(self, claim: Claim, start: int) -> bool:
        end, denials = start + len(claim.text), _patterns("denials")
        before, after = self.text[max(start - DENIAL_REACH, 0) : start], self.text[end : end + DENIAL_REACH]
        if claim.kind == "number" and re.search(r"[\d二三四五六七八九十百]\.?$", before):
            return False  # 150ml says nothing of 50ml
        if claim.text[-1].isdigit() and re.match(r"\.?\d", after):
            return False
        if claim.kind == "material" and (
            denials["before_material"].search(before) or denials["after_material"].match(after)
        ):
            return False
        if claim.kind != "word" and denials["before_claim"].search(before):
            return False
        return not (denials["before"].search(before) or denials["after"].match(after))


def _as_prose(field: str) -> str:
    """Return attributes that came as JSON in the usual form, 防水:否;颜色:黑."""
    if not field.startswith(('{"', "{'", "[{")):
        return field
    pairs = re.sub(r"[\"']?, ?[\"'](?:\w*value\w*|(?:属性|参数)?值)[\"'] ?:", ":", field)
    return re.sub(r"[\"'{}\[\]]", "", re.sub(r", ?(?=[{\"'][^,]*:)", ";", pairs))


class Claims:
    """Finds the claims in a text. `terms` gives the kind of each word that is one."""

    def __init__(self, terms: Mapping[str, str]) -> None:
        harmless = set(_lists()["no_claims"].split())
        self.terms = {term: kind for term, kind in terms.items() if len(term) > 1 and term not in harmless}
        # 透气 is claimed in 透气性 too, but 美的 is no brand in 甜美的.
        self._anywhere = AhoCorasick([term for term, kind in self.terms.items() if kind != "brand"])
        self._material = re.compile(f"[{_lists()['material_characters']}]")
        self._not_materials = harmless.union(_lists()["not_materials"].split())
        self._of_word, self._of_words = lru_cache(200_000)(self._read_word), lru_cache(20_000)(self._read_words)

    @classmethod
    def known_to(cls, entities: pa.Table, brands: Iterable[str] = ()) -> Self:
        """Knowledge tells which words make claims, though never that one is true."""
        rows = entities.filter(pc.is_in(entities["kind"], pa.array(KIND_OF_ENTITY))).select(["name", "kind"])
        named = sorted((normalize(row["name"]), KIND_OF_ENTITY[row["kind"]]) for row in rows.to_pylist())
        return cls(dict.fromkeys(map(normalize, brands), "brand") | dict(named))

    def find(self, words: Sequence[str]) -> list[Claim]:
        """Return the claims that normalised `words` make."""
        return list(self._of_words(tuple(words)))

    def _read_words(self, words: Sequence[str]) -> tuple[Claim, ...]:
        text = "".join(f"{word} " if word.isascii() and not word[-1].isdigit() else word for word in words)
        terms = self._anywhere.find_matches_as_strings(text, overlapping=True)
        found = [Claim(self.terms[term], term) for term in terms]
        found += filter(None, map(self._of_word, words))
        for kind, pattern in _patterns("patterns").items():
            found += (Claim(kind, match) for match in pattern.findall(text))
        return tuple(dict.fromkeys(found))

    def unsupported(self, words: Sequence[str], record: Record) -> Claim | None:
        if not (claims := self.find(words)):
            return None
        stated = [claim.text for claim in claims if record.supports(claim)]
        # A record that has 不含酒精 denies 酒精, yet copy may repeat the whole.
        text = "".join(words)
        lacking = (claim for claim in claims if claim.text not in stated)
        return next((claim for claim in lacking if not _only_within(claim.text, stated, text)), None)

    def _read_word(self, word: str) -> Claim | None:
        if self.terms.get(word) == "brand":
            return Claim("brand", word)
        return Claim("material", word) if word not in self._not_materials and self._material.search(word) else None


def _only_within(part: str, wholes: Sequence[str], text: str) -> bool:
    return any(part in whole and part not in text.replace(whole, " ") for whole in wholes)
