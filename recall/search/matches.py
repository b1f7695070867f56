"""What a recall returns."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import count, repeat
from typing import Any

from recall.search.ranking import Ranker, Ranking
from recall.search.reading import TagReading
from recall.search.reasons import because

MATCHED, PINNED = "matched", "pinned"


@dataclass
class Match:
    tag: str
    rank: int
    id: str
    title: str
    score: float
    because: list[str]
    product_type: str | None
    price: float | None
    sales: int | None
    category: str | None
    brand: str | None
    shop: str | None
    url: str | None
    status: str = MATCHED
    image: str | None = None


@dataclass(frozen=True, eq=False)
class Shelf:
    tag: str
    matches: list[Match]
    reason: str | None = None  # why it is empty
    reading: TagReading | None = None  # how its tag was read

    @property
    def ids(self) -> list[str]:
        return [match.id for match in self]

    @property
    def scores(self) -> list[float]:
        return [match.score for match in self]

    def __iter__(self) -> Iterator[Match]:
        return iter(self.matches)

    def __len__(self) -> int:
        return len(self.matches)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Shelf) and self.__reduce__() == other.__reduce__()

    def __reduce__(self) -> tuple[type, tuple]:
        return Shelf, (self.tag, self.matches, self.reason, self.reading)


class RankedShelf(Shelf):
    """A shelf that reads titles and works out reasons, which cost more than the search, only when asked to."""

    def __init__(self, tag: str, ranker: Ranker, ranking: Ranking, pinned: Container[int]) -> None:
        object.__setattr__(self, "tag", tag)
        object.__setattr__(self, "reading", TagReading.of(ranker.query))
        self._ranker, self._ranking, self._pinned = ranker, ranking, pinned
        self._matches: list[Match] | None = None

    def __len__(self) -> int:
        return len(self._ranking)

    @property
    def ids(self) -> list[str]:
        return self._ranker.index.products["id"].take(self._ranking.rows).to_pylist()

    @property
    def scores(self) -> list[float]:
        return self._ranking.scores.round(4).tolist()

    @property
    def matches(self) -> list[Match]:
        # Not a cached_property, whose one lock in Python 3.11 would make every thread wait for the others.
        if self._matches is None:
            self._matches = self._read()
        return self._matches

    def _read(self) -> list[Match]:
        rows, pinned = self._ranking.rows, self._pinned
        columns: dict[str, Any] = self._ranker.index.products.take(rows).to_pydict()
        columns |= {
            "tag": repeat(self.tag),
            "rank": count(1),
            "score": self.scores,
            "because": because(self._ranker, rows, columns["title"]),
            "status": [PINNED if row in pinned else MATCHED for row in rows.tolist()] if pinned else repeat(MATCHED),
        }
        return list(map(Match, *map(columns.__getitem__, Match.__match_args__)))
