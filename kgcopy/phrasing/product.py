"""A product as copy sees it: what is sure of it, and what may not be said of it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from kgcopy.guard.evidence import Evidence
from kgcopy.phrasing import forms
from kgcopy.phrasing.purpose import SHORT_TITLE, Recast, is_holder, recast, warned_of
from knowledge.entity import Entity
from knowledge.glossary import glossary_entities
from knowledge.products.model import BOOKS
from knowledge.products.reader import ProductReader
from knowledge.products.record import MAJOR_SHARE, SURE, Fact, Reading, Record
from knowledge.products.wording import broader_kinds
from knowledge.text.finding import occurrences
from knowledge.text.normalizing import normalize, spelling

LIKELY = 0.55  # confidence in a type
PRINT = "印花"
SHOP_NAME = 3  # a picture in a long title's first characters is part of a name, as 小猪 is of 恋小猪

_ABBREVIATION = re.compile(r"(?<![\dA-Za-z.·/-])(?!ins)[a-z]{1,3}(?![\dA-Za-z-])")  # t恤, tpe
_TIMES = re.compile(r" ?[*x×] ?(?!1\D)\d")


@dataclass(frozen=True)
class Product:
    record: Record
    reading: Reading

    @property
    def evidence(self) -> Evidence:
        return Evidence(self.record, self.reading)

    @cached_property
    def normalized_title(self) -> str:
        """The title as it was read, without the tail that describes one SKU or a gift."""
        return normalize(self.reading.title)

    @cached_property
    def type(self) -> str | None:
        """What is sold, if that is sure. A short title ends in its goods, so in 牙刷旅行盒 it is no toothbrush."""
        reading, title = self.reading, self.normalized_title
        if not (reading.is_sure and reading.product_type):
            return None
        parent, worn = reading.entity.parent if reading.entity else None, forms.table("worn")
        if parent and reading.broader_kind == "服装" and not forms.is_of(parent, worn):  # 篮球, in 篮球背心
            return None
        if any(
            fact.share and fact.share < MAJOR_SHARE and fact.attribute in reading.product_type for fact in reading.facts
        ):
            return None  # 蚕丝被, a tenth of it silk
        if forms.pattern("sets").search(reading.product_type) and not self._has_fitting_facts():
            return None
        if not reading.entity and (reading.broader_kind == BOOKS or f"的{reading.product_type}" in title):
            return None  # cut from a book's name or a sentence, as 自己书 from 做最好的自己书
        if len(title) > SHORT_TITLE or reading.product_type not in title:
            return reading.product_type
        tail = forms.pattern("after_goods").sub(" ", title.rpartition(reading.product_type)[2])
        if any(it.value == tail and it.entity and it.entity.parent == "口味" for it in reading.facts):  # 牛奶草莓
            return None
        classes = (glossary_entities("product").get(word) for word in broader_kinds("wide") if tail.endswith(word))
        if any(it and it.parent == parent for it in classes):  # it names their class again, as in 草莓新鲜水果
            return reading.product_type
        is_worn = forms.is_of(reading.broader_kind, worn)  # 凉鞋绑带 is a sandal, and 瑜伽垫绑带 no mat
        if not is_worn and len(tail) == 2 and tail[0] not in "带有无含配" and forms.pattern("other_goods").match(tail):
            return None
        for words in sorted([it.value for it in reading.facts] + [it.value for it in reading.denied], key=len)[::-1]:
            tail = tail.replace(words, " ")
        return None if forms.pattern("other_goods").match(tail) else reading.product_type

    def _has_fitting_facts(self) -> bool:
        """A 四件套 may be bedding or skin care. False if the facts have selling points only for other goods."""
        reading = self.reading
        entities = [fact.entity for fact in reading.facts if fact.entity and fact.entity.points]
        return not entities or any(it.points_for(reading.product_type, reading.broader_kind) for it in entities)

    @property
    def kind(self) -> str | None:
        """The broader kind, if that is sure. It is where the doubt is only between names, as 神仙水 and 精华液."""
        reading = self.reading
        if self.recast:
            return self.recast.kind
        is_listed = reading.entity and reading.entity.parent == reading.broader_kind
        is_agreed = (is_listed or reading.is_for_the_body) and LIKELY <= reading.confidence < SURE
        return reading.broader_kind if self.type or (is_agreed and len(reading.title) > SHORT_TITLE) else None

    @cached_property
    def recast(self) -> Recast | None:
        return recast(self.record, self.reading)

    @property
    def usual_type(self) -> str | None:
        """The type, if what is known of such goods holds of these."""
        return None if self.recast else self.type

    @cached_property
    def goods(self) -> Entity | None:
        """The entity that says what such goods are for. A dog's cake is no snack, and 合金项链 no 金项链."""
        reading = self.reading
        if not self.type:
            return None
        if self.recast:
            return self.recast.entity
        if not (entity := reading.entity):  # 表带 or 巴旦木, sold by itself
            return glossary_entities("part").get(self.type) or glossary_entities("material").get(self.type)
        start = self.normalized_title.find(self.type) + len(self.type) - len(entity.name)
        is_split = entity.name.lower() != self.type and any(
            it.start < start < it.end for it in reading.facts if it.field == "title"
        )
        if is_split or entity.parent not in (self.kind, None):
            return None
        return entity if entity.points else glossary_entities("product").get(entity.canonical or "", entity)

    @property
    def is_ordinary(self) -> bool:
        """Whether unknown goods may be taken for others that end alike. 消毒灯 is no lamp to read by."""
        reading = self.reading
        is_plain = len(reading.title) > SHORT_TITLE or reading.is_edible or self.kind == "宠物食品"
        return is_plain and not self.recast and not any(it.is_warning for it in reading.denied)

    @cached_property
    def own_facts(self) -> list[Fact]:
        """The facts that surely hold of this very product."""
        end = len(self.normalized_title)
        named = [_as_print(fact) for fact in self.reading.facts if fact.field != "title" or fact.end <= end]
        stated = _without_variants([fact for fact in named if fact.field != "details"])
        detailed = [fact for fact in _without_variants(named) if fact.field == "details"]
        return [fact for fact in (*stated, *detailed) if not self._is_doubtful(fact)]

    @cached_property
    def _has_traces(self) -> bool:
        texts = (text for text in (self.record.attributes, self.record.details) if text)
        return any(forms.pattern("traces").search(normalize(text)) for text in texts)

    def _is_doubtful(self, fact: Fact) -> bool:
        if fact.value in (self.reading.brand or ""):
            return True
        if fact.attribute in ("成分", "口味") and self._has_traces:
            return True
        if fact.entity and fact.entity.parent == "材质" and (attributes := normalize(self.record.attributes or "")):
            is_lesser = any(fact.value in rest for rest in re.findall("[、+][^;]*", attributes))  # 填充:海绵、乳胶
            others = (it.entity for it in self.reading.facts if it.field == "attributes" and it.entity)
            is_unconfirmed = fact.value[-1] not in attributes and any(it.parent == "材质" for it in others)
            if is_lesser or (is_unconfirmed and len(self.reading.title) <= SHORT_TITLE):  # 水晶吊灯, of acrylic
                return True
        return fact.field == "title" and (
            _is_aside(fact, self) or _is_one_size_of_several(fact.value, self.record.title)
        )

    def spelt(self, words: str, field: str) -> str:
        """Return normalised words as the record spells them."""
        spelt = spelling(words, getattr(self.record, field) or "") if words != words.upper() else words
        return _ABBREVIATION.sub(lambda letters: letters[0].upper(), spelt)

    def clashes_with(self, words: str) -> bool:
        """Whether the words are for another buyer, season or garment than this product's."""
        return bool(self._clashes and self._clashes.search(words))

    @cached_property
    def _clashes(self) -> re.Pattern[str] | None:
        return forms.clashes(f"{self.reading.title} {self.record.category or ''} {_buyers(self.record)}")

    @cached_property
    def _warned_of(self) -> re.Pattern[str] | None:
        return warned_of(self.reading)

    def may_say(self, reason: str) -> bool:
        """Only sure food is eaten or drunk, only sure cosmetics go on the body, and no use is against a warning."""
        if self.clashes_with(reason) or (self._warned_of and self._warned_of.search(reason)):
            return False
        doubted = {
            "eating": ("edible", self.reading.is_edible),
            "applying": ("for_the_body", self.reading.is_for_the_body),
        }
        return not any(
            forms.pattern(talk).search(reason)
            for talk, (kinds, is_sure) in doubted.items()
            if not self.usual_type or (forms.is_of(self.kind, kinds) and not is_sure)
        )


