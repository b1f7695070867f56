"""Vetted decoding from end to end: from products to the words of their copies, or the reason for having none."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from kgcopy.copywriting.vetted.borrowing import NEAR, akin_sources, borrowed_passages
from kgcopy.copywriting.vetted.drafts import Draft, Drafter
from kgcopy.copywriting.vetted.house import house_passages, short_titles
from kgcopy.copywriting.vetted.identity import Identifier
from kgcopy.copywriting.vetted.judging import best_drafts, finalists
from kgcopy.copywriting.vetted.passage import Passage, Place
from kgcopy.copywriting.vetted.pool import Steering, choose_passages
from kgcopy.copywriting.vetted.store import ClauseStore, product_vectors
from kgcopy.copywriting.vetted.subject import STYLE_SLOTS, Subject, fillable, read_subject, slots_of
from kgcopy.guard.checks import Guard
from kgcopy.guard.claims import Record
from kgcopy.writer.brief import Brief, Copy
from kgcopy.writer.writer import Writer
from knowledge.text.segmenter import Segmenter
from knowledge.vectors.encoder import Encoder
from recall.shelves.restrictions import Trait

NEIGHBOURS = 300
SAID_BEFORE = -0.6  # the merit of a point that an earlier alternative made


@dataclass(frozen=True)
class Case:
    """A product, with the rows of the near pairs of training and their cosines, nearest first."""

    title: str
    subject: Subject
    likeness: float = 0.0  # the cosine with the nearest, however far that is
    neighbours: Sequence[tuple[int, float]] = ()


class Composer:
    def __init__(self, store: ClauseStore, encoder: Encoder, segmenter: Segmenter) -> None:
        self.store, self._encoder, self._segmenter = store, encoder, segmenter
        self._identifier = Identifier(encoder)

    def study(self, products: Sequence[Mapping[str, Any]]) -> list[Case]:
        columns = ([product[name] for product in products] for name in ("title_words", "product_type"))
        vectors = product_vectors(self._encoder, *columns)
        nearest = self.store.nearest(vectors, NEIGHBOURS, NEAR)
        return [
            Case(product["title"], read_subject(product, vector, self._identifier, self._segmenter), *near)
            for product, vector, near in zip(products, vectors, nearest, strict=True)
        ]

    def compose(
        self, writer: Writer, guard: Guard, briefs: Sequence[Brief], cases: Sequence[Case], steering: Steering, n: int
    ) -> list[list[Copy]]:
        """Return up to `n` copies for each product. No two of them share a clause, bar the name."""
        copies: list[list[Copy]] = [[] for _ in cases]
        said: list[list[Passage]] = [[] for _ in cases]
        rows: Iterable[int] = range(len(cases))
        for turn in range(n):
            drafted = ((row, self._drafts(cases[row], steering, guard, said[row], turn)) for row in rows)
            drafts = {row: found for row, found in drafted if found}
            best = best_drafts(writer, [briefs[row] for row in drafts], list(drafts.values()))
            for row, (draft, copy) in zip(rows := list(drafts), best, strict=True):
                copies[row].append(copy)
                said[row] += (passage for passage in draft.passages if passage.place != Place.NAMING)
        return copies

    def _drafts(self, case: Case, steering: Steering, guard: Guard, said: Sequence[Passage], turn: int) -> list[Draft]:
        passages = self._passages(case, steering, guard, said, turn)
        drafts = Drafter(passages, steering.span, steering.styles).drafts("。" * (steering.kind != "short_title"))
        return finalists(draft for draft in drafts if not guard.fault(draft.words, case.subject.record))

    def _passages(
        self, case: Case, steering: Steering, guard: Guard, said: Sequence[Passage], turn: int
    ) -> list[Passage]:
        lot, subject = Random(f"{case.title} {turn}"), _as_asked(case.subject, steering)
        if steering.kind == "short_title":
            passages = [*short_titles(case.subject, steering.styles, self._segmenter, lot)]
        else:
            passages = [*house_passages(subject, steering, self._segmenter, lot)]
            is_hungry = bool(steering.length or steering.aspect or steering.user or turn)
            passages += borrowed_passages(subject, akin_sources(subject, case.neighbours, self.store), is_hungry)
        clauses = {clause for passage in said for clause in passage.text.split(",")}
        topics = frozenset[str]().union(*(passage.topics for passage in said))
        fresh = (
            passage._replace(merit=passage.merit + SAID_BEFORE) if passage.topics & topics else passage
            for passage in passages
            if clauses.isdisjoint(passage.text.split(","))
        )
        return choose_passages(fresh if said else passages, case.subject, steering, guard, lot)


def _as_asked(subject: Subject, steering: Steering) -> Subject:
    """The operator's words for a style and a user help to choose passages. The guard still has the real record."""
    styles, user = steering.styles, steering.user_name or ""
    asked = {slot: [style] for style in styles for slot in slots_of(style) if slot in STYLE_SLOTS}
    is_open = "audience" not in subject.slots and not subject.traits & (Trait.CHILD | Trait.PET)
    if is_open and "audience" in fillable(user, subject.domain):
        asked["audience"] = [user]
    record = Record(subject.record.text, *styles) if styles else subject.record
    return replace(subject, record=record, slots=subject.slots | asked | {"style": list(styles)})
