"""Composed copy where there is no build at all."""

import csv
import re
import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcopy import InputError, Workspace
from kgcopy.runtime.models import SAMPLE

DRESS, NUTS = "2024夏季新款法式碎花收腰雪纺连衣裙女中长款", "独立包装每日坚果礼盒装"
CUP = {"title": "弹盖保温杯", "attributes": "内胆:316不锈钢;容量:480ml", "details": "保温12小时，自带茶滤。"}
EATING = "吃|喝|尝|嚼|入口|口感|享用"


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("bare") / "店铺")


def test_the_samples_copy_keeps_its_quality(bare):
    """Copy that is declined, emptied, padded or made alike falls through one of these floors."""
    with (SAMPLE / "catalog.csv").open(encoding="utf-8-sig") as file:
        titles = [row["title"] for row in csv.DictReader(file)][::4]
    written = [row for row in bare.write(titles) if row.copy]
    explained = [{it["fact"] for it in row.sources if it["entity_id"]} for row in written]
    clauses = Counter(clause for row in written for clause in set(re.split("[，。；？]", row.copy)) if len(clause) > 4)
    assert len(written) > 0.85 * len(titles)
    assert sum(len(facts) >= 2 for facts in explained) > 0.7 * len(written)
    assert all(
        fact.lower() in row.title.lower() for row, facts in zip(written, explained, strict=True) for fact in facts
    )
    assert sum(count for count in clauses.values() if count > 0.03 * len(written)) < 0.05 * clauses.total()


def test_stated_points_get_into_the_copy_and_each_part_is_traced(bare, write_rows):
    (row,) = bare.write(input=write_rows("cup.jsonl", [CUP]))
    assert sum(point in row.copy for point in ("弹盖", "316不锈钢", "480ml", "保温12小时", "茶滤")) >= 4
    assert re.sub(r"\W", "", "".join(it["text"] for it in row.sources)) == re.sub(r"\W", "", row.copy)
    assert all(it["fact"] in CUP[it["field"]] for it in row.sources)


@pytest.mark.parametrize(
    ("record", "never"),
    [
        ({"title": "家用蟑螂药蜂蜜胶饵", "category": "杀虫用品"}, EATING),
        ({"title": "洁厕灵绿茶清香500g", "category": "家庭清洁"}, EATING),
        ({"title": "玻璃水柠檬茶香", "category": "汽车用品"}, EATING),
        ({"title": "蜂蜜柚子洗洁精", "category": "家庭清洁"}, "喝|尝|入口|口感"),
        ({"title": "巧克力色美甲贴片"}, EATING),
        ({"title": "狗狗生日蛋糕", "attributes": "适用:犬"}, "茶|家人|点心"),
        ({"title": "空调遮风板防直吹出风口壁挂式通用"}, "凉下来|这台"),
        ({"title": "连衣裙收纳防尘袋挂式"}, "穿"),
        ({"title": "面霜孕妇禁用"}, "孕妇"),
        ({"title": "冲锋衣男", "attributes": "防水:0"}, "防水"),
        ({"title": "耳机", "attributes": "降噪:暂不支持"}, "降噪"),
        ({"title": "餐桌", "attributes": "密度板贴实木皮"}, "实木"),
        ({"title": "衬衫男长袖商务", "attributes": "面料:聚酯纤维97% 桑蚕丝3%"}, "蚕丝"),
        ({"title": "帆布背包", "details": "下单赠牛皮卡套"}, "牛皮"),
    ],
)
def test_a_trap_gets_no_false_sentence(bare, write_rows, record, never):
    rows = bare.write(input=write_rows("trap.jsonl", [record]), n=3)
    assert not re.search(never, "".join(row.copy or "" for row in rows))


def test_a_thin_record_gets_short_copy_and_a_length_it_cannot_fill_gets_the_reason(bare):
    assert len(bare.write("挂历")[0].copy) < 45
    assert re.match(r"--length 120: .* only \d+ characters", bare.write("挂历", length=120)[0].reason)


@pytest.mark.parametrize("length", [20, 35, 50, 80])
def test_a_length_is_kept(bare, length):
    assert abs(len(bare.write(DRESS, length=length)[0].copy) - length) <= length / 10


def test_aspects_have_names_and_letters(bare):
    looks, feel = (bare.write(DRESS, aspect=aspect)[0] for aspect in ("外观", "b"))
    assert "雪纺" not in {it["fact"] for it in looks.sources}
    assert {it["fact"] for it in feel.sources} == {"雪纺"}
    assert bare.write(DRESS, aspect="功能")[0].reason.startswith("--aspect 功能")
    assert bare.controls()["aspect"] == ["外观", "质感", "功能"]


@pytest.mark.parametrize("style", ["年货", "上班族", "露营", "送妈妈"])
def test_a_style_may_be_an_occasion_or_an_audience(bare, style):
    assert style in bare.write(NUTS, style=style)[0].copy


def test_no_request_adds_a_vulnerable_audience(bare):
    assert bare.write("浓香型白酒礼盒装", style="孕妇")[0].reason.startswith("--style 孕妇")


def test_a_template_takes_the_brand_from_the_facts_and_passes_the_guard(bare):
    assert bare.write("小米空气净化器家用", template="【{brand}】{copy}")[0].copy.startswith("【小米】")
    assert bare.write("帆布双肩包", template="进口头层牛皮，{copy}")[0].reason.startswith("--template")


def test_the_network_needs_a_build(bare):
    with pytest.raises(InputError, match="build"):
        bare.write(DRESS, raw=True)


@settings(max_examples=60)
@given(
    st.lists(
        st.sampled_from(["a" * 40, "1.5", " ", "连衣裙", "不", "防水", "ml", "（", "？", "{}", "杯", "宽松"]),
        max_size=12,
    )
)
def test_any_title_gets_copy_or_a_reason(bare, pieces):
    (row,) = bare.write("".join(pieces))
    assert bool(row.copy) != bool(row.reason)


def test_default_writing_loads_no_heavy_library(built):
    code = (
        "import sys, shutil, tempfile; from kgcopy import Workspace\n"
        "with tempfile.TemporaryDirectory() as to:\n"
        "    assert Workspace(shutil.copytree(sys.argv[1], to + '/w')).write('亚麻衬衫')[0].copy\n"
        "assert not {'torch', 'numba', 'duckdb', 'faiss', 'loky', 'scipy'} & set(sys.modules), sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code, built.folder], check=True)
