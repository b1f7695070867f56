"""Titles for sub-markets, from the short-title writer. This runs in a worker, as it needs torch."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from kgcopy.guard.law import Law


class Topic(NamedTuple):
    """A sub-market as the writer sees it: a product whose record holds only what all its members state."""

    keywords: list[str]
    product_type: str
    domain: str


@dataclass(frozen=True)
class Namer:
    law: Law
    writer: Path
    clauses: Path
    encoder: Path
    lexicon: Path

    def titles(self, topics: list[Topic]) -> list[str | None]:
        """Return each topic's title, or None where none passes the guard."""
        from kgcopy.copywriting.free_writing import warm_writer
        from kgcopy.copywriting.vetted.composer import Case, Composer
        from kgcopy.copywriting.vetted.pool import Steering
        from kgcopy.copywriting.vetted.store import ClauseStore
        from kgcopy.copywriting.vetted.subject import Subject
        from kgcopy.guard.checks import Guard
        from kgcopy.guard.claims import Record
        from kgcopy.writer.brief import Brief
        from knowledge.text.segmenter import open_segmenter
        from knowledge.vectors.encoder import Encoder

        composer = Composer(ClauseStore(self.clauses), Encoder.load(self.encoder), open_segmenter(self.lexicon))
        guard, briefs, cases = Guard(composer.store.claims, self.law), [], []
        for keywords, name, domain in topics:
            text = "".join([*keywords, name])
            briefs.append(Brief([*keywords, name], kind="short_title", faithful=True))
            cases.append(Case(text, Subject(Record(text), name, name, domain, "", 0, {}, keywords)))
        written = composer.compose(warm_writer(self.writer), guard, briefs, cases, Steering("short_title"), 1)
        titles = ["".join(copies[0].words) if copies else None for copies in written]
        for at, (keywords, name, _) in enumerate(topics):
            if not keywords:  # there is nothing to choose, and 台灯 is shorter than any title that is written
                titles[at] = None if guard.fault([name], Record(name)) else name
        return titles
