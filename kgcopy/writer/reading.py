"""From products' records to the words, types and knowledge that the network reads."""

from pathlib import Path
from typing import Any

import pyarrow as pa

from kgcopy.runtime.records import Records
from kgcopy.writer.word_types import word_types
from knowledge.linking.context import knowledge_words
from knowledge.linking.entity_file import EntityFile
from knowledge.linking.titles import LinkedTitles
from knowledge.text.segmenter import Segmenter
from warehouse.inputs import MAX_TITLE_CHARACTERS
from warehouse.store.runs import WORDS

Row = dict[str, Any]


class TitleReader:
    def __init__(self, knowledge: Path, segmenter: Segmenter) -> None:
        self._entities, self.segmenter = EntityFile(knowledge / "entities.parquet", segmenter), segmenter

    def read(self, records: Records) -> list[Row]:
        title_words = [self.segmenter.cut((title or "")[:MAX_TITLE_CHARACTERS]) for title in records["title"]]
        words = pa.array(title_words, WORDS)
        linker = self._entities.linker_for(words)
        linked = LinkedTitles.link(words, linker)
        described = knowledge_words(words, linked.links, linker.entities_of(linked.links), self.segmenter)
        columns = {
            **records,
            "title_words": title_words,
            "knowledge_words": described.to_pylist(),
            "title_types": word_types(words, linked.links).to_pylist(),
        }
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
