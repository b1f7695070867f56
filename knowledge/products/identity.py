"""What is sold: the model's choice as a name, a broader kind and a confidence."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from knowledge.entity import Entity
from knowledge.products.model import BOOKS, Evidence, TypeModel
from knowledge.products.record import LONGEST_TEXT, Record
from knowledge.products.wording import broader_kinds, pattern
from knowledge.text.denial import find_denials, is_denied
from knowledge.text.normalizing import simplify

SURELY = 0.85  # the chance of a group of kinds, such as all foods, from which unlisted goods are of it
LEAST_BY_CATEGORY = 0.1  # the chance of that group, going by the category alone
FROM_CATEGORY = 0.85  # the confidence in a category that names goods, where the title names none
GUESSED, LEAST_GUESS = 0.75, 0.15  # the most confidence in goods that nothing names, and the least share for a guess
MOST_MENTIONS = 50  # of one rule that are checked in a record
LEAST_FOR_AN_ENTITY = 0.03  # the chance of its kind; below it, the word has another sense, as 豆腐 has in cat litter
SHORT_DETAILS = 60  # characters; a longer page may mention anything
DOUBTED = 0.4  # the most confidence in food or a cosmetic that the record gives cause to doubt


class Identity(NamedTuple):
    """The fields of `Reading` that say what is sold."""

    product_type: str | None
    canonical: str | None
    confidence: float
    broader_kind: str
    is_goods: bool
    is_edible: bool
    is_for_the_body: bool
    entity: Entity | None


NOTHING_SOLD = Identity(None, None, 0.0, "非商品", False, False, False, None)


def identify(evidence: Evidence, model: TypeModel) -> list[Identity]:
    titles, spans, names, kinds = evidence.titles, evidence.spans, evidence.names, broader_kinds()
    bags = model.bags(titles), model.bags(evidence.categories)
    choices = model.choose(evidence, *bags, model.scores(model.features(evidence, *bags)))
    is_written = choices.candidate >= 0
    start, end, ending, ending_size = (
        np.append(values, 0)[choices.candidate] for values in (spans.start, spans.end, spans.ending, spans.ending_size)
    )
    is_known = ~is_written | (ending_size == end - start)
    goods = np.where(is_written, np.where(is_known | (ending_size > 1), ending, -1), evidence.category_goods)
    confidence = np.where(is_written, model.confidence(choices), FROM_CATEGORY * (goods >= 0))

    shares = model.kind_shares(choices)
    if len(unnamed := np.flatnonzero(~is_written & (goods < 0))):
        nearest, share = model.nearest_goods(bags[0].vectors[unnamed], names)
        is_book = shares[unnamed, kinds.index(BOOKS)] >= 0.5  # a book's title names its subject, and seldom the goods
        goods[unnamed] = np.where(is_book, names.numbers[BOOKS], np.where(share >= LEAST_GUESS, nearest, -1))
        chances = np.where(is_book, shares[unnamed, kinds.index(BOOKS)], share * (share >= LEAST_GUESS))
        confidence[unnamed] = GUESSED * chances
    is_own = np.array([bool(entity and not entity.builtin) for entity in map(names.goods.__getitem__, goods.tolist())])
    is_placed = is_own & (goods >= 0) & (names.parents[goods] >= 0)  # a shop's word for its own goods is taken
    shares[is_placed] = np.eye(len(kinds))[names.parents[goods[is_placed]]]
    by_category = np.exp(bags[1].kinds)[evidence.category]

    def is_surely(group: str) -> list[bool]:
        is_member = np.isin(kinds, broader_kinds(group))
        is_allowed = ~evidence.has_category | (by_category @ is_member >= LEAST_BY_CATEGORY)
        is_listed = is_written & is_known & np.append(is_member, False)[names.parents[goods]]
        return ((shares @ is_member >= np.where(is_listed, 0.5, SURELY)) & is_allowed).tolist()

    parent = np.where(goods >= 0, names.parents[goods], -1)
    is_apt = (parent < 0) | (np.take_along_axis(shares, parent[:, None], 1)[:, 0] >= LEAST_FOR_AN_ENTITY)
    identities, not_goods = [], broader_kinds("not_goods")
    columns = (
        each.tolist() for each in (start, end, goods, is_known, is_apt, confidence.round(3), shares.argmax(axis=1))
    )
    for first, last, number, known, apt, chance, kind, is_edible, is_for_the_body in zip(
        *columns, is_surely("edible"), is_surely("for_the_body"), strict=True
    ):
        entity = names.goods[number] if number >= 0 else None
        name = titles.text[first:last] or (names.keys[number] if entity else None)
        if entity and (len(names.sense_lists[number]) > 1 or not apt) and entity.builtin:
            entity = _sense_of_kind(names.sense_lists[number], kinds[kind]) or (entity if apt else None)
        canonical = (entity.canonical or entity.name) if entity and known else name
        if name and canonical and canonical.startswith(name) and last and titles.text.startswith(canonical, first):
            name = canonical  # a variety such as 红富士 is not cut from the goods that follow it
        uses = kinds[kind] not in not_goods, is_edible, is_for_the_body
        identities.append(Identity(name, canonical, chance, kinds[kind], *uses, entity))
    return identities


def is_question(record: Record, title: str, identity: Identity) -> bool:
    """A book may be named so, and a record that says more than its normalised `title` is a listing."""
    return not any(record[1:]) and identity.broader_kind != BOOKS and bool(pattern("question").search(title[-30:]))


def _sense_of_kind(senses: list[Entity], kind: str) -> Entity | None:
    fitting = [sense for sense in senses if sense.kind == "product" and sense.parent == kind]
    return max(fitting, key=lambda sense: bool(sense.sense), default=None)


def overruled(identity: Identity, record: Record) -> Identity:
    """Heed any part of the record that says that a seeming food, cosmetic or lamp is not for people's ordinary use."""
    if identity.broader_kind == "灯具" and says("not_for_lighting", simplify(record.title).lower()):
        return identity._replace(broader_kind="生活电器")
    is_food = identity.is_edible or identity.broader_kind in broader_kinds("edible")
    is_cosmetic = identity.is_for_the_body or identity.broader_kind in broader_kinds("for_the_body")
    if not (is_food or is_cosmetic):
        return identity
    about, details = ";".join(filter(None, (record.category, record.title, record.attributes))), record.details or ""
    text = simplify(f"{about};{details}"[:LONGEST_TEXT])
    doubted = identity._replace(is_edible=False, is_for_the_body=False)
    if says("for_animals", text):
        return doubted._replace(broader_kind="宠物食品" if is_food else "宠物用品", entity=None)
    if len(details) > SHORT_DETAILS:
        details = ""
    about = simplify(f"{about};{details}"[:LONGEST_TEXT])
    is_doubted = says("not_for_people", about) or (is_food and says("not_food", simplify(record.title)))
    if is_doubted or pattern("not_to_eat" if is_food else "not_to_apply").search(text):
        return doubted._replace(confidence=min(identity.confidence, DOUBTED), entity=None)
    return identity._replace(broader_kind="婴儿食品") if is_food and says("for_infants", about) else identity


def says(rule: str, text: str) -> bool:
    starts = [found.start() for found in islice(pattern(rule).finditer(text), MOST_MENTIONS)]
    denials = find_denials(text) if starts else []
    return any(not is_denied(denials, start) for start in starts)
