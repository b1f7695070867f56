"""Reading a product's record once: what it sells, whose it is, its facts and its denials."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TypeVar

import numpy as np

from knowledge.entity import Entity
from knowledge.products.brands import leading_brands, stated_brand
from knowledge.products.facts import Passage, Sold, read_facts
from knowledge.products.identity import identify, overruled
from knowledge.products.model import Evidence, shipped_model
from knowledge.products.names import Names
from knowledge.products.options import without_options
from knowledge.products.passages import Passages
from knowledge.products.record import Reading, Record
from knowledge.text.normalizing import normalize

RECORDS_AT_ONCE = 500  # their features fit the CPU's cache
LONGEST_TITLE, LONGEST_TEXT = 250, 20_000  # characters that are read

T = TypeVar("T")


class ProductReader:
    """A reading depends on its record and on the reader's knowledge, and never on the rest of a batch."""

    def __init__(self, entities: Iterable[Entity] = ()) -> None:
        """`entities` are a shop's own, which add to the glossary and take the place of its words."""
        self.names, self._model = Names(entities), shipped_model()

    def read(self, records: Sequence[Record], fields: Sequence[str] = ("attributes", "details")) -> list[Reading]:
        """`fields` are those beside the title that give facts. All of them bear on what is sold."""
        return [reading for batch in _batches(records) for reading in self._read(batch, fields)]

    def types(self, titles: Sequence[str]) -> list[str | None]:
        """Return only what each title sells."""
        batches = (self._evidence([Record(title) for title in batch]) for batch in _batches(titles))
        return [identity.product_type for evidence in batches for identity in identify(evidence, self._model)]

    def _evidence(self, records: Sequence[Record]) -> Evidence:
        titles = [normalize(record.title[:LONGEST_TITLE]) for record in records]
        paths = {each: normalize((each or "")[:LONGEST_TITLE]) for each in {record.category for record in records}}
        return Evidence(titles, [paths[record.category] for record in records], self.names, self._model)

    def _read(self, records: Sequence[Record], fields: Sequence[str]) -> Iterator[Reading]:
        evidence = self._evidence(records)
        identities = identify(evidence, self._model)
        brands = leading_brands(evidence, self._model, [each.product_type or "" for each in identities])

        passages = [[title] for title in self._split("title", evidence.titles)]
        for field in fields:
            if texts := {row: prose(text) for row, record in enumerate(records) if (text := getattr(record, field))}:
                parts = self._split(field, Passages(list(texts.values()), self.names))
                for row, passage in zip(texts, parts, strict=True):
                    passages[row].append(passage)

        for record, parts, identity, brand in zip(records, passages, identities, brands, strict=True):
            identity = overruled(identity, record)
            facts, denied = read_facts(parts, Sold(identity.product_type or "", identity.broader_kind))
            if record.brand or record.attributes:
                brand = stated_brand(record.brand, prose(record.attributes or ""), parts[0].text) or brand
            yield Reading(without_options(record.title, identity.product_type), *identity, brand, facts, denied)

    def _split(self, field: str, passages: Passages) -> Iterator[Passage]:
        start, end = passages.start[passages.mentions], passages.end[passages.mentions]
        offset = passages.firsts[passages.row_at[start]]
        senses = map(self.names.sense_lists.__getitem__, passages.name[passages.mentions].tolist())
        mentions = list(zip((start - offset).tolist(), (end - offset).tolist(), senses, strict=True))
        firsts, edges = passages.firsts.tolist(), np.searchsorted(start, passages.firsts).tolist()
        is_edge = passages.is_edge.tobytes()
        for row, text in enumerate(passages.texts):
            yield Passage(field, text, mentions[edges[row] : edges[row + 1]], is_edge[firsts[row] : firsts[row + 1]])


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
    if text.startswith("{"):
        text = re.sub(r"""["'{}\[\]]""", "", re.sub(r"""(?<=["'\d\]]),\s*(?=["'][^"']*["']:)""", ";", text))
    return normalize(re.sub(r"(?<![:：\s])\s*\n(?=.)", ";", text))