def read_products(rows: Iterable[Mapping[str, Any]], reader: ProductReader) -> list[Product]:
    records = list(map(Record.of, rows))
    return list(map(Product, records, reader.read(records)))


def _as_print(fact: Fact) -> Fact:
    """Knowledge has nothing on 动物印花, but all that it says of 印花 holds."""
    if fact.entity or not fact.value.endswith(PRINT):
        return fact
    return fact._replace(value=PRINT, start=fact.end - len(PRINT), entity=glossary_entities("style")[PRINT])


def _is_aside(fact: Fact, product: Product) -> bool:
    """超人 on a razor is no picture, and a food named after the goods is as often a serving idea as an ingredient."""
    title, sold = product.normalized_title, product.reading.product_type or ""
    if (
        fact.attribute == "图案"
        and fact.start < SHOP_NAME
        and len(title) > SHORT_TITLE
        and fact.value not in forms.words("patterns")
    ):
        return True
    if fact.entity and fact.entity.kind in ("function", "benefit") and fact.value in sold:
        return not product.goods  # a stove's 防风圈 keeps no one warm
    if fact.attribute == "材质" and forms.pattern("tools").match(title, fact.end):  # 麂皮刷 is for suede
        return True
    if fact.attribute == "材质" and forms.pattern("shapeless").search(sold):  # 硅胶干燥剂 does not bend
        return True
    if fact.entity and fact.entity.kind == "scene" and product.reading.denied and is_holder(sold):  # an empty 伴手礼袋
        return title.startswith(sold, fact.end)
    if product.reading.broader_kind == "配件" and forms.pattern("host_models").fullmatch(title, fact.start, fact.end):
        return True
    if fact.attribute in ("图案", "风格") and not forms.is_of(product.kind, forms.table("decorated")):
        return bool(fact.entity and fact.entity.points_for(None))
    if not (fact.attribute == "成分" and forms.is_of(product.kind, "edible")):
        return False
    return fact.start > title.find(product.type or "")


