"""The messages that ask for one product's copy."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from kgcopy.copywriting.language_model.chat import Message
from kgcopy.copywriting.request import Controls
from kgcopy.phrasing.points import selling_points
from kgcopy.phrasing.product import Product
from knowledge.text.markup import without_markup
from warehouse.resources import shipped_toml

MOST_POINTS, MOST_EXAMPLES = 8, 4
FIELD_CHARACTERS = 1_500  # of the attributes, and of the details

Examples = Callable[[str, str | None], Sequence[str]]  # what experts wrote of a fact, on a broader kind of goods


def prompt(table: str, name: str) -> str:
    return shipped_toml(__package__, "prompts.toml")[table].get(name, "").strip()


def as_data(data: Any) -> Message:
    return {"role": "user", "content": json.dumps(data, ensure_ascii=False)}


def follow_up(reply: str, answer: str) -> list[Message]:
    return [{"role": "assistant", "content": reply or "…"}, {"role": "user", "content": answer}]


def writing_prompt(product: Product, controls: Controls, form: str | None, examples: Examples) -> list[Message]:
    system = prompt("write", "system").format(wanted=_wanted(controls, form))
    return [{"role": "system", "content": system}, as_data(_dossier(product, controls, examples))]


def _wanted(controls: Controls, form: str | None) -> str:
    given = {
        "length": controls.length,
        "aspect": controls.aspect,
        "user": controls.user,
        "style": "、".join(controls.style),
    }
    shape = prompt("forms", form or controls.kind or "") or prompt("wanted", "usual")
    if controls.length:  # it replaces the form's own
        shape = shape.rpartition("到")[0].rstrip("0123456789，。") + "。"
    return shape + "".join(prompt("wanted", name).format(value) for name, value in given.items() if value)


def _dossier(product: Product, controls: Controls, examples: Examples) -> dict[str, Any]:
    record, reading, points = product.record, product.reading, selling_points(product)[:MOST_POINTS]
    knowledge = {point.fact: "；".join(point.reasons[:2]) for point in points if point.reasons}
    for point in points:  # a shop's own description may say more than its points do
        if point.entity and not point.entity.builtin and point.entity.description:
            knowledge[point.fact] = f"{point.entity.description[:200]} {knowledge.get(point.fact, '')}".strip()
    experts = [f"{it.fact}，{text}" for it in points for text in examples(it.fact, product.kind)[:1]]
    dossier = {
        "标题": reading.title,
        "类目": controls.category or record.category,
        "品牌": record.brand,
        "属性": (record.attributes or "")[:FIELD_CHARACTERS],
        "详情": without_markup((record.details or "")[: 20 * FIELD_CHARACTERS])[:FIELD_CHARACTERS],
        "事实": [f"{fact.attribute}:{fact.value}" for fact in reading.facts[: 3 * MOST_POINTS]],
        "不具备或禁忌": list(dict.fromkeys(it.value for it in reading.denied if len(it.value) > 1))[: 3 * MOST_POINTS],
        "知识": knowledge,
        "达人写法": experts[:MOST_EXAMPLES],
    }
    return {"商品": product.type or ""} | {name: value for name, value in dossier.items() if value}
