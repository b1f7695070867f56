"""Reading a product's record once: what it sells, whose it is, its facts and its denials."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np

from knowledge.entity import Entity
from knowledge.products.brands import leading_brands, stated_brand
from knowledge.products.facts import Passage, Sold, read_facts
from knowledge.products.identity import Identity, identify, overruled
from knowledge.products.model import Evidence, shipped_model
from knowledge.products.names import Names
from knowledge.products.passages import Passages, pattern
from knowledge.products.record import Reading, Record
from knowledge.text.normalizing import normalize

RECORDS_AT_ONCE = 2000
LONGEST_TITLE, LONGEST_TEXT = 250, 20_000  # characters that are read
NAME_LENGTH = 22  # Chinese characters; after so many, a space starts the options of one SKU

_NAME = re.compile(rf"(?:[^一-鿿]*+[一-鿿]){{{NAME_LENGTH}}}\S*")


class ProductReader:
    """A reading depends on its record and on the reader's knowledge, and never on the rest of a batch."""

    def __init__(self, entities: Iterable[Entity] = ()) -> None:
        """`entities` are a shop's own, which add to the glossary and take the place of its words."""
        self.names, self._model = Names(entities), shipped_model()

    def read(self, records: Sequence[Record]) -> list[Reading]:
        batches = (records[first : first + RECORDS_AT_ONCE] for first in range(0, len(records), RECORDS_AT_ONCE))
        return [reading for batch in batches for reading in self._read(batch)]

    def _read(self, records: Sequence[Record]) -> Iterator[Reading]:
        titles = [normalize(record.title)[:LONGEST_TITLE] for record in records]
        categories = {each: normalize(each or "")[:LONGEST_TITLE] for each in {record.category for record in records}}
        evidence = Evidence(
            titles, [categories[record.category] for record in records], self.names, self._model.is_head
        )
        identities = identify(evidence, self._model)
        brands = leading_brands(evidence, self._model, [each.product_type or "" for each in identities])

        passages = [[title] for title in self._split("title", evidence.titles)]
        for field in ("attributes", "details"):
            texts = {row: prose(text) for row, record in enumerate(records) if (text := getattr(record, field))}
            if texts:
                parts = self._split(field, Passages(list(texts.values()), self.names))
                for row, passage in zip(texts, parts, strict=True):
                    passages[row].append(passage)

        for record, parts, identity, brand in zip(records, passages, identities, brands, strict=True):
            identity = overruled(identity, categories[record.category], [part.text for part in parts])
            facts, denied = read_facts(parts, Sold(identity.product_type or "", identity.broader_kind))
            attributes = parts[1].text if record.attributes else ""
            brand = stated_brand(record.brand, attributes, parts[0].text) or brand
            yield Reading(_without_options(record.title, identity), *identity, brand, facts, denied)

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


def prose(text: str) -> str:
    """Lines become clauses, and attributes in JSON lose their quotes."""
    text = text[:LONGEST_TEXT]
    if text.startswith("{"):
        text = re.sub(r"""["'{}\[\]]""", "", re.sub(r"""(?<=["'\d\]]),\s*(?=["'][^"']*["']:)""", ";", text))
    return normalize(re.sub(r"(?<![:：\s])\s*\n(?=.)", ";", text))


def _without_options(title: str, identity: Identity) -> str:
    """Cut what follows a long name, unless the goods are named only there, and any colours or sizes at the end."""
    pieces = title.split()
    if len(pieces) < 2:
        return title.strip()
    name = _NAME.match(title)
    if name and name.end() < len(title):
        sold = identity.product_type or ""
        if sold in name[0].lower() or sold not in title.lower():
            pieces = name[0].split()
    while len(pieces) > 1 and pattern("option").fullmatch(pieces[-1].lower()):
        pieces.pop()
    return " ".join(pieces)
