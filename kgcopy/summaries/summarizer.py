"""Every method behind one call, with or without training."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from kgcopy.guard.law import Law
from kgcopy.summaries.extraction import LONGEST, Length, Task, extract, lead
from kgcopy.summaries.facts import introduce
from kgcopy.summaries.passages import has_words
from kgcopy.summaries.request import MOST_CHARACTERS, READ_CHARACTERS
from kgcopy.summaries.salience import Reading, Salience
from kgcopy.summaries.wording import pattern
from kgcopy.writer.spelling import is_chinese
from knowledge.text.markup import without_markup
from knowledge.text.normalizing import normalize
from knowledge.text.segmenter import Segmenter, open_segmenter

if TYPE_CHECKING:
    from kgcopy.summaries.pointing import Pointer

LESSONS_FILE = "lessons.json"
FALLBACK = "extract"
TOO_LONG = "not one word fits the length"
UNFAMILIAR = "the text is unlike those of training"
REFUTED = "the text refutes a claim, which the pointer might state"
UNSUPPORTED = "too little of the pointer's summary passed the guard"


@dataclass(frozen=True)
class Lessons:
    """What training found, beside the network's weights."""

    method: str = FALLBACK
    length: int | None = None  # the usual summary's characters
    reads_titles: bool = True  # a writer of headlines has never been shown one
    least_familiarity: float = 0.0
    free_words: Sequence[str] = ()
    salience: Salience = field(default_factory=Salience)

    def save(self, folder: Path) -> None:
        (folder / LESSONS_FILE).write_text(json.dumps(asdict(self), ensure_ascii=False), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path | None) -> Self:
        if not folder:
            return cls()
        stored = json.loads((folder / LESSONS_FILE).read_bytes())
        return cls(**stored | {"salience": Salience(**stored["salience"])})


class Outcome(NamedTuple):
    summary: str | None
    reason: str | None = None  # why there is none, or why it was extracted in place of being written


@dataclass(frozen=True)
class Summarizer:
    law: Law
    lessons: Lessons = field(default_factory=Lessons)
    writer: Path | None = None
    device: str = "auto"

    @cached_property
    def segmenter(self) -> Segmenter:
        return open_segmenter(self.writer) if self.writer else Segmenter()

    @cached_property
    def pointer(self) -> Pointer:
        from kgcopy.summaries.pointing import Pointer

        assert self.writer
        return Pointer.load(self.writer, self.lessons.free_words, self.law, self.device)

    def summarize(
        self, documents: Sequence[Mapping[str, str]], method: str, length: int | None = None
    ) -> list[Outcome]:
        """Each of the `documents` has a `text` and a `title`, either of which may be None."""
        outcomes, to_write = list[Outcome](), dict[int, Task]()
        for row, document in enumerate(documents):
            text, title = document["text"] or "", document["title"] or ""
            if len(text) > MOST_CHARACTERS:
                outcomes.append(Outcome(None, f"the text has over {MOST_CHARACTERS:,} characters"))
                continue
            if not has_words(normalize(text := without_markup(text))):
                outcomes.append(Outcome(None, "the text has no words"))
                continue
            title = without_markup(title[:MOST_CHARACTERS]) if self.lessons.reads_titles else ""
            reading = Reading.of(text, title, self.segmenter)
            is_familiar = self.lessons.salience.familiarity(reading) >= self.lessons.least_familiarity
            lessons = self.lessons if is_familiar else Lessons()
            is_described = reading.outline.is_page and is_chinese(text)
            wanted = Length.of(text, length, lessons.length or (LONGEST if is_described else None))
            if method == "lead":
                outcomes.append(Outcome(lead(reading, wanted)))
                continue
            unfit = UNFAMILIAR if not is_familiar else REFUTED if pattern("verdict").search(text) else None
            reason = unfit or UNSUPPORTED if method == "pointer" else None
            opening = introduce(title, text[:READ_CHARACTERS], wanted.most) if is_described else ""
            outcomes.append(Outcome(extract(reading, lessons.salience.chances(reading), wanted, opening), reason))
            if method == "pointer" and not unfit:
                usual, is_page = lessons.length or wanted.aim, reading.outline.is_page
                aim = usual if is_page else min(wanted.aim, usual)  # a page's summary can stop after any clause
                to_write[row] = Task(text, title, Length(aim, wanted.most), is_page)
        if to_write:
            written = zip(to_write, self.pointer.write(list(to_write.values())), strict=True)
            for row, summary in written:
                outcomes[row] = Outcome(summary) if summary else outcomes[row]
        return [Outcome(None, TOO_LONG) if outcome.summary == "…" else outcome for outcome in outcomes]
