"""A product page's first sentence: what is sold, and its chief facts. It adds nothing that the page does not say."""

import re
from collections import defaultdict
from collections.abc import Iterator

from kgcopy.phrasing import forms
from kgcopy.phrasing.naming import names
from kgcopy.phrasing.points import DESIGN, FIGURE, FUNCTION, MATERIAL, USE, Point, selling_points
from kgcopy.phrasing.product import Product
from kgcopy.summaries.wording import pattern
from knowledge.products.reader import glossary_reader, read_product
from knowledge.products.record import Record
from knowledge.text.normalizing import normalize

MOST_FACTS = 8
MIXED_COLOURS = ("纯色", "撞色", "拼色", "花色", "彩色", "图片色")
ORDER = (MATERIAL, DESIGN, FIGURE, FUNCTION, USE)
FRAMES = {
    "面料": "采用{}面料",
    "材质": "采用{}材质",
    "版型": "采用{}的版型",
    "设计": "带有{}的设计",
    "工艺": "运用了{}工艺",
    "图案": "配有{}图案",
    "风格": "整体是{}风格",
    "效果": "有{}的效果",
    "特点": "具有{}的特点",
}


def introduce(title: str, text: str, most: int) -> str:
    """Return a sentence of up to `most` characters, or nothing.

    Facts come from the title and from labelled values. A loose word may be a point on a scale, as 修身 and 宽松 are.
    """
    record = Record(title, attributes=";".join(_labelled(text)) or None)
    product = Product(record, read_product(record))
    points = selling_points(product)
    name = next(names(product, points), "")
    points = [
        point
        for point in points
        if point.phrases and point.reasons and point.role in ORDER and point.fact.lower() not in name.lower()
    ]
    subject = f"这{forms.measure_word(product.type or '', product.kind)}{name or '商品'}"
    closing, points = _closing(product, name, points), [point for point in points if point.role != USE]
    sentences = (
        _sentence(subject, points[:count], closing)
        for count in range(min(len(points), MOST_FACTS), -1, -1)
        if count or (name and closing)
    )
    plain = [f"这是一{subject[1:]}。"] * bool(name)
    return next((it for it in (*sentences, *plain) if len(it) <= most), "")


def _labelled(text: str) -> Iterator[str]:
    """Yield label:value. A table that lost its cells runs them together, as in 领型圆领袖长短袖."""
    for clause in re.split(r"[,。;\n]", normalize(text.replace("\n", ";"))):
        labels = list(pattern("attribute").finditer(clause))
        for label, end in zip(labels, [*(it.start() for it in labels[1:]), len(clause)], strict=False):
            value = clause[label.end() : end]
            is_table = len(labels) > 2 or (value.startswith(":") and not label.start())
            value = value.strip(": ").removesuffix("型")
            if is_table and label["told"] and (value in glossary_reader().names.senses or value[:1].isdigit()):
                yield f"{'材质' if re.search('^[面材主]', label[0]) else re.sub('基础|织造', '', label[0])}:{value}"


def _closing(product: Product, name: str, points: list[Point]) -> list[str]:
    """Return clauses on its colour, and on whom and when it is for, where the title names just one of each."""

    def named(attribute: str, endings: str) -> list[str]:
        values = {it.value for it in product.reading.facts if it.attribute == attribute and it.field == "title"}
        return [it for it in values if len(values) == 1 and it[-1] in endings and len(it) > 1 and it not in name]

    colours = [f"颜色是{colour}" for colour in named("颜色", "色黑白灰红蓝绿黄紫粉") if colour not in MIXED_COLOURS]
    uses = [
        *named("适用人群", "士童生宝儿人妇"),
        *named("季节", "季天春夏秋冬"),
        *(it.fact for it in points if it.role == USE),
    ]
    return colours + [f"适合{'、'.join(dict.fromkeys(uses))}"] * bool(uses)


def _sentence(subject: str, points: list[Point], closing: list[str]) -> str:
    """Facts that end in the same noun share it, as in 立领、连帽的设计."""
    shared, others = defaultdict(list), []
    for point in sorted(points, key=lambda point: ORDER.index(point.role)):
        phrase = point.phrases[0]
        noun = phrase.removeprefix(point.fact).replace("处理", "设计")
        if noun == "设计" and point.entity and point.entity.kind in ("function", "benefit"):
            noun = "特点"
        if noun in FRAMES:
            shared[noun].append(point.fact)
        elif noun not in ("", "用料") or point.role == FIGURE:  # a word alone would dangle
            others.append(phrase)
    clauses = [frame.format("、".join(shared[noun])) for noun, frame in FRAMES.items() if noun in shared]
    clauses = [it.replace("采用", "", 1) if "采用" in "".join(clauses[:at]) else it for at, it in enumerate(clauses)]
    opening = subject if clauses else f"这是一{subject[1:]}，"
    return opening + "，".join([*clauses, *others, *closing]) + "。"
