"""A writer with the segmenter that it was trained with: text in, text out."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from kgcopy.writer.brief import Brief
from kgcopy.writer.config import PRESETS
from kgcopy.writer.writer import Writer
from knowledge.text.segmenter import Segmenter, open_segmenter


@dataclass(frozen=True)
class TextWriter:
    writer: Writer
    segmenter: Segmenter

    @classmethod
    def load(cls, folder: Path, device: str = "auto") -> Self:
        return cls(Writer.load(folder, device), open_segmenter(folder))

    def brief(self, text: str, heading: str = "", **controls: Any) -> Brief:
        """Return as many words as the writer reads. `controls` are other fields of `Brief`."""
        words = self.segmenter.cut(f"{heading} {text}")[: PRESETS[self.writer.blueprint.preset].title_words]
        return Brief(words, heading=len(self.segmenter.cut(heading)), **controls)
