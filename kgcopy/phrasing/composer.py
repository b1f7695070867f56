"""Copy from selling points: an opening that names the product, and as many points as fit the length."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from kgcopy.phrasing import forms
from kgcopy.phrasing.naming import names
from kgcopy.phrasing.points import GOODS, USE, Point
from kgcopy.phrasing.product import Product
from kgcopy.phrasing.sentences import Draft, Part, opening, punctuated
from kgcopy.phrasing.taste import Taste
from kgcopy.phrasing.wording import CHANCE, STRONG, Worded, Wordsmith

USUAL_LENGTHS = range(8, 106)
MOST_EXPLAINED, MOST_POINTS = 4, 8  # facts that get a reason unless a length is asked for, and points in all
ENOUGH, TELLING = 3, 0.8  # after so many points, another needs this weight
SECOND_BEST, GIST, BARE = 0.9, 0.65, 0.55  # what is left of a point's weight when it is said so
# On an opening's merit: the most that its fact's weight counts, being in the name, its place, and 这件 before the name
GREAT, IN_NAME, LATE, POINTED = 1.3, 0.5, -1.5, 0.1
FEW_FACTS = 3.9  # with fewer, the copy tends to open on what the goods are for
LEAST_UNNAMED = 2  # strong facts, which make a copy worth having when the goods cannot be named
WORDINGS_TRIED, PLANS_TRIED = 4, 4


@dataclass(frozen=True)
class Wish:
    lengths: range = USUAL_LENGTHS
    frame: str = "{}"  # around the product's name: 办年货，带上{}
    closing: str | None = None  # a last sentence
    required: Collection[Point] = ()
    is_named: bool = True
    said: Collection[str] = ()  # earlier copies, whose clauses are not used again
    may_clip: bool = True  # whether a reason may lose its first clauses, to fit

    @property
    def is_usual(self) -> bool:
        return self.lengths == USUAL_LENGTHS


Option = tuple[Part, float]  # a way to say a point, and its merit


class Composer:
    """Composes for one product, which is named with all its `points` in mind. `passes` is the guard's verdict."""

    def __init__(
        self, product: Product, points: Sequence[Point], passes: Callable[[str], bool], taste: Taste | None = None
    ) -> None:
        self._product, self._passes, self._taste = product, passes, taste or Taste()
        self.name = next(filter(passes, names(product, points)), None)

    def compose(self, points: Sequence[Point], wish: Wish) -> Draft | None:
        """Return the best copy that can be made of `points`, which come best first."""
        if wish.is_named and not self.name and sum(point.weight >= STRONG for point in points) < LEAST_UNNAMED:
            return None
        lot = Random(f"{self._product.record.title} {len(wish.said)}")
        options = list(self._options(points, wish, lot))
        drafts = (self._set(parts, wish, lot) for parts in _plans(options, wish))
        return next((it for it in drafts if len(it.text) in wish.lengths and self._passes(it.text)), None)

    def _options(self, points: Sequence[Point], wish: Wish, lot: Random) -> Iterator[tuple[list[Option], bool]]:
        """Yield the ways to say each point, and whether it must be said. The first point opens the copy."""
        smith = Wordsmith(self._suits, self._taste, lot, wish.said, 1 if wish.is_usual else WORDINGS_TRIED)
        points = points[: 2 * MOST_POINTS]
        openers = (self._opener(point, smith, wish) for point in self._as_openers(points, wish, lot))
        if not (opener := next(filter(None, openers), None)):
            return
        yield list(self._openings(opener, wish)), True
        rest = (point for point in points if point is not opener[0].point)
        explained, count = int(opener[0].point.role != GOODS), 1
        for point in sorted(rest, key=lambda point: point not in wish.required):
            is_required = point in wish.required
            is_welcome = is_required or not wish.is_usual or _has_room(point, explained, count)
            worded = smith.explained(point) if is_welcome else []
            options = list(_ways([it.split_need()[1] for it in worded], wish))
            is_news = point.is_stated and not self._is_in_name(point, wish)
            if (is_news or (is_required and not worded)) and (bare := smith.bare(point)):
                options.append((Part(bare.text, bare), BARE * point.weight))
            if options:
                yield options, is_required
                explained, count = explained + bool(worded), count + 1
            if count == MOST_POINTS:
                return

    def _suits(self, wording: str) -> bool:
        return not self._product.clashes_with(wording) and self._passes(wording)

    def _as_openers(self, points: Sequence[Point], wish: Wish, lot: Random) -> list[Point]:
        """The copy opens on one of the best facts, above all one in the product's name, or on what it is for."""
        facts = sum(bool(point.reasons) for point in points if point.role not in (GOODS, USE))

        def rank(point: Point) -> tuple[bool, bool, float]:
            merit = min(point.weight, GREAT) + CHANCE * lot.random()
            if not wish.is_named:
                return point in wish.required, bool(point.reasons), merit
            merit += IN_NAME * self._is_in_name(point, wish) + LATE * self._taste.place(point)
            return False, bool(point.reasons), FEW_FACTS - facts if point.role == GOODS else merit

        return sorted((it for it in points if it.role != USE or it in wish.required), key=rank, reverse=True)

    def _opener(self, point: Point, smith: Wordsmith, wish: Wish) -> list[Worded]:
        worded = smith.explained(point, follows_name=self._is_in_name(point, wish))
        bare = smith.bare(point) if not worded and point.field == "details" and point.is_stated else None
        return [bare] if bare else worded

    def _is_in_name(self, point: Point, wish: Wish) -> bool:
        """Whether a reason can follow the name with no word of its fact. That of a part, such as 连帽, cannot."""
        is_part = point.entity and point.entity.kind == "part"
        return wish.is_named and point.role != GOODS and not is_part and point.fact.lower() in (self.name or "").lower()

    def _openings(self, wordings: Sequence[Worded], wish: Wish) -> Iterator[Option]:
        product, best, name = self._product, wordings[0], self.name
        ways, is_framed = list(_ways(wordings, wish)) or [(Part(best.text, best), BARE)], wish.frame != "{}"
        if not (is_framed or (name and wish.is_named)):
            yield from ways
        if not name or not (wish.is_named or best.point.role == GOODS):
            return
        word = best.point.fact
        if best.point.role != GOODS and word in best.text and word not in (product.type or word):
            name = name.replace(word, "")  # or it would be 连帽卫衣，连帽垂在背后
        measure = forms.measure_word(product.type or "", product.goods and product.goods.parent)
        for subject, gain in ((f"这{measure}{name}", POINTED), (name, 0)):
            for part, merit in ways:
                text = opening(wish.frame.format(subject), part.worded or best, is_framed)
                yield Part(text, part.worded, "" if is_framed else subject), merit + gain

    def _set(self, parts: list[Part], wish: Wish, lot: Random) -> Draft:
        rest = sorted((part.worded for part in parts[1:] if part.worded), key=lambda it: self._taste.place(it.point))
        return punctuated(parts[0], rest, self.name, wish.closing, lot, links=wish.is_usual)


