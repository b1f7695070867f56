"""Titles with what they sell: model-labelled real ones, and composed ones for rare wordings that matter."""

import csv
import random
from pathlib import Path
from typing import NamedTuple

from benchmarks.labelled import LABELS, read_lines
from knowledge.entity import VAGUE
from knowledge.glossary import glossary_entities
from knowledge.products.wording import broader_kinds
from knowledge.text.normalizing import normalize

FORMS = """
{food}味{goods} {goods}{food}味 {goods}{food}香型 {food}香{goods} {goods}{food}清香500g {food}色{goods}
{goods}{food}色 {food}{household} {food}{household}{food}味 {other}造型{goods} {other}图案{goods} {other}形{goods}
{goods}送{other} {goods}赠{material}{other} {goods}不含{other} {other}专用{goods} {goods}{other}专用
{goods}适用于{other} {other}{holder} {brand}{other}{holder} {other}{holder}{function} {other}{use}{head}
{other}{use}{head}{function}{function} {material}{goods} {goods} {goods}{buyer}禁用 {buyer}{goods} {year}{goods}
{other}{use}{head} {other}{scene}{head} {material}{goods}送{head} {goods}送{material}{head} {goods}
适用于{brand}{other}{spare}{function} {brand}{other}{spare}通用{function} {other}配件{spare}{material} {other}{spare}
"""
SLOTS = {
    "holder": "收纳包 收纳盒 收纳架 防尘罩 防尘袋 保护套 支架 展示盒 清洁剂 清洁刷 模具 贴纸 包装盒 垫子 挂件 摆件",
    "use": "专用 便携 替换 防滑 固定 防水 清洁 保护 收纳 防撞 隔热 密封 挡风 过滤 连接 装饰",
    "head": "盒 纸 板 架 罩 套 垫 袋 布 盖 圈 条 贴 片 网 绳 夹 刷",
    "scene": "旅行 车载 桌面 挂墙 家用 通用",
    "year": "龙年 兔年 新年 24年 春季 冬款 大号 小号 女款 男款 老式 新式",
}


class Label(NamedTuple):
    title: str  # normalised, as are the next three
    category: str
    words: list[str]  # of the title, the best first
    unwritten: str  # what is sold, where the title has no word for it
    kind: str | None
    source: str


def load_sources(data: Path) -> dict[str, dict[str, dict]]:
    """Return each source's records by id, or by line number from 1."""
    others = (data / "gold" / "multicpr_distractors.txt").read_text("utf-8").split("\n")
    return {
        "catalog": {row["id"]: row for row in read_lines(data / "catalog" / "products.jsonl")},
        "train": {str(line): row for line, row in enumerate(read_lines(data / "pairs" / "train.jsonl"), 1)},
        "multicpr": {str(line): {"title": title} for line, title in enumerate(others, 1)},
    }


def load_labels(sources: dict[str, dict[str, dict]], split: str) -> list[Label]:
    """A label gives offsets into the normalised title."""
    labels = []
    for row in csv.DictReader((LABELS / "product_types.tsv").read_text("utf-8").splitlines(), delimiter="\t"):
        if row["split"] == split:
            record = sources[row["source"]][row["id"]]
            title, category = normalize(record["title"]), normalize(record.get("category") or "")
            words = [title[slice(*map(int, span.split("-")))] for span in row["spans"].split()]
            source = record.get("source", row["source"])
            labels.append(Label(title, category, words, row["unwritten"], row["kind"], source))
    return labels


def compose_labels(count: int, seed: int) -> list[Label]:
    pick = random.Random(seed).choice
    goods = [each for each in glossary_entities("product").values() if each.parent != VAGUE and len(each.name) > 1]
    choices = {
        "food": [each.name for each in goods if each.parent in broader_kinds("edible") and len(each.name) <= 3],
        "spare": [each.name for each in goods if each.parent in ("配件", "汽车用品", "工业品") and len(each.name) <= 3],
        "other": [each.name for each in goods],
        **{slot: words.split() for slot, words in SLOTS.items()},
        "household": [each.name for each in goods if each.parent in ("清洁用品", "个人护理", "护肤品", "杀虫用品")],
        **{slot: list(glossary_entities(slot)) for slot in ("material", "brand", "function")},
        "buyer": list(glossary_entities("audience")),
    }
    labels, parents = [], {normalize(each.name): each.parent for each in goods}
    for _ in range(count):
        form, sold = pick(FORMS.split()), pick(goods)
        slots = {slot: normalize(pick(words)) for slot, words in choices.items()} | {"goods": normalize(sold.name)}
        answer = next(
            part
            for part in ("{goods}", "{holder}", "{spare}", "{household}", "{use}{head}", "{scene}{head}")
            if part in form
        )
        word = answer.format(**slots)
        labels.append(Label(form.format(**slots), "", [word], "", parents.get(word), "composed"))
    return labels


def names_it(found: str | None, words: list[str]) -> bool:
    """Whether `found` is one of the words, ends in one, or is an ending of two characters or more of one."""
    return bool(found) and any(found.endswith(word) or (len(found) > 1 and word.endswith(found)) for word in words)
