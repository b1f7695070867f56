import pickle
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcopy.guard.law import Law
from kgcopy.guard.phrases import Phrases
from knowledge.glossary import load_glossary
from knowledge.text.normalizing import normalize

FORBIDDEN = {
    "ranking": "销量最多 销量第1 NO1 No.1 全网第一款 行业TOP1 di一名 第①名 遥遥领先",
    "superlative": "最佳选择 国家级品质 顶.级 顶★级 zui好 最近最好的 最大的动力 最低价99元 頂級",
    "endorsement": "军供 人民大会堂指定 消防部门推荐 医生都在用 两会指定用酒",
    "medical": "治疗失眠 宝宝吃了长高变聪明 改善近视 一周瘦10斤 腰痛很快缓解 眼睛也不花了",
    "absolute": "100%有效 永不褪色 怎么摔都不坏 从此再也不会碎 包过",
    "superstition": "招财 化太岁 带来好运",
    "urgency": "仅剩5件 明天恢复原价",
}
ALLOWED = """
最近很流行 第一眼就喜欢 最后一步 治愈系的颜色 100%纯棉 最大承重150kg 最高可升到118cm 最好先冷藏 送给最爱的人
早晨的第一杯 祝你心想事成 有效遮住赘肉 炎炎夏日 黑白色调经典 屋顶，级别 No.15 第12代 在保证透气的同时不闷
"""


@pytest.mark.parametrize(
    ("rule", "text"), [(rule, text) for rule, texts in FORBIDDEN.items() for text in texts.split()]
)
def test_the_law_forbids(rule, text):
    assert Law().faults(normalize(text))[0].rule == rule


@pytest.mark.parametrize("text", ALLOWED.split())
def test_the_law_allows(text):
    assert Law().breach(normalize(text)) is None


@pytest.mark.parametrize(
    ("rule", "clause"),
    [
        ("medical", "爷爷的血糖慢慢稳住了"),
        ("endorsement", "好几位院士家里都在用"),
        ("ranking", "销量把同行都甩在后头"),
        ("superstition", "挂上它倒霉事都躲着走"),
        ("urgency", "今晚过后就不是这个价了"),
    ],
)
def test_a_roundabout_claim_is_found_by_its_clause(rule, clause):
    text = f"做工细致,{clause}。"
    assert [(it.rule, text[it.start : it.end]) for it in Law().faults(text)] == [(rule, clause)]
    assert not Law(allowed=(clause[2:6],)).faults(text)


def test_the_glossarys_selling_points_are_lawful():
    points = [point for points in load_glossary()["points"].to_pylist() for point in points or ()]
    assert sum(bool(Law().breach(normalize(point))) for point in points) < 0.002 * len(points)


def test_a_name_is_allowed_only_to_the_goods_that_have_it():
    assert Law().faults("可爱的招财猫") and not Law().faults("可爱的招财猫", "陶瓷招财猫摆件")
    assert Law().faults("最强吸力", "最强吸力吸尘器")


def test_a_disguised_phrase_is_found_where_it_stands():
    assert Law().breach("这是 顶 . 级 的") == "顶 . 级"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk"])
def test_a_workspace_adds_to_the_list_and_overrides_it(tmp_path, encoding):
    lines = "# 我们店里不用的词\n\n神器、收腰，爆款 网红\n！完美、首选\n最近\nsm\nAir Max\n!收腰带\n"
    (tmp_path / "forbidden.txt").write_text(lines, encoding)
    law = pickle.loads(pickle.dumps(Law.load(tmp_path)))
    blocked = ["神器", "神·器", "收腰", "爆款", "网红", "最近", "sm", "air max", "最好"]
    assert [law.breach(f"一件{text}") for text in blocked] == blocked
    assert not any(map(law.breach, ["完美", "首选", "smart", "prism", "收腰带"]))


PATTERNS = [
    "甲乙",
    "甲乙?丙",
    "[甲乙]丙+",
    "(?:甲|乙丙?)丁",
    "(?<!甲)乙",
    "(?:甲|乙)?丁丁",
    "甲?乙{2}",
    "(?:丙|(?:甲|乙)丁)甲",
]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.sampled_from(PATTERNS), st.text("甲乙丙丁", max_size=8))
def test_phrases_find_what_the_pattern_itself_would(pattern, text):
    found = {(start, end) for _, start, end in Phrases({"list": pattern}).find(text)}
    assert found >= {match.span() for match in re.finditer(pattern, text)}
    assert all(re.compile(pattern).match(text, start).end() == end for start, end in found)
