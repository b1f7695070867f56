"""Composed copy for one product as the controls ask, or the reason why there is none."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from kgcopy.copywriting.controls import is_audience, style_entity
from kgcopy.copywriting.request import ASPECTS, Controls
from kgcopy.copywriting.taste import leaning
from kgcopy.phrasing import forms
from kgcopy.phrasing.composer import USUAL_LENGTHS, Composer, Wish
from kgcopy.phrasing.naming import brand_of, short_titles
from kgcopy.phrasing.points import DESIGN, FIGURE, FUNCTION, GOODS, MATERIAL, Point, selling_points
from kgcopy.phrasing.product import Product
from kgcopy.phrasing.sentences import Draft, Part
from kgcopy.phrasing.taste import Taste
from knowledge.glossary import glossary_entities

KIND_LENGTHS = {"short_highlight": range(8, 23), "long_highlight": range(25, 46)}
KIND_ROLES = {
    "design": (DESIGN,),
    "material": (MATERIAL,),
    "function": (FUNCTION,),
    "feature": (FUNCTION, FIGURE, GOODS),
    "brand": (GOODS,),
}
ANY_LENGTH = range(4, 400)


class UnmetError(Exception):
    """A control cannot be obeyed for this product. The message says which, and why."""


class Commission:
    """One product and the controls. `passes` is the guard's verdict on a text."""

    def __init__(self, product: Product, controls: Controls, passes: Callable[[str], bool], taste: Taste) -> None:
        self._product, self._controls, self._passes = product, controls, passes
        self._points = selling_points(product)
        self._composer = Composer(product, self._points, passes, taste)

    def drafts(self, aspect_leanings: Mapping[str, float]) -> list[Draft]:
        """Return up to `n` drafts, or raise `UnmetError`."""
        controls = self._controls
        if controls.kind == "short_title":
            return self._short_titles()
        points, wish = self._chosen(aspect_leanings), self._wish()
        points = [*wish.required, *(point for point in points if point not in wish.required)]
        drafts: list[Draft] = []
        while len(drafts) < controls.n:
            draft = self._composer.compose(points, replace(wish, said=[draft.text for draft in drafts]))
            if not (draft and all(style in draft.text.lower() for style in controls.style)):
                break
            drafts.append(draft)
        if not drafts:
            raise UnmetError(self._why_not(points, wish))
        return drafts

    def _chosen(self, aspect_leanings: Mapping[str, float]) -> list[Point]:
        points, kind, aspect = self._points, self._controls.kind, self._controls.aspect
        if not points:
            raise UnmetError(self._nothing_to_say())
        if kind in KIND_ROLES and not (points := [point for point in points if point.role in KIND_ROLES[kind]]):
            raise UnmetError(f"--kind {kind}: the record states no {kind} that knowledge explains")
        if aspect in ASPECTS:
            points = [point for point in points if point.role in ASPECTS[aspect]]
        elif aspect:
            points = [it for it in points if leaning("，".join([it.fact, *it.reasons]), aspect_leanings) > 0]
        if not points:
            raise UnmetError(f"--aspect {aspect}: the record states no fact of that aspect that knowledge explains")
        return points

    def _wish(self) -> Wish:
        controls = self._controls
        lengths = KIND_LENGTHS.get(controls.kind or "", USUAL_LENGTHS)
        if controls.length:
            lengths = range(math.ceil(controls.length * 0.9), math.floor(controls.length * 1.1) + 1)
        is_named = lengths.stop > KIND_LENGTHS["long_highlight"].start and controls.kind != "short_highlight"
        wish = Wish(lengths, is_named=is_named)
        if controls.kind == "brand":
            wish = replace(wish, closing=self._about_the_brand())
        for word in controls.style:
            wish = self._in_style(wish, word, "--style")
        if controls.user and is_audience(controls.user) and controls.user not in controls.style:
            wish = self._in_style(wish, controls.user, "--user")
        return wish

    def _in_style(self, wish: Wish, word: str, flag: str) -> Wish:
        """A word that the record has is explained like any fact. Another frames the product's name, or closes."""
        own = (point for point in self._points if point.fact.lower() == word and point.role != GOODS)
        if point := next(own, None):
            return replace(wish, required=[*wish.required, point])
        frame, closing = forms.in_style(word, style_entity(word), self._product.kind)
        is_risky = forms.pattern("vulnerable").search(word) and word not in self._product.record.title
        if is_risky or not self._passes(closing):
            raise UnmetError(f"{flag} {word}: the record does not support it")
        is_free = wish.frame == "{}" and self._composer.name and wish.is_named
        return (
            replace(wish, frame=frame)
            if is_free
            else replace(wish, closing="，".join(filter(None, [wish.closing, closing])))
        )

    def _about_the_brand(self) -> str:
        if not (brand := brand_of(self._product)):
            raise UnmetError("--kind brand: the record names no brand")
        entity = glossary_entities("brand").get(brand)
        sentences = [*([f"{brand}是{entity.description}"] if entity else []), f"由{brand}出品"]
        if not (sentence := next(filter(self._passes, sentences), None)):
            raise UnmetError(f"--kind brand: the guard does not pass {brand}")
        return sentence

    def _short_titles(self) -> list[Draft]:
        controls, lengths = self._controls, self._wish().lengths if self._controls.length else ANY_LENGTH
        titles = short_titles(self._product, self._points, controls.style)
        fitting = [title for title in titles if len(title) in lengths and self._passes(title)][: controls.n]
        if not fitting:
            raise UnmetError(
                "--kind short_title: no title passes the guard with these controls"
                if self._product.type
                else self._nothing_to_say()
            )
        return [Draft(title, [Part(title, None)]) for title in fitting]

    def _why_not(self, points: Sequence[Point], wish: Wish) -> str:
        controls = self._controls
        if not self._composer.compose(self._points, Wish(ANY_LENGTH)):
            return self._nothing_to_say()
        longest = self._composer.compose(points, replace(wish, lengths=ANY_LENGTH))
        if longest and not wish.is_usual:
            asked = f"--length {controls.length}" if controls.length else f"--kind {controls.kind}"
            if len(longest.text) < wish.lengths.start:
                return (
                    f"{asked}: the record's facts fill only {len(longest.text)} characters. Add attributes or details"
                )
            return (
                f"{asked}: no wording of the record's facts has {wish.lengths.start} to {wish.lengths[-1]} characters"
            )
        return ": ".join(filter(None, [", ".join(self._asked()), "no copy passes the guard"]))

    def _asked(self) -> Iterator[str]:
        controls = self._controls
        asked = {
            "kind": controls.kind,
            "aspect": controls.aspect,
            "user": controls.user,
            "style": " ".join(controls.style),
        }
        return (f"--{name} {value}" for name, value in asked.items() if value)

    def _nothing_to_say(self) -> str:
        if not self._product.type:
            return "the record leaves it unsure what the product is, and states no other selling point"
        return f"the record states no selling point, and knowledge has none for {self._product.type}"
