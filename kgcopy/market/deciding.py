"""From what an operator asks for to the decisions that record it. What could have no effect is refused."""

import re

from kgcopy.market.tags import TYPED
from kgcopy.market.view import View
from knowledge.linking.names import name_key
from recall.curation.curation import PENDING, REJECTED
from recall.curation.decisions import Decision
from warehouse.errors import InputError

_BETWEEN_WORDS = re.compile(r"(?<=\w)\s*[、，,；;]\s*(?=\D)")


def approve(view: View, tags: list[str], top: int | None) -> list[Decision]:
    if top is not None:
        if top < 1:
            raise InputError(f"Cannot approve the top {top} tags. Give --top 1 or more.")
        strongest = [tag for tag in view.tags if tag.status != REJECTED and tag.kind != TYPED][:top]
        tags = [*tags, *(tag.tag for tag in strongest if tag.status == PENDING)]
        if not tags:
            return []
    return judge("approve", tags)


def judge(action: str, tags: list[str]) -> list[Decision]:
    return [Decision(action=action, tag=tag) for tag in _some(tags, f"tag to {action}")]


def rename(view: View, tag: str, name: str, list_titles: list[str]) -> list[Decision]:
    decision = Decision(action="rename", tag=tag.strip(), into=name.strip())
    own = set(map(name_key, view.curation.find(tag).names))
    taken = {name_key(taken) for other in view.tags for taken in (other.tag, *other.aliases)}
    taken.update(name_key(taken) for other in view.curation.tags() for taken in other.names)
    taken.update(map(name_key, list_titles))
    if not own & taken:
        raise InputError(f"There is no tag {tag!r} to rename. Add one with `kgcopy curate approve`.")
    if name_key(name) in taken - own:
        raise InputError(f"There is already a tag {name!r}. To make the two one, use `kgcopy curate merge`.")
    return [decision]


def merge(view: View, tags: list[str], into: str) -> list[Decision]:
    decisions = [Decision(action="merge", tag=tag, into=into.strip()) for tag in _some(tags, "tag to merge")]
    names = set(map(name_key, view.curation.find(into).names))
    for tag in tags:
        if name_key(tag) in names:
            raise InputError(f"{tag!r} and {into!r} are already one tag.")
    return decisions


def define(view: View, tag: str, products: list[str]) -> list[Decision]:
    return [_about(view, product, "example", tag) for product in _some(products, "example product")]


def pin(view: View, tag: str, product: str, position: int) -> list[Decision]:
    decision = _about(view, product, "pin", tag, position)
    if problem := view.curator.pin_problem(view.curation.find(tag), view.curator.row(product)):
        raise InputError(f"Cannot pin {product} to {tag}: {problem}.")
    return [decision]


def ban(view: View, products: list[str], words: list[str], categories: list[str], tag: str | None) -> list[Decision]:
    _some([*products, *words, *categories], "product, word or category to ban")
    shelf, words = tag and tag.strip(), [word for listed in words for word in _BETWEEN_WORDS.split(listed)]
    for category in categories:
        if not view.curator.bans.in_categories([category]).any():
            raise InputError(
                f"No product has the category {category!r}. "
                'See them with `kgcopy sql "select distinct category from products"`, or ban it as a word.'
            )
    return [
        *(_about(view, product, "ban", shelf) for product in products),
        *(Decision(action="ban", tag=shelf, word=word.strip()) for word in words),
        *(Decision(action="ban", tag=shelf, category=category.strip()) for category in categories),
    ]


def _about(view: View, product: str, action: str, tag: str | None, position: int | None = None) -> Decision:
    listing = view.curator.index.products.slice(view.curator.row(product), 1).to_pylist()[0]
    facts = {name: listing[name] or None for name in ("title", "brand", "product_type")}
    return Decision(action=action, tag=tag and tag.strip(), product=listing["id"], position=position, **facts)


def _some(values: list[str], what: str) -> list[str]:
    if not values:
        raise InputError(f"Name at least one {what}.")
    return list(dict.fromkeys(value.strip() for value in values))
