"""What sort of thing a product is, and whether its name is sure enough to print."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kgcopy.copywriting.vetted.lists import by_word, word_set
from knowledge.vectors.encoder import Encoder
from knowledge.vectors.word_vectors import Matrix, unit

UNKNOWN, GENERAL = "unknown", "general"  # the second is for durable goods of no listed domain
ALIKE = ("clothing", "skin_care", "make_up", "snacks", "toys")  # what is said of these fits without a name
BARRED = ("books", "services", "regulated")
CONSUMED = {"snacks", "groceries", "drinks", "wines", "skin_care", *BARRED}
NEAREST_GOODS = 4
LEAST_LIKENESS = 0.6  # the cosine with one of a domain's goods
LEAST_FIT = 0.2  # the cosine of a name with its title

_HOLDER = re.compile("包(?![邮装臀边])|[袋架盒](?![装子])")  # 镜头包 is no 镜头
_LEFT_OUT = ("不含", "不包含", "不包括")  # a 杯套 that says 不含保温杯 is no 保温杯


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
        """`linked` are the products that the title mentions. A name counts only if no rival is more prominent."""
        title = unit(self._encoder.encode(list(dict.fromkeys(words))).sum(0))
        identity = self._likeliest(product_type, linked, vector, title)
        name = identity.name or product_type
        parts = tuple(part for part in word_set("parts_of") if part not in name)
        is_part = any(word.endswith(parts) for word in words)
        if is_part and identity.domain not in ("gadgets", "toys", "make_up"):
            return Identity()
        around = "".join(words).split(name) if name else []
        if any(map(_HOLDER.match, around[1:])) or any(text.endswith(_LEFT_OUT) for text in around[:-1]):
            return Identity()
        rivals = self._rival_domains(words, name, title)
        if rivals - {identity.domain}:
            return Identity()
        if identity.name and (not rivals or identity.domain in ("cases", "gadgets")):  # there the rivals are synonyms
            return identity
        return Identity(identity.domain) if identity.domain in (*ALIKE, *BARRED) else Identity()

    def _rival_domains(self, words: Sequence[str], name: str, title: Matrix) -> set[str]:
        """Find other goods that the title names as often, and lies nearer to."""
        hosts = () if name in word_set("hosts") else word_set("hosts")
        goods = [word for word in words if len(word) > 1 and word not in hosts and kind_by_ending(word)]
        if name == "手机" and set(goods) - {name}:  # far more is sold for phones than are phones
            return {UNKNOWN}
        kinds, own = [kind_by_ending(word) for word in goods], kind_by_ending(name)
        own_fit, *fits = unit(self._encoder.encode([name, *goods])) @ title
        return {
            kind[0]
            for kind, fit in zip(kinds, fits, strict=True)
            if kind and kind != own and kinds.count(kind) >= kinds.count(own) and fit > own_fit
        }

    def _likeliest(self, product_type: str, linked: Sequence[str], vector: Matrix, title: Matrix) -> Identity:
        nearest, likeness = self._nearest(vector)
        is_clear = likeness >= LEAST_LIKENESS and nearest.count(nearest[0]) >= NEAREST_GOODS - 1
        (own,) = unit(self._encoder.encode([product_type]))
        fits = bool(re.search("[一-鿿]", product_type[1:])) and own @ title >= LEAST_FIT
        has_sure_ending = len(product_type) > 2 and product_type[-1] in word_set("sure_endings")
        is_name = product_type in linked or product_type in by_word("goods") or has_sure_ending
        if (
            (kind := kind_by_ending(product_type))
            and kind[0] in nearest
            and kind[0] in self._nearest(title, 3 * NEAREST_GOODS)[0]
            and fits
        ):
            return Identity(kind[0], product_type if is_name else None, kind[1])
        if fits and has_sure_ending:
            return Identity(nearest[0] if is_clear else GENERAL, product_type)
        if is_clear and fits and is_name and self._nearest(own)[0][0] == nearest[0]:
            return Identity(nearest[0], product_type)
        by_title = self._nearest(title)[0] if linked else []
        for name in linked:
            if (kind := kind_by_ending(name)) and by_title.count(kind[0]) >= NEAREST_GOODS - 1:
                return Identity(kind[0], name, kind[1])
        if fits and is_name and not is_clear and CONSUMED.isdisjoint(nearest):
            return Identity(GENERAL, product_type)
        return Identity(nearest[0] if is_clear else UNKNOWN)

    def _nearest(self, vector: Matrix, count: int = NEAREST_GOODS) -> tuple[list[str], float]:
        cosines = self._goods @ vector
        return [self._domains[row] for row in np.argsort(-cosines)[:count]], float(cosines.max())


@lru_cache(50_000)
def kind_by_ending(name: str) -> tuple[str, str] | None:
    return next(filter(None, (by_word("goods").get(name[start:]) for start in range(len(name)))), None)
