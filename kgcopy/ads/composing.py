"""The default ad, composed from the product's facts. A shorter one has fewer facts: no wording is ever cut."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from kgcopy.ads.limits import units
from kgcopy.phrasing.composer import Composer, Wish
from kgcopy.phrasing.naming import names, short_titles
from kgcopy.phrasing.points import GOODS, USE, Point
from kgcopy.phrasing.product import SHORT_TITLE, Product

SHORTEST_TITLE, SHORTEST_BODY = 5, 8  # characters
ENOUGH_FACTS = 3

Passes = Callable[[str], bool]


def is_grounded(product: Product, points: Sequence[Point]) -> bool:
    """A long title that yields no fact is a notice, or was misread: 小灯泡 may be a serum. A short one is a name."""
    is_named = bool(product.type) and len(product.reading.title) <= SHORT_TITLE
    return is_named or any(point.role not in (GOODS, USE) for point in points)


def compose_titles(product: Product, points: Sequence[Point], passes: Passes, limit: int, most: int) -> list[str]:
    """Return titles that name the goods, the fullest first. The page's own will do if it fits whole."""
    points = [point for point in points if not point.fact.endswith(("套装", "全套"))]  # these follow a name
    offered = dict.fromkeys([*short_titles(product, points, ()), *names(product), product.record.title.strip()])
    fitting = sorted((title for title in offered if units(title) <= limit), key=lambda it: len(it) < SHORTEST_TITLE)
    return list(islice(filter(passes, fitting), most))


def compose_bodies(product: Product, points: Sequence[Point], passes: Passes, limit: int, most: int) -> list[str]:
    facts = [point for point in points if point.role not in (GOODS, USE) and point.reasons]
    points = facts if len(facts) >= ENOUGH_FACTS else points  # what any such goods are for sells none of them
    return list(islice(_bodies(Composer(product, passes), points, limit), most))


def _bodies(composer: Composer, points: Sequence[Point], limit: int) -> Iterator[str]:
    """Each has clauses of its own. The title names the goods, so a body need not."""
    said, lengths = list[str](), range(min(SHORTEST_BODY, limit // 2), limit // 2 + 1)
    while True:
        drafts = (
            composer.compose(points, Wish(lengths, is_named=is_named, said=said, may_clip=False))
            for is_named in (False, True)
        )
        if not (draft := next(filter(None, drafts), None)):
            return
        said.append(draft.text)
        yield draft.text