def _is_one_size_of_several(value: str, title: str) -> bool:
    """Whether the title gives another size in the same unit, as in 350/500ml, or makes it one of a pack: 65g*6."""
    if not (figure := re.fullmatch(r"[\d.]+(\D+)", value)):
        return False
    text = f"{normalize(title)} "
    sizes = set(re.findall(rf"[\d.]++(?=(?:/[\d.]++){{0,5}}{re.escape(figure[1])})", text))
    return len(sizes) > 1 or any(_TIMES.match(text, end) for _, end in occurrences(value, text))


def _without_variants(facts: Sequence[Fact]) -> list[Fact]:
    """Where a record gives several sizes, flavours or cuts, it does not say which is this product's."""
    groups = [(fact, _choices(fact)) for fact in facts]
    values = Counter(group for group, _ in {(group, fact.value) for fact, own in groups for group in own})
    stated = {fact.attribute for fact in facts if fact.field == "attributes"}
    return [
        fact
        for fact, own in groups
        if all(values[group] == 1 for group in own) or (fact.field == "attributes" and fact.attribute in stated)
    ]


def _choices(fact: Fact) -> list[str]:
    """Return the choices, such as a size or a sleeve's length, that the fact is one answer to."""
    is_variant = fact.value[0].isdigit() or fact.attribute in ("口味", "香型")
    return [fact.attribute] if is_variant else forms.lines_with("exclusive", fact.value)


def _buyers(record: Record) -> str:
    """Return whom the attributes say that the product is for."""
    return " ".join(re.findall(r"适用(?:对象|人群|性别)?[:：#]\s*(\w{1,12})", record.attributes or ""))
