"""The names that the reader knows: the glossary's and those of a shop's own entities."""

from collections.abc import Container, Iterable
from functools import cache, cached_property

import numpy as np

from knowledge.entity import LONGEST_NEED, SHOPPING_KINDS, VAGUE, Entity
from knowledge.glossary import glossary_entities
from knowledge.products.wording import broader_kinds
from knowledge.text.finding import name_finder
from knowledge.text.normalizing import normalize
from knowledge.text.segmenter import Segmenter


class Names:
    """Normalised names, numbered. Each array has a last row for "no name", which the number -1 finds."""

    def __init__(self, own: Iterable[Entity] = (), without: Container[str] = ()) -> None:
        """Training leaves names out, to learn how to read goods that it does not know."""
        self.senses = {key: senses for key, senses in _glossary_senses().items() if key not in without}
        for entity in map(self._placed, list(own)):
            for key in {normalize(name) for name in (entity.name, *(entity.aliases or ()))} - {""}:
                self._add(key, entity)
        self.keys, self.sense_lists = list(self.senses), list(self.senses.values())
        self.numbers = {key: number for number, key in enumerate(self.keys)}
        self.finder = name_finder(self.keys)

        bits = {kind: 1 << place for place, kind in enumerate(SHOPPING_KINDS)}
        masks = [sum({bits.get(sense.kind or "", 0) for sense in senses}) for senses in self.senses.values()]
        self.word_kinds = (np.array([*masks, 0])[:, None] >> np.arange(len(SHOPPING_KINDS)) & 1).astype(bool)
        self.is_goods = self.word_kinds[:, 0].copy()
        self.goods = list(map(_goods_among, self.sense_lists))
        codes = {kind: code for code, kind in enumerate([*broader_kinds(), VAGUE])}
        parents = np.array([codes.get(goods.parent or "", -1) if goods else -1 for goods in [*self.goods, None]])
        self.is_vague = parents == codes[VAGUE]
        self.parents = np.where(self.is_vague, -1, parents)  # places in `broader_kinds()`
        self.is_wide = np.array([*map({*broader_kinds(), *broader_kinds("wide")}.__contains__, self.keys), False])
        for number in (number for number, senses in enumerate(self.sense_lists) if len(senses) > 1):
            kinds = {sense.parent for sense in self.sense_lists[number] if sense.kind == "product" and sense.builtin}
            if len(kinds) > 1 and self.sense_lists[number][0].builtin:  # 笔记本 may be either
                self.parents[number] = -1

        # 法式复古 names a shelf, but says two things of a product.
        is_need = self.word_kinds[:-1, SHOPPING_KINDS.index("style") : SHOPPING_KINDS.index("brand")].any(axis=1)
        is_pair = [len(key) == 4 and key[:2] in self.numbers and key[2:] in self.numbers for key in self.keys]
        self.is_phrase = is_need & is_pair & ~self.is_goods[:-1]

    def goods_named(self, key: str) -> Entity | None:
        return self.goods[self.numbers[key]] if key in self.numbers else None

    def canonical(self, name: str) -> str:
        """Return the usual name of these goods, normalised."""
        goods = self.goods_named(key := normalize(name))
        return (goods.canonical or goods.name).lower() if goods else key

    def has_kind(self, kind: str) -> np.ndarray:
        return self.word_kinds[:, SHOPPING_KINDS.index(kind)]

    @cached_property
    def segmenter(self) -> Segmenter:
        """It keeps only the glossary's words whole, so a title is cut alike in every shop."""
        return glossary_segmenter()

    def _placed(self, entity: Entity) -> Entity:
        """Follow a parent such as 饼干 up to its broader kind. What has a broader kind is goods."""
        above = _goods_among(self.senses.get(normalize(entity.parent or ""), []))
        parent = next((kind for kind in (entity.parent, above and above.parent) if kind in broader_kinds()), None)
        return entity._replace(kind="product", parent=parent) if parent and entity.kind in (None, "product") else entity

    def _add(self, key: str, entity: Entity) -> None:
        """A shop's entity goes first, and takes what it leaves unsaid from the glossary's of its kind."""
        senses = self.senses.get(key, [])
        twin = next((sense for sense in senses if entity.kind in (None, sense.kind)), None)
        if twin:
            entity = entity._replace(
                kind=twin.kind,
                parent=entity.parent if entity.parent in broader_kinds() else twin.parent,
                canonical=entity.canonical or twin.canonical,
                uses=entity.uses or twin.uses,
                points=entity.points or twin.points,
            )
        self.senses[key] = [entity, *(sense for sense in senses if sense is not twin)]


def _goods_among(senses: list[Entity]) -> Entity | None:
    """A name with a vague sense, such as 套装, is vague."""
    goods = [sense for sense in senses if sense.kind == "product"]
    return max(goods, key=lambda sense: (not sense.builtin, sense.parent == VAGUE)) if goods else None


@cache
def _glossary_senses() -> dict[str, list[Entity]]:
    senses: dict[str, list[Entity]] = {}
    for kind in SHOPPING_KINDS:
        for entity in glossary_entities(kind).values():
            senses.setdefault(entity.name.lower(), []).append(entity)
    return senses


@cache
def glossary_segmenter() -> Segmenter:
    things = ("product", "part", "material", "function", "brand")
    return Segmenter(
        key for key, senses in _glossary_senses().items() if len(key) <= LONGEST_NEED or senses[0].kind in things
    )
