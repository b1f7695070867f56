"""Titles once they have been understood: their words, their links and their products' readings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knowledge.linking.linker import Linker
from knowledge.products.reader import RECORDS_AT_ONCE
from knowledge.products.record import Record
from knowledge.products.shop import UsualTypes
from knowledge.products.table import READINGS, WITH_FACTS, readings_table
from knowledge.ragged import ranges
from knowledge.text.segmenter import Segmenter
from warehouse.store.parts import Parts, part_folders
from warehouse.store.stages import count_rows, load_as, load_table, save_tables


@dataclass(frozen=True)
class LinkedTitles:
    words: pa.ListArray
    links: pa.Table  # LINKS, whose `row` counts these titles
    products: pa.Table  # READINGS, or WITH_FACTS

    def __len__(self) -> int:
        return len(self.words)

    @property
    def types(self) -> pa.Array:
        """Null where nothing names the goods."""
        return self.products["product_type"].combine_chunks()

    @classmethod
    def read(cls, records: Iterable[Record | str], segmenter: Segmenter, linker: Linker) -> Self:
        """A string is a record that has only a title."""
        whole = [Record(record) if isinstance(record, str) else record for record in records]
        return cls.link(segmenter.cut_all(record.title for record in whole), linker, whole)

    @classmethod
    def link(
        cls,
        words: pa.ListArray,
        linker: Linker,
        records: Sequence[Record] | None = None,
        usual: UsualTypes | None = None,
    ) -> Self:
        """Without `records`, the words are all that is read. Details can be very long, and give no facts here."""
        records = [Record(title) for title in pc.binary_join(words, "").to_pylist()] if records is None else records
        batches = (records[first : first + RECORDS_AT_ONCE] for first in range(0, len(records) or 1, RECORDS_AT_ONCE))
        reader = linker.reader.in_shop(usual or {})
        tables = [readings_table(reader.read(batch, fields=("attributes",))) for batch in batches]
        return cls(words, linker.link(words), pa.concat_tables(tables).combine_chunks())

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        firsts = np.cumsum([0, *map(len, parts)])
        links = [
            part.links.set_column(0, "row", pc.add(part.links["row"], first))
            for part, first in zip(parts, firsts, strict=False)
        ]
        words, products = [part.words for part in parts], [part.products for part in parts]
        return cls(pa.concat_arrays(words), pa.concat_tables(links), pa.concat_tables(products))

    def take(self, rows: np.ndarray) -> Self:
        if np.array_equal(rows, np.arange(len(self))):
            return self
        edges = np.searchsorted(self.links["row"].to_numpy(), np.arange(len(self) + 1))
        counts = np.diff(edges)[rows]
        taken = ranges(edges[rows], counts)
        links = self.links.take(taken).set_column(0, "row", pa.array(np.repeat(np.arange(len(rows)), counts)))
        return type(self)(self.words.take(rows), links, self.products.take(rows))

    def save(self, folder: Path) -> None:
        save_tables(folder, titles=self.products.append_column("words", self.words), links=self.links)

    @classmethod
    def load(cls, folder: Path, rows: np.ndarray | None = None, with_facts: bool = False) -> Self:
        """Read all the titles that were saved, whole or in parts, or only these rows."""
        if part_folders(folder):
            parts = Parts.load(folder)
            return cls.gather(parts if rows is None else parts.take(rows), with_facts)
        products = load_as(folder, "titles", WITH_FACTS if with_facts else READINGS)
        titles = cls(load_words(folder), load_table(folder, "links"), products)
        return titles if rows is None else titles.take(rows)

    @classmethod
    def gather(cls, parts: Parts, with_facts: bool = False) -> Self:
        pieces = [cls.load(folder, parts.row[rows], with_facts) for folder, rows in parts.by_part()]
        joined = cls.join(pieces or [cls.load(parts.folders[0], parts.row, with_facts)])
        return joined.take(parts.joined_order())


def load_readings(titles: Path) -> pa.Table:
    """Return the `WITH_FACTS` of a catalog's stage, without its words and links."""
    parts = Parts.load(titles)
    pieces = [load_as(folder, "titles", WITH_FACTS).take(parts.row[rows]) for folder, rows in parts.by_part()]
    return pa.concat_tables(pieces).take(parts.joined_order())


def load_some_words(titles: Path, rows: np.ndarray) -> pa.ChunkedArray:
    """Return the words of these titles of a catalog's stage, in no order."""
    parts = Parts.load(titles).take(rows)
    pieces = [load_words(folder).take(parts.row[some]) for folder, some in parts.by_part()]
    return pa.chunked_array(pieces, pa.list_(pa.string()))


def count_titles(folder: Path) -> int:
    return count_rows(folder, "places" if part_folders(folder) else "titles")


def load_words(folder: Path) -> pa.ListArray:
    return load_table(folder, "titles", ["words"])["words"].combine_chunks().cast(pa.list_(pa.string()))
