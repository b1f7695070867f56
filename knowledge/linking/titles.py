"""Titles once they have been understood: their words, their links and what they sell."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knowledge.linking.linker import Linker
from knowledge.products.product_type import product_types
from knowledge.ragged import ranges
from knowledge.text.segmenter import Segmenter
from warehouse.store.parts import Parts, part_folders
from warehouse.store.stages import count_rows, load_table, save_tables


@dataclass(frozen=True)
class LinkedTitles:
    words: pa.ListArray
    links: pa.Table  # LINKS, whose `row` counts these titles
    types: pa.Array  # null where no word names the product

    def __len__(self) -> int:
        return len(self.words)

    @classmethod
    def read(cls, titles: Iterable[str], segmenter: Segmenter, linker: Linker) -> Self:
        return cls.link(segmenter.cut_all(titles), linker)

    @classmethod
    def link(cls, words: pa.ListArray, linker: Linker) -> Self:
        links = linker.link(words)
        return cls(words, links, product_types(words, links))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        firsts = np.cumsum([0, *map(len, parts)])
        links = [
            part.links.set_column(0, "row", pc.add(part.links["row"], first))
            for part, first in zip(parts, firsts, strict=False)
        ]
        words, types = [part.words for part in parts], [part.types for part in parts]
        return cls(pa.concat_arrays(words), pa.concat_tables(links), pa.concat_arrays(types))

    def take(self, rows: np.ndarray) -> Self:
        if np.array_equal(rows, np.arange(len(self))):
            return self
        edges = np.searchsorted(self.links["row"].to_numpy(), np.arange(len(self) + 1))
        counts = np.diff(edges)[rows]
        taken = ranges(edges[rows], counts)
        links = self.links.take(taken).set_column(0, "row", pa.array(np.repeat(np.arange(len(rows)), counts)))
        return type(self)(self.words.take(rows), links, self.types.take(rows))

    def save(self, folder: Path) -> None:
        save_tables(folder, titles=pa.table({"words": self.words, "product_type": self.types}), links=self.links)

    @classmethod
    def load(cls, folder: Path, rows: np.ndarray | None = None) -> Self:
        """Read all the titles that were saved, whole or in parts, or only these rows."""
        if part_folders(folder):
            parts = Parts.load(folder)
            return cls.gather(parts if rows is None else parts.take(rows))
        types = load_table(folder, "titles", ["product_type"])["product_type"].combine_chunks()
        titles = cls(load_words(folder), load_table(folder, "links"), types)
        return titles if rows is None else titles.take(rows)

    @classmethod
    def gather(cls, parts: Parts) -> Self:
        pieces = [cls.load(folder, parts.row[rows]) for folder, rows in parts.by_part()]
        joined = cls.join(pieces or [cls.load(parts.folders[0], parts.row)])
        return joined.take(np.argsort(np.argsort(parts.part, kind="stable")))


def count_titles(folder: Path) -> int:
    return count_rows(folder, "places" if part_folders(folder) else "titles")


def load_words(folder: Path) -> pa.ListArray:
    return load_table(folder, "titles", ["words"])["words"].combine_chunks().cast(pa.list_(pa.string()))
