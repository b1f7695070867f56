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
{food}{dish} {food}{fresh} {food}{fresh}{amount} {fresh}{dish} {wide}{goods}{count}{other} {goods}{count}{other}
{wide}{goods}{count}{food}{other} {goods}{count}{food}{other} {wide}{goods}{count}{other}{scene} {bricks}积木{holder}
正版{brand}{goods} 正版授权{buyer}{goods} {bricks}{buyer}{goods}
"""
# The goods in these titles are only the subject of a book or of a building set.
UNWRITTEN = {
    "正版{other}{topic}{imprint}": ("图书", "图书"),
    "{other}{topic} {imprint}": ("图书", "图书"),
    "{bricks}{number}{series}系列{other}": ("积木", "玩具"),
}
ANSWERS = "{goods} {holder} {spare} {household} {use}{head} {scene}{head} {dish} {fresh}"  # the first in a form is sold
SLOTS = {
    "holder": "收纳包 收纳盒 收纳架 防尘罩 防尘袋 保护套 支架 展示盒 清洁剂 清洁刷 模具 贴纸 包装盒 垫子 挂件 摆件",
    "use": "专用 便携 替换 防滑 固定 防水 清洁 保护 收纳 防撞 隔热 密封 挡风 过滤 连接 装饰",
    "head": "盒 纸 板 架 罩 套 垫 袋 布 盖 圈 条 贴 片 网 绳 夹 刷",
    "scene": "旅行 车载 桌面 挂墙 家用 通用",
    "amount": "500g 2斤 3斤装 1.5kg 新鲜 当季现摘",
    "count": "50只装 10个装 2件装 100只 6个 20片装",
    "wide": "烘焙工具 厨房用品 办公用品 清洁工具 户外装备 实验器材 手工材料",
    "topic": "的故事 的秘密 简史 入门 与生活 设计与制作 原理及应用 维修从入门到精通 之王",
    "imprint": "(第2版) (修订版) 人民出版社 工业出版社 9787115 王明编著 李华主编 (全3册) 新华书店",
    "bricks": "乐高 lego lego乐高 乐高lego 正品乐高 森宝",
    "number": "10248 42110 60215 75276 21318 31109",
    "series": "城市 创意 机械组 好朋友 科技 经典",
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
        "dish": [each.name for each in goods if each.parent in broader_kinds("edible")],
        "fresh": [each.name for each in goods if each.parent == "生鲜" and len(each.name) == 2],
        "spare": [each.name for each in goods if each.parent in ("配件", "汽车用品", "工业品") and len(each.name) <= 3],
        "other": [each.name for each in goods],
        **{slot: words.split() for slot, words in SLOTS.items()},
        "household": [each.name for each in goods if each.parent in ("清洁用品", "个人护理", "护肤品", "杀虫用品")],
        **{slot: list(glossary_entities(slot)) for slot in ("material", "brand", "function")},
        "buyer": list(glossary_entities("audience")),
    }
    labels, parents = [], {normalize(each.name): each.parent for each in goods}
    for _ in range(count):
        form, sold = pick([*FORMS.split(), *UNWRITTEN]), pick(goods)
        slots = {slot: normalize(pick(words)) for slot, words in choices.items()} | {"goods": normalize(sold.name)}
        if form in UNWRITTEN:
            labels.append(Label(form.format(**slots), "", [], *UNWRITTEN[form], "composed"))
            continue
        answer = next(part for part in ANSWERS.split() if part in form)
        word = answer.format(**slots)
        labels.append(Label(form.format(**slots), "", [word], "", parents.get(word), "composed"))
    return labels


def names_it(found: str | None, words: list[str]) -> bool:
    """Whether `found` is one of the words, ends in one, or is an ending of two characters or more of one."""
    return bool(found) and any(found.endswith(word) or (len(found) > 1 and word.endswith(found)) for word in words)
