"""Copy from selling points: an opening that names the product, and as many points as fit the length."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from kgcopy.phrasing import forms
from kgcopy.phrasing.naming import names
from kgcopy.phrasing.points import GOODS, USE, Point, Product
from kgcopy.phrasing.taste import Taste
from kgcopy.phrasing.wording import CHANCE, Worded, Wordsmith

USUAL_LENGTHS = range(8, 106)
MOST_EXPLAINED, MOST_POINTS = 4, 8  # facts that get a reason unless a length is asked for, and points in all
ENOUGH, TELLING = 3, 0.8  # after so many points, another needs this weight
SECOND_BEST, GIST, BARE = 0.9, 0.65, 0.55  # what is left of a point's weight when it is said so
MOST_BESIDE_NAME = 2  # facts with no reason that may stand between the name and what the goods are for
IN_NAME = 0.35  # a fact in the product's name makes the smoothest opening
FEW_FACTS = 3.9  # with fewer, the copy tends to open on what the goods are for
LEAST_UNNAMED = 1.1  # the weight of facts that make a copy worth having when the goods cannot be named
WORDINGS_TRIED, PLANS_TRIED = 4, 4


class Part(NamedTuple):
    """Words of the copy, and the point that they rest on."""

    text: str
    worded: Worded | None


class Draft(NamedTuple):
    text: str
    parts: Sequence[Part]


@dataclass(frozen=True)
class Wish:
    lengths: range = USUAL_LENGTHS
    frame: str = "{}"  # around the product's name: 办年货，带上{}
    closing: str | None = None  # a last sentence
    required: Collection[Point] = ()
    is_named: bool = True
    said: Collection[str] = ()  # earlier copies, whose clauses are not used again


Option = tuple[Part, float]  # a way to say a point, and its merit


class Composer:
    """Composes for one product. `passes` is the guard's verdict on a text."""

    def __init__(self, product: Product, passes: Callable[[str], bool], taste: Taste | None = None) -> None:
        self._product, self._passes, self._taste = product, passes, taste or Taste()
        self.name = next(filter(passes, names(product)), None)

    def compose(self, points: Sequence[Point], wish: Wish) -> Draft | None:
        """Return the best copy that can be made of `points`, which come best first. It gives at least one reason."""
        if wish.is_named and not self.name and sum(point.weight for point in points) < LEAST_UNNAMED:
            return None
        lot = Random(f"{self._product.record.title} {len(wish.said)}")
        options = list(self._options(points, wish, lot))
        drafts = (self._set(parts, wish, lot) for parts in _plans(options, wish))
        return next((it for it in drafts if len(it.text) in wish.lengths and self._passes(it.text)), None)

    def _options(self, points: Sequence[Point], wish: Wish, lot: Random) -> Iterator[tuple[list[Option], bool]]:
        """Yield the ways to say each point, and whether it must be said. The first point opens the copy."""
        smith, points = Wordsmith(self._passes, self._taste, lot, wish.said), list(points[: 2 * MOST_POINTS])
        is_usual = wish.lengths == USUAL_LENGTHS
        most = 1 if is_usual else WORDINGS_TRIED
        openers = (self._opener(point, smith, wish, most) for point in self._as_openers(points, wish, lot))
        if not (opener := next(filter(None, openers), None)):
            return
        yield list(self._openings(opener, wish)), True
        points.remove(opener[0].point)
        explained, count = int(opener[0].point.role != GOODS), 1
        for point in sorted(points, key=lambda point: point not in wish.required):
            is_required = point in wish.required
            if is_usual and count >= ENOUGH and point.weight < TELLING and not (is_required or point.is_stated):
                continue
            room = MOST_EXPLAINED + (point.role == USE) - 2 * (point.role == GOODS)
            has_room, is_named = (
                explained < room or is_required or not is_usual,
                wish.is_named and self._is_in_name(point),
            )
            explanations = smith.explained(point, most, is_named) if has_room else []
            worded = [it.split_need()[1] for it in explanations]
            bare = smith.bare(point) if point.is_stated or (is_required and not worded) else None
            if options := [*_ways(worded), *([(Part(bare.text, bare), BARE * point.weight)] if bare else [])]:
                yield options, is_required
                explained, count = explained + bool(worded), count + 1
            if count == MOST_POINTS:
                return

    def _as_openers(self, points: Sequence[Point], wish: Wish, lot: Random) -> list[Point]:
        """The copy opens on one of the best facts, above all one in the product's name, or on what it is for."""

        facts = sum(bool(point.reasons) for point in points if point.role not in (GOODS, USE))

        def merit(point: Point) -> float:
            if point.role == GOODS and wish.is_named:
                return 9 + FEW_FACTS - facts
            is_smooth = wish.is_named and self._is_in_name(point)
            fit = IN_NAME * is_smooth - 2 * self._taste.place(point) if wish.is_named else 9 * (point in wish.required)
            return min(point.weight, 1.3) + fit + CHANCE * lot.random() + 9 * bool(point.reasons)

        return sorted((point for point in points if point.role != USE or point in wish.required), key=merit)[::-1]

    def _opener(self, point: Point, smith: Wordsmith, wish: Wish, most: int) -> list[Worded]:
        worded = smith.explained(point, most, wish.is_named and self._is_in_name(point), follows_name=True)
        bare = smith.bare(point) if not worded and point.field == "details" and point.is_stated else None
        return [bare] if bare else worded

    def _is_in_name(self, point: Point) -> bool:
        """Whether a reason can follow the name with no word of its fact. That of a part, such as 连帽, cannot."""
        is_part = point.entity and point.entity.kind == "part"
        return point.role != GOODS and not is_part and point.fact.lower() in (self.name or "").lower()

    def _openings(self, wordings: Sequence[Worded], wish: Wish) -> Iterator[Option]:
        opener = wordings[0]
        product, ways = self._product, list(_ways(wordings)) or [(Part(opener.text, opener), BARE)]
        if not (self.name and wish.is_named):
            yield from ways if wish.frame == "{}" else ()
        if not self.name:
            return
        name, word = self.name, opener.point.fact
        if opener.point.role != GOODS and word in opener.text and word not in (product.type or word):
            name = name.replace(word, "")  # 连帽卫衣，连帽垂在背后
        this = f"这{forms.measure_word(product.type or '', product.goods and product.goods.parent)}"
        subjects = [(wish.frame.format(this + name), 0.1), (wish.frame.format(name), 0)]
        for subject, gain in subjects if wish.is_named or opener.point.role == GOODS else ():
            for part, merit in ways:
                need, worded = (part.worded or opener).split_need()
                text = (need if wish.frame == "{}" else "") + subject + self._after_name(worded, wish)
                yield part._replace(text=text), merit + gain

    def _after_name(self, worded: Worded, wish: Wish) -> str:
        point, reason = worded.point, worded.reason
        if reason and (point.is_whole(reason) or not worded.phrase):
            return f"，{reason}"
        if wish.frame == "{}" and forms.pattern("verbs_first").match(worded.phrase):
            return worded.text
        if wish.frame == "{}" and worded.is_noun:
            return "采用" + "，".join(filter(None, [worded.phrase, reason]))
        return f"，{worded.text}"

    def _set(self, parts: list[Part], wish: Wish, lot: Random) -> Draft:
        """Order the parts and punctuate them. Facts with no reason share a sentence, and uses come last."""
        first, *rest = parts
        worded = sorted((part.worded for part in rest if part.worded), key=lambda it: self._taste.place(it.point))
        ends = [it for it in worded if it.point.role in (GOODS, USE)]
        explained = [Part(it.text, it) for it in worded if it.reason and it not in ends]
        bare = [Part(it.text, it) for it in worded if not it.reason and it not in ends]
        opening = [first]
        are_labels = all(part.worded and part.worded.point.field != "details" for part in bare)
        if (
            0 < len(bare) <= MOST_BESIDE_NAME
            and are_labels
            and first.worded
            and first.worded.point.role == GOODS
            and self.name
        ):
            subject, name, reason = first.text.partition(f"{self.name}，")
            if name:
                opening, bare = [Part(subject + self.name, first.worded), *bare, Part(reason, first.worded)], []
        if wish.lengths == USUAL_LENGTHS:
            if bare:
                bare[0] = _linked(bare[0], lot)
            elif len(explained) > 1:
                explained[-1] = _linked(explained[-1], lot)
        last = [Part(it.text, it) for it in sorted(ends, key=lambda it: it.point.role == USE)]
        last += [Part(wish.closing, None)] if wish.closing else []
        pause = "；" if len(explained) == 2 or lot.random() < 0.5 else "。"
        sentences = [
            "，".join(part.text for part in opening),
            pause.join(part.text for part in explained[:2]),
            "；".join(part.text for part in explained[2:]),
            "，".join(part.text for part in bare),
            *(part.text for part in last),
        ]
        return Draft("。".join(filter(None, sentences)) + "。", [*opening, *explained, *bare, *last])


def _ways(wordings: Sequence[Worded]) -> Iterator[Option]:
    for place, worded in enumerate(it for it in wordings if it.reason):
        merit = worded.point.weight * SECOND_BEST**place
        yield Part(worded.text, worded), merit
        if gist := worded.gist():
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


def _linked(part: Part, lot: Random) -> Part:
    """Lead into the last facts, so that the copy does not read as a list."""
    text, worded = part
    if not (worded and worded.phrase and text.startswith(worded.phrase)):
        return part
    if forms.pattern("takes_also").match(text):
        return Part(f"还{text}", worded)
    is_labelled = worded.point.field == "attributes" and not forms.pattern("statements").search(worded.phrase)
    return Part(lot.choice(forms.table("links")) + text, worded) if worded.is_noun or is_labelled else part
