"""Reading a product's record once: what it sells, whose it is, its facts and its denials."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import cache
from typing import TypeVar

import numpy as np

from knowledge.entity import Entity
from knowledge.products.brands import leading_brands, stated_brand
from knowledge.products.facts import read_facts
from knowledge.products.identity import NOTHING_SOLD, Identity, identify, is_question, overruled
from knowledge.products.model import Evidence, shipped_model
from knowledge.products.names import Names
from knowledge.products.options import without_options
from knowledge.products.passages import Passages
from knowledge.products.record import LONGEST_TEXT, LONGEST_TITLE, Reading, Record
from knowledge.products.shop import UsualTypes, group_keys
from knowledge.text.normalizing import normalize
from knowledge.vectors.word_vectors import unit

UNSURE = 0.6  # below this confidence, the rest of the shop has a say
BY_THE_SHOP = 0.79  # the most confidence that it gives: too little for copy to print the type
RECORDS_AT_ONCE = 2_000  # their features fit the CPU's cache

T = TypeVar("T")


class ProductReader:
    """A reading depends on its record and on what the reader knows, and never on the rest of a batch."""

    def __init__(self, entities: Iterable[Entity] = ()) -> None:
        """`entities` are a shop's own, which add to the glossary and take the place of its words."""
        self.names, self._model = Names(entities), shipped_model()
        self._identities: dict[str, Identity] = {}  # of types that no title was read for
        self.usual: UsualTypes = {}
        self.corrections: Mapping[str, str] = {}

    def in_shop(self, usual: UsualTypes, corrections: Mapping[str, str] | None = None) -> "ProductReader":
        """Return a reader that knows what a shop usually sells, and takes an operator's word for some titles."""
        reader = copy(self)
        reader.usual, reader.corrections = usual, corrections or {}
        return reader

    def read(self, records: Sequence[Record], fields: Sequence[str] = ("attributes", "details")) -> list[Reading]:
        """`fields` are those beside the title that give facts. All of them bear on what is sold."""
        return [reading for batch in _batches(records) for reading in self._read(batch, fields)]

    def types(self, titles: Sequence[str]) -> list[str | None]:
        """Return only what each title sells."""
        batches = (self._evidence([Record(title) for title in batch]) for batch in _batches(titles))
        return [identity.product_type for evidence in batches for identity in identify(evidence, self._model)]

    def vectors(self, titles: Sequence[str]) -> np.ndarray:
        """Return unit vectors that lie close for titles which sell alike goods, on one scale for every shop."""
        batches = (
            Passages([normalize(title[:LONGEST_TITLE]) for title in some], self.names) for some in _batches(titles)
        )
        return unit(np.concatenate([self._model.vectors[:0], *(self._model.bags(batch).vectors for batch in batches)]))

    def _evidence(self, records: Sequence[Record]) -> Evidence:
        titles = [normalize(record.title[:LONGEST_TITLE]) for record in records]
        paths = {each: normalize((each or "")[:LONGEST_TITLE]) for each in {record.category for record in records}}
        return Evidence(titles, [paths[record.category] for record in records], self.names, self._model)

    def _read(self, records: Sequence[Record], fields: Sequence[str]) -> Iterator[Reading]:
        evidence = self._evidence(records)
        identities = identify(evidence, self._model)
        brands = leading_brands(evidence, self._model, [each.product_type or "" for each in identities])

        passages = [[title] for title in evidence.titles.split("title")]
        for field in fields:
            if texts := {row: prose(text) for row, record in enumerate(records) if (text := getattr(record, field))}:
                split = Passages(list(texts.values()), self.names).split(field)
                for row, passage in zip(texts, split, strict=True):
                    passages[row].append(passage)

        for record, parts, identity, brand in zip(records, passages, identities, brands, strict=True):
            if record.brand or record.attributes:
                attributes = prose(record.attributes) if record.attributes else ""
                brand = stated_brand(record.brand, attributes, parts[0].text) or brand
            if record.title in self.corrections:
                identity = self._identity_of(self.corrections[record.title])
            elif is_question(record, parts[0].text, identity):
                identity = NOTHING_SOLD
            elif identity.confidence < UNSURE and self.usual:
                identity = self._by_the_shop(identity, parts[0].text, group_keys(brand, record.category))
            identity = overruled(identity, record)
            facts, denied = read_facts(parts, identity.product_type or "", identity.broader_kind)
            yield Reading(without_options(record.title, identity.product_type), *identity, brand, facts, denied)

    def _by_the_shop(self, identity: Identity, title: str, keys: list[str]) -> Identity:
        """Known goods in the title stand, however unsure. Anything else gives way to the group's usual type."""
        name, share = next(filter(None, map(self.usual.get, keys)), (None, 0))
        word = identity.product_type
        if not name or (word and word in title and identity.entity):
            return identity
        return self._identity_of(name)._replace(confidence=round(BY_THE_SHOP * share, 3))

    def _identity_of(self, product_type: str) -> Identity:
        if product_type not in self._identities:
            (alone,) = identify(self._evidence([Record(product_type)]), self._model)
            word, canonical = normalize(product_type), self.names.canonical(product_type)
            self._identities[product_type] = alone._replace(product_type=word, canonical=canonical, confidence=1.0)
        return self._identities[product_type]


def read_product(record: Record | str) -> Reading:
    """Read one record, or one title, with the glossary alone."""
    return glossary_reader().read([Record(record) if isinstance(record, str) else record])[0]


@cache
def glossary_reader() -> ProductReader:
    return ProductReader()


def _batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[first : first + RECORDS_AT_ONCE] for first in range(0, len(items), RECORDS_AT_ONCE))


def prose(text: str) -> str:
    """Lines become clauses, and attributes in JSON lose their quotes."""
    text = text[:LONGEST_TEXT]
    if text.startswith(("{", "[{")):
        text = re.sub(r"""["']?, ?["'](?:\w*value\w*|(?:属性|参数)?值)["'] ?:""", ":", text)
        text = re.sub(r"""["'](?:\w*name|key|(?:属性|参数)?名称?)["'] ?:(?=[^:,]*:)""", "", text)
        text = re.sub(r"""["'{}\[\]]""", "", re.sub(r""", ?(?=[{"'][^,]*:)""", ";", text))
    return normalize(re.sub(r"(?<![:：\s])\s*\n(?=.)", ";", text))
