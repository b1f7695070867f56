"""Passages that experts wrote for products like this one, and that hold for this one too."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, takewhile

from kgcopy.copywriting.vetted.passage import Passage, Place
from kgcopy.copywriting.vetted.store import Clause, ClauseStore, Source
from kgcopy.copywriting.vetted.subject import Subject
from kgcopy.copywriting.vetted.vetting import PRODUCT
from recall.shelves.restrictions import Trait

NEAR = 0.6  # the cosine with a product whose clauses are considered at all
TWIN = 0.72  # one this close, and of the same type, vouches for its own everyday words
VOUCHERS = 3  # otherwise this many near products must have used a word
MOST_CLAUSES = 3
LEAST_CHARACTERS = 10
PER_ANCHOR, PER_DOUBT, ADRIFT = 0.2, -0.15, -0.5

SAME_FOR_BOTH = Trait.CHILD | Trait.MATERNITY | Trait.PET | Trait.ALCOHOL
OPPOSITES = ((Trait.MEN, Trait.WOMEN), (Trait.SUMMER, Trait.WINTER))


def akin_sources(
    subject: Subject, neighbours: Sequence[tuple[int, float]], store: ClauseStore
) -> list[tuple[Source, float]]:
    """Keep the neighbours that are the same sort of thing, for the same sort of buyer."""
    head = (subject.product_type or "")[-1:]
    return [
        (store.source(row), cosine)
        for row, cosine in (neighbours if head else ())
        if (store.types[row] or "").endswith(head) and _share_buyers(store.traits[row], subject.traits)
    ]


def borrowed_passages(subject: Subject, near: Sequence[tuple[Source, float]], is_hungry: bool) -> Iterator[Passage]:
    """A passage starts from a word of the record. One that does not is taken only by a request that `is_hungry`."""
    words_by_title: dict[str, frozenset[str]] = {}
    for source, _ in near:
        earlier = words_by_title.get(source.title)
        words_by_title[source.title] = earlier | source.loose if earlier else source.loose
    vouchers = Counter(chain.from_iterable(words_by_title.values()))
    supports, text = cache(subject.record.supports), subject.record.text

    def doubts(clause: Clause) -> int:
        return len([word for word in clause.loose if vouchers[word] < VOUCHERS and word not in text])

    def holds(clause: Clause, is_twin: bool) -> bool:
        if not all(map(supports, clause.needs)) or (not subject.name and PRODUCT in clause.words):
            return False
        return (is_twin and clause.everyday) or not doubts(clause)

    for source, cosine in near:
        is_twin = cosine >= TWIN and source.product_type == subject.product_type
        for start, first in enumerate(source.clauses):
            is_anchored = first.needs or (is_twin and first.everyday)
            if not (first.starts and (is_anchored or is_hungry) and holds(first, is_twin)):
                continue
            later = source.clauses[start + 1 : start + MOST_CLAUSES]
            for run in _runs(first, later, partial(holds, is_twin=is_twin)):
                words = [word for clause in run for word in (",", *clause.words)][1:]
                words = [subject.name or word if word == PRODUCT else word for word in words]
                if sum(map(len, words)) >= LEAST_CHARACTERS and not _repeats(words):
                    anchors = frozenset(need.text for clause in run for need in clause.needs)
                    merit = cosine + PER_ANCHOR * min(len(anchors), 2) + PER_DOUBT * sum(map(doubts, run)) / len(run)
                    merit, place = (merit, Place.BODY) if is_anchored else (merit + ADRIFT, Place.USE)
                    yield Passage(tuple(words), merit, place, anchors, by_expert=True)


def _repeats(words: Sequence[str]) -> bool:
    telling = [word for word in words if len(word) > 1]
    return len(set(telling)) < len(telling)


@cache
def _share_buyers(theirs: int, ours: int) -> bool:
    if (theirs ^ ours) & SAME_FOR_BOTH or (ours & Trait.MEN and not theirs & Trait.MEN):
        return False
    return not any((theirs & one and ours & other) or (theirs & other and ours & one) for one, other in OPPOSITES)


def _runs(first: Clause, later: Sequence[Clause], holds: Callable[[Clause], bool]) -> Iterator[list[Clause]]:
    """Yield each run from the `first` clause on whose `later` clauses hold too, and that can stand alone."""
    longest = [first, *takewhile(lambda clause: clause.follows and holds(clause), later)]
    return (longest[:count] for count, last in enumerate(longest, 1) if last.ends)