def _has_room(point: Point, explained: int, count: int) -> bool:
    """What the goods are for is left out of rich copy, and a use may always end it."""
    room = MOST_EXPLAINED + (point.role == USE) - 2 * (point.role == GOODS)
    return explained < room and (count < ENOUGH or point.weight >= TELLING or point.is_stated)


def _ways(wordings: Sequence[Worded], wish: Wish) -> Iterator[Option]:
    for place, worded in enumerate(it for it in wordings if it.reason):
        merit = worded.point.weight * SECOND_BEST**place
        yield Part(worded.text, worded), merit
        if wish.may_clip and (gist := worded.gist()):
            yield Part(gist.text, gist), GIST * merit


def _plans(options: Sequence[tuple[list[Option], bool]], wish: Wish) -> list[list[Part]]:
    """Return the best choices of parts whose length fits, best first. It is a knapsack problem."""
    best: dict[int, tuple[float, list[Part]]] = {len(wish.closing) + 1 if wish.closing else 0: (0, [])}
    for ways, is_required in options:
        longer = {} if is_required else dict(best)
        for length, (merit, parts) in best.items():
            for part, gain in ways:
                total = length + len(part.text) + 1  # and its punctuation
                if total < wish.lengths.stop and (total not in longer or merit + gain > longer[total][0]):
                    longer[total] = merit + gain, [*parts, part]
        best = longer
    fitting = sorted((plan for length, plan in best.items() if length in wish.lengths), key=lambda plan: -plan[0])
    return [parts for _, parts in fitting[:PLANS_TRIED] if parts]
