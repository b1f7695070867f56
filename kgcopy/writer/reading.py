"""From products' records to all that the writer and the guard need to know of them."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from kgcopy.runtime.records import Records
from kgcopy.writer.word_types import word_types
from knowledge.linking.context import knowledge_words
from knowledge.linking.entity_file import EntityFile
from knowledge.linking.titles import LinkedTitles
from knowledge.text.segmenter import Segmenter
from recall.shelves.restrictions import product_traits
from warehouse.reading.catalog import MAX_TITLE_CHARACTERS
from warehouse.store.runs import WORDS

Product = dict[str, Any]


class ProductReader:
    def __init__(self, knowledge: Path, segmenter: Segmenter) -> None:
        self._entities, self._segmenter = EntityFile(knowledge / "entities.parquet", segmenter), segmenter

    def read(self, records: Records, is_guarded: bool = True) -> list[Product]:
        title_words = [self._segmenter.cut((title or "")[:MAX_TITLE_CHARACTERS]) for title in records["title"]]
        words = pa.array(title_words, WORDS)
        linker = self._entities.linker_for(words)
        linked = LinkedTitles.link(words, linker)
        described = knowledge_words(words, linked.links, linker.entities_of(linked.links), self._segmenter)
        columns = {
            **records,
            "title_words": title_words,
            "knowledge_words": described.to_pylist(),
            "title_types": word_types(words, linked.links).to_pylist(),
            **(_for_the_guard(records, linked) if is_guarded else {}),
        }
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _for_the_guard(records: Records, linked: LinkedTitles) -> dict[str, list[Any]]:
    links = linked.links.select(["mention", "kind"]).to_pylist()
    edges = np.searchsorted(linked.links["row"].to_numpy(), np.arange(len(linked) + 1)).tolist()
    categories = pa.table({"category": pa.array(records["category"], pa.string())})
    return {
        "product_type": linked.types.to_pylist(),
        "traits": product_traits(categories, linked).tolist(),
        "links": [links[first:last] for first, last in pairwise(edges)],
    }
