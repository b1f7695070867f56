"""Finding a writer in a snapshot, with all else that ads need of it. The asking process loads no torch."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.ads.config import ADS_WRITER, TITLE_KIND
from kgcopy.runtime.models import DEFAULT_WRITER, OWN_FILES, Folders, writer_stage
from kgcopy.runtime.options import check_known
from kgcopy.writer.names import writers
from knowledge.text.segmenter import SEGMENTER_FILE, open_segmenter
from warehouse.errors import InputError
from warehouse.reading.sifting import with_columns
from warehouse.store.stages import load_table

if TYPE_CHECKING:
    from kgcopy.guard.guard import Guard
    from kgcopy.guard.law import Law

CLICKS_STAGE = f"{OWN_FILES}clicks"
PRETRAINED = f"{OWN_FILES}pretrained:"  # starts the stage of a writer that only ads can use


@dataclass(frozen=True)
class Kit:
    """Stages. An ad writer has its own segmenter, and brings the glossary for workspaces with no build."""

    writer: Path
    lexicon: Path
    knowledge: Path

    @classmethod
    def find(cls, stages: Folders, name: str) -> Self:
        known = ad_writers(stages)
        if name not in known and (name == ADS_WRITER or not known):
            other = f", or use the build's with --writer {DEFAULT_WRITER}" if DEFAULT_WRITER in known else ""
            raise InputError(f"There is no writer {name!r}. Train one with `kgcopy ads train`{other}.")
        check_known("writer", name, known)
        writer = known[name]
        lexicon = writer if (writer / SEGMENTER_FILE).exists() else stages["lexicon"]
        return cls(writer, lexicon, stages.get("knowledge", writer))

    @property
    def is_pretrained(self) -> bool:
        return (self.writer / "config.json").exists()

    def guard(self, law: Law) -> Guard:
        from kgcopy.guard.guard import Guard
        from knowledge.linking.entity_file import open_reader

        return Guard(law, open_reader(self.knowledge), strict=True)

    def pairs(self) -> pa.Table:
        """Return what the writer learned from. A build's writer had the short titles as excerpts."""
        pairs = load_table(self.writer, "pairs")
        if "short_title" not in pairs.column_names:
            return pairs
        titled = pairs.filter(pc.field("short_title").is_valid())
        words = open_segmenter(self.lexicon).cut_all(titled["short_title"].to_pylist())
        titles = {"copy": titled["short_title"], "copy_words": words, "kind": pa.repeat(TITLE_KIND, len(titled))}
        return pa.concat_tables([pairs, with_columns(titled, **titles).cast(pairs.schema)])


def ad_writers(stages: Folders) -> dict[str, Path]:
    pretrained = {name.removeprefix(PRETRAINED): stage for name, stage in stages.items() if name.startswith(PRETRAINED)}
    return writers(stages) | pretrained


def ad_writer_stage(before: Folders, name: str, own_files: bool, is_pretrained: bool) -> str:
    stage = writer_stage(before, name, own_files)
    if (stage if is_pretrained else PRETRAINED + name) in before:
        raise InputError(f"A writer of another sort is named {name}. Choose another --name.")
    return PRETRAINED + name if is_pretrained else stage


def find_clicks(stages: Folders) -> Path:
    if CLICKS_STAGE not in stages:
        raise InputError("There is no click model. Train one with `kgcopy ads clicks FILE`.")
    return stages[CLICKS_STAGE]
