"""From products' records to the words, types and knowledge that the network reads."""

from pathlib import Path
from typing import Any

from kgcopy.runtime.records import Records
from kgcopy.writer.word_types import word_types
from knowledge.linking.context import knowledge_words
from knowledge.linking.entity_file import EntityFile
from knowledge.text.segmenter import Segmenter
from warehouse.inputs import MAX_TITLE_CHARACTERS

Row = dict[str, Any]


class TitleReader:
    def __init__(self, knowledge: Path, segmenter: Segmenter) -> None:
        self._entities, self.segmenter = EntityFile(knowledge, segmenter), segmenter

    def read(self, records: Records) -> list[Row]:
        words = self.segmenter.cut_all((title or "")[:MAX_TITLE_CHARACTERS] for title in records["title"])
        linker = self._entities.linker_for(words)
        links = linker.link(words)
        described = knowledge_words(words, links, linker.entities_of(links), self.segmenter)
        columns = {
            **records,
            "title_words": words.to_pylist(),
            "knowledge_words": described.to_pylist(),
            "title_types": word_types(words, links).to_pylist(),
        }
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
