"""The default ad, composed from the product's facts. A shorter one has fewer facts: no wording is ever cut."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from kgcopy.ads.limits import units
from kgcopy.ads.quoting import SHORTEST_CLAUSE, Quoter, joined
from kgcopy.phrasing import forms
from kgcopy.phrasing.composer import Composer, Wish
from kgcopy.phrasing.naming import names, short_titles
from kgcopy.phrasing.points import GOODS, USE, Point, selling_points
from kgcopy.phrasing.product import LIKELY, Product
from kgcopy.phrasing.purpose import SHORT_TITLE

SHORTEST_TITLE, SHORTEST_BODY = 5, 8  # characters
ENOUGH_FACTS = 3

Passes = Callable[[str], bool]


def compose(
    product: Product, passes: Passes, title_limit: int, body_limit: int, most: int
) -> tuple[list[str], list[str]]:
    """Return titles and bodies. Where the facts give none, or cannot be trusted, the title is quoted."""
    points, titles, bodies = selling_points(product), list[str](), list[str]()
    if _is_grounded(product, points) and not _is_bundle(product):
        titles = _titles(product, points, passes, title_limit, most)
        bodies = list(islice(_bodies(product, points, passes, body_limit), most))
    if (titles and bodies) or not _may_quote(product):
        return titles, bodies
    quoter = Quoter(product)
    if not bodies:
        body = joined(list(filter(passes, quoter.clauses())), body_limit)
        bodies = [body] if body and passes(body) else []
    quoted = [it for it in quoter.titles() if units(it) <= title_limit and passes(it)]
    titles = list(dict.fromkeys([*titles, *quoted]))
    return sorted(titles, key=lambda title: (len(title) < SHORTEST_CLAUSE, f"{title}。" in bodies))[:most], bodies


def _may_quote(product: Product) -> bool:
    """A title with no sign of goods may be a notice."""
    reading = product.reading
    return bool(reading.product_type and (reading.brand or reading.facts or reading.confidence >= LIKELY))


def _is_bundle(product: Product) -> bool:
    """In 油烟机搭配不锈钢灶具 the steel is the hob's."""
    _, _, after = product.reading.title.partition(product.type or " ")
    return bool(forms.pattern("bundle").match(after) or re.search(r"[一-鿿]\+[一-鿿]", product.reading.title))


def _is_grounded(product: Product, points: Sequence[Point]) -> bool:
    """A long title that yields no fact is a notice, or was misread: 小灯泡 may be a serum. A short one is a name."""
    is_named = bool(product.type) and len(product.reading.title) <= SHORT_TITLE
    return is_named or any(point.role not in (GOODS, USE) for point in points)


def _titles(product: Product, points: Sequence[Point], passes: Passes, limit: int, most: int) -> list[str]:
    """Return titles that name the goods, the fullest first. The page's own will do if it fits whole."""
    leading = [point for point in points if not point.fact.endswith(("套装", "全套"))]  # these follow a name
    offered = dict.fromkeys(
        [*short_titles(product, leading, ()), *names(product, points), product.record.title.strip()]
    )
    fitting = sorted((title for title in offered if units(title) <= limit), key=lambda it: len(it) < SHORTEST_TITLE)
    return list(islice(filter(passes, fitting), most))


def _bodies(product: Product, points: Sequence[Point], passes: Passes, limit: int) -> Iterator[str]:
    """Each has clauses of its own. The title names the goods, so a body need not."""
    composer = Composer(product, points, passes)
    facts = [point for point in points if point.role not in (GOODS, USE) and point.reasons]
    points = facts if len(facts) >= ENOUGH_FACTS else points  # what any such goods are for sells none of them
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
