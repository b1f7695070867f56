"""Vetted decoding from end to end: from products to the words of their copies, or the reason for having none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from random import Random
from typing import Any

from kgcopy.writer.brief import Brief
from kgcopy.writer.guard.checks import Guard
from kgcopy.writer.guard.claims import Record
from kgcopy.writer.vetted.borrowing import borrowed_passages
from kgcopy.writer.vetted.house import house_passages, short_titles
from kgcopy.writer.vetted.identity import Identifier
from kgcopy.writer.vetted.passage import Passage, Place
from kgcopy.writer.vetted.pool import Steering, choose_passages
from kgcopy.writer.vetted.search import vetted_search
from kgcopy.writer.vetted.store import ClauseStore, Source, product_vectors
from kgcopy.writer.vetted.subject import STYLE_SLOTS, Subject, fillable, read_subject, slots_of
from kgcopy.writer.vetted.trie import Trie
from kgcopy.writer.writer import Writer
from knowledge.encoder import Encoder
from knowledge.segmenter import Segmenter
from recall.restrictions import Trait

NEIGHBOURS = 300
SAID_BEFORE = -0.6  # the merit of a point that an earlier alternative made


@dataclass(frozen=True)
class Case:
    """A product, with the nearest pairs of training and their cosines."""

    title: str
    subject: Subject
    neighbours: list[tuple[Source, float]]


class Composer:
    def __init__(self, store: ClauseStore, encoder: Encoder, segmenter: Segmenter) -> None:
        self.store, self._encoder, self._segmenter = store, encoder, segmenter
        self._identifier = Identifier(encoder)

    def study(self, products: Sequence[Mapping[str, Any]]) -> list[Case]:
        columns = ([product[name] for product in products] for name in ("title_words", "product_type"))
        vectors = product_vectors(self._encoder, *columns)
        rows, cosines = (part.tolist() for part in self.store.nearest(vectors, NEIGHBOURS))
        return [
            Case(
                product["title"],
                read_subject(product, vector, self._identifier, self._segmenter),
                [*zip(map(self.store.source, near), close, strict=True)],
            )
            for product, vector, near, close in zip(products, vectors, rows, cosines, strict=True)
        ]

    def compose(
        self, writer: Writer, guard: Guard, briefs: Sequence[Brief], cases: Sequence[Case], steering: Steering, n: int
    ) -> list[list[list[str]]]:
        """Return the words of up to `n` copies for each product. No two of them share a clause, bar the name."""
        copies: list[list[list[str]]] = [[] for _ in cases]
        said: list[list[Passage]] = [[] for _ in cases]
        rows = list(range(len(cases)))
        for turn in range(n):
            tries = [self._trie(cases[row], steering, guard, said[row], turn) for row in rows]
            found = vetted_search(writer, [briefs[row] for row in rows], tries)
            for row, trie, drafts in zip(rows, tries, found, strict=True):
                ending = [] if steering.kind == "short_title" else ["。"]
                finished = ((draft, [*draft.words[:-1], *ending]) for draft in drafts)
                record = cases[row].subject.record
                for draft, words in islice((pair for pair in finished if not guard.fault(pair[1], record)), 1):
                    copies[row].append(words)
                    said[row] += (passage for passage in trie.passages_of(draft) if passage.place != Place.NAMING)
            if not (rows := [row for row in rows if len(copies[row]) > turn]):
                break
        return copies

    def _trie(self, case: Case, steering: Steering, guard: Guard, said: Sequence[Passage], turn: int) -> Trie:
        lot, subject = Random(f"{case.title} {turn}"), _as_asked(case.subject, steering)
        if steering.kind == "short_title":
            passages = [*short_titles(case.subject, steering.styles, self._segmenter, lot)]
        else:
            passages = [*house_passages(subject, steering, self._segmenter, lot)]
            is_hungry = bool(steering.length or steering.aspect or steering.user or turn)
            passages += borrowed_passages(subject, case.neighbours, is_hungry)
        clauses = {clause for passage in said for clause in passage.text.split(",")}
        topics = frozenset[str]().union(*(passage.topics for passage in said))
        fresh = (
            replace(passage, merit=passage.merit + SAID_BEFORE) if passage.topics & topics else passage
            for passage in passages
            if clauses.isdisjoint(passage.text.split(","))
        )
        return Trie(choose_passages(fresh, case.subject, steering, guard, lot), steering.span, steering.styles)


def _as_asked(subject: Subject, steering: Steering) -> Subject:
    """The operator's words for a style and a user help to choose passages. The guard still has the real record."""
    styles, user = steering.styles, steering.user_name or ""
    asked = {slot: [style] for style in styles for slot in slots_of(style) if slot in STYLE_SLOTS}
    is_open = "audience" not in subject.slots and not subject.traits & (Trait.CHILD | Trait.PET)
    if is_open and "audience" in fillable(user, subject.domain):
        asked["audience"] = [user]
    record = Record(subject.record.text, *styles) if styles else subject.record
    return replace(subject, record=record, slots=subject.slots | asked | {"style": list(styles)})
