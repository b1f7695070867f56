"""A product as vetted decoding sees it: what it is, and which of its own words can fill which slot."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np

from kgcopy.writer.guard.claims import Claim, Record
from kgcopy.writer.vetted.lists import applies, listed
from knowledge.encoder import Encoder
from knowledge.segmenter import Segmenter
from knowledge.text import normalize
from knowledge.vectors import Matrix, unit

UNKNOWN_DOMAIN = "unknown"
LEAST_LIKENESS = 0.45  # the cosine with a domain's typical product
LEAST_FIT_OF_NAME = 0.35  # the cosine of the product type with the rest of the title
ONE_OF = ("colour", "material", "flavour", "size", "packing", "season")  # several are a choice, or describe parts
OF_A_THING = ("colour", "material", "fabric", "pattern")

_GIFT = re.compile(r"^(?:送|赠|赠送|附赠|附送|\+)$")
_FOR_ANOTHER_BRAND = re.compile("适用|适配|通用|兼容|同款|专用")


@dataclass(frozen=True)
class Subject:
    record: Record
    product_type: str | None
    name: str | None  # the product type, if it is sure enough to print
    domain: str
    traits: int
    slots: dict[str, list[str]]


class SubjectReader:
    def __init__(self, encoder: Encoder, segmenter: Segmenter) -> None:
        self._encoder, self._segmenter = encoder, segmenter
        self._domains = {word: domain for domain, words in listed("domains").items() for word in words.split()}
        self._typical = list(self._domains)
        self._typical_vectors = unit(encoder.encode(self._typical))

    def read(self, product: Mapping[str, Any], vector: Matrix) -> Subject:
        record, product_type, words = Record.of(product), product["product_type"], product["title_words"]
        kinds = {link["mention"]: link["kind"] for link in product["links"]}
        domain = self._domain(product_type, vector)
        is_sure = kinds.get(product_type) == "product" and self._fits_title(product_type, words)
        name = product_type if is_sure and domain != UNKNOWN_DOMAIN else None
        own = [*_before_gifts(words), ",", *self._segmenter.cut(product["attributes"] or "")]
        others = {word for word, kind in kinds.items() if kind in ("product", "part") and word != product_type}
        slots = _slots(own, domain, record, name, others)
        if brand := _brand(product, domain):
            slots["brand"] = [brand]
        return Subject(record, product_type, name, domain, product["traits"], slots)

    def _domain(self, product_type: str | None, vector: Matrix) -> str:
        """The product type's ending decides, unless the whole title lies far from that domain."""
        cosines = self._typical_vectors @ vector
        nearest = [self._domains[self._typical[row]] for row in np.argsort(-cosines)[:4]]
        endings = (product_type[start:] for start in range(len(product_type))) if product_type else ()
        by_ending = next((self._domains[ending] for ending in endings if ending in self._domains), None)
        if by_ending:
            return by_ending if by_ending in nearest else UNKNOWN_DOMAIN
        return nearest[0] if cosines.max() >= LEAST_LIKENESS and nearest[0] in nearest[1:3] else UNKNOWN_DOMAIN

    def _fits_title(self, product_type: str, words: Sequence[str]) -> bool:
        vectors = self._encoder.encode([product_type, *dict.fromkeys(words)])
        return len(product_type) > 1 and unit(vectors[0]) @ unit(vectors[1:].sum(0)) >= LEAST_FIT_OF_NAME


@cache
def _fillers() -> dict[str, re.Pattern[str]]:
    rules = listed("slots").items()
    return {
        slot: re.compile("|".join([*rule.get("words", "").split(), rule.get("pattern", "$^")])) for slot, rule in rules
    }


@lru_cache(100_000)
def slots_of(word: str) -> list[str]:
    return [slot for slot, fillers in _fillers().items() if fillers.fullmatch(word)]


def _before_gifts(words: Sequence[str]) -> Sequence[str]:
    return words[: next((at for at, word in enumerate(words) if at > 1 and _GIFT.match(word)), len(words))]


def _slots(words: list[str], domain: str, record: Record, name: str | None, others: set[str]) -> dict[str, list[str]]:
    """Read the longest filler at each place. The 真皮 of 真皮表带 describes one of the `others`, and is left."""
    found, start = defaultdict(list), 0
    while start < len(words):
        ends = range(min(start + 3, len(words)), start, -1)
        end = next((end for end in ends if _fillable("".join(words[start:end]), domain)), start + 1)
        filler, following = "".join(words[start:end]), "".join(words[end : end + 1])
        for slot in _fillable(filler, domain)[:1]:
            is_elsewhere = slot in OF_A_THING and following in others
            is_stated = record.supports(Claim("material" if slot in ("material", "fabric") else "detail", filler))
            is_multiple = slot == "size" and not {"*", "x", "×"}.isdisjoint([following[:1], words[start - 1]])
            if is_stated and not (is_elsewhere or is_multiple or filler in (name or "") or filler in found[slot]):
                found[slot].append(filler)
        start = end
    return {slot: fillers for slot, fillers in found.items() if len(fillers) == 1 or (fillers and slot not in ONE_OF)}


def _fillable(word: str, domain: str) -> list[str]:
    return [slot for slot in slots_of(word) if applies(listed("slots")[slot], domain)]


def _brand(product: Mapping[str, Any], domain: str) -> str | None:
    """A brand that merely leads the title may be that of the device which an accessory fits."""
    title = normalize(product["title"])
    stated = [part.strip() for part in re.split(r"[/()]", normalize(product["brand"] or ""))]
    stated = [
        part for part in stated if re.fullmatch(r"[\w ]{2,12}", part) and not re.search("其[他它]|other|无", part)
    ]
    if stated:
        return next((part for part in stated if part in title), stated[0])
    if domain in ("cases", "gadgets", "bags", UNKNOWN_DOMAIN) or _FOR_ANOTHER_BRAND.search(title):
        return None
    leading = (link["mention"] for link in product["links"][:1] if link["kind"] == "brand")
    return next((brand for brand in leading if brand in product["title_words"][:3]), None)
