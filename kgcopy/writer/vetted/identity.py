"""What sort of thing a product is, and whether its name is sure enough to print."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kgcopy.writer.vetted.lists import by_word, word_set
from knowledge.encoder import Encoder
from knowledge.vectors import Matrix, unit

UNKNOWN, GENERAL = "unknown", "general"  # the second is for machines and utensils of no listed domain
NEAREST_GOODS = 4
LEAST_LIKENESS = 0.6  # the cosine with one of a domain's goods
LEAST_FIT = 0.2  # the cosine of a name with its title


class Identity(NamedTuple):
    domain: str = UNKNOWN
    name: str | None = None
    purpose: str = ""  # in the notation of frames


class Identifier:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._domains = [domain for domain, _ in by_word("goods").values()]
        self._goods = unit(encoder.encode(list(by_word("goods"))))

    def identify(self, words: Sequence[str], product_type: str, linked: Sequence[str], vector: Matrix) -> Identity:
        """`linked` are the products that the title mentions. A name counts only if no rival is as prominent."""
        if any(word.endswith(part) and part not in product_type for word in words for part in word_set("parts_of")):
            return Identity()
        identity = self._likeliest(words, product_type, linked, vector)
        if identity.domain == "skin_care" and re.search("套装|套盒|件套", "".join(words)):
            return Identity(identity.domain, "护肤套装", by_word("goods")["护肤套装"][1])
        mentions = Counter(_kind_by_ending(word) for word in words if word not in word_set("hosts") and len(word) > 1)
        own = _kind_by_ending(identity.name or product_type)
        rivals = {
            kind[0] for kind, count in mentions.items() if kind and kind != own and count >= max(mentions[own], 1)
        }
        if rivals - {identity.domain}:
            return Identity()
        return Identity(identity.domain) if rivals else identity

    def _likeliest(self, words: Sequence[str], product_type: str, linked: Sequence[str], vector: Matrix) -> Identity:
        title = unit(self._encoder.encode(list(dict.fromkeys(words))).sum(0))
        nearest, likeness = self._nearest(vector)
        is_clear = likeness >= LEAST_LIKENESS and nearest.count(nearest[0]) >= NEAREST_GOODS - 1
        (own,) = unit(self._encoder.encode([product_type]))
        fits = bool(re.search("[一-鿿]", product_type[1:])) and own @ title >= LEAST_FIT
        has_sure_ending = len(product_type) > 2 and product_type[-1] in word_set("sure_endings")
        is_name = product_type in linked or product_type in by_word("goods") or has_sure_ending
        if (kind := _kind_by_ending(product_type)) and kind[0] in nearest and fits:
            return Identity(kind[0], product_type if is_name else None, kind[1])
        if fits and has_sure_ending:
            return Identity(nearest[0] if is_clear else GENERAL, product_type)
        if is_clear and fits and is_name and self._nearest(own)[0][0] == nearest[0]:
            return Identity(nearest[0], product_type)
        by_title = self._nearest(title)[0]
        for name in linked:
            if (kind := _kind_by_ending(name)) and by_title.count(kind[0]) >= NEAREST_GOODS - 1:
                return Identity(kind[0], name, kind[1])
        return Identity(nearest[0] if is_clear else UNKNOWN)

    def _nearest(self, vector: Matrix) -> tuple[list[str], float]:
        cosines = self._goods @ vector
        return [self._domains[row] for row in np.argsort(-cosines)[:NEAREST_GOODS]], float(cosines.max())


def _kind_by_ending(name: str) -> tuple[str, str] | None:
    return next(filter(None, (by_word("goods").get(name[start:]) for start in range(len(name)))), None)
