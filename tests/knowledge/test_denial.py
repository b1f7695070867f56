import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge.text.denial import find_denials, is_denied


@pytest.mark.parametrize(
    ("text", "denied", "kept"),
    [
        ("不加绒卫衣", "加绒", "卫衣"),
        ("0蔗糖酸奶", "蔗糖", "酸奶"),
        ("零添加防腐剂酱油", "防腐剂", "酱油"),
        ("不含酒精保湿喷雾", "酒精", "保湿"),
        ("不含香精、色素和防腐剂，温和", "色素 防腐剂", "温和"),
        ("温和\n不含 香精 色素\n保湿", "香精 色素", "温和 保湿"),
        ("防水:0;防风:是", "防水", "防风"),
        ("防水：暂无", "防水", ""),
        ("降噪:暂不支持", "降噪", ""),
        ("防晒指数:;涂层:黑胶", "防晒", "涂层 黑胶"),
        ("没有隐形拉链", "拉链", ""),
        ("保暖，透气性一般", "透气", "保暖"),
        ("防水 否", "防水", ""),
        ("配料:不含香精;产地:云南", "香精", "配料 云南"),
        ("GPS: No", "GPS", ""),
        ("遥控车，电池需自备", "电池", "遥控"),
        ("不锈钢非常好，南非钻石，无花果，100糖", "", "锈 常 钻石 花果 糖"),
        ("材质:不锈钢;容量:0.5L;连接:无线", "", "材质 容量 连接"),
        ("禁忌人群:无", "", "无"),
    ],
)
def test_a_denial_reaches_what_it_denies_and_no_further(text, denied, kept):
    denials = find_denials(text)
    assert all(is_denied(denials, text.index(word)) for word in denied.split())
    assert not any(is_denied(denials, text.index(word)) for word in kept.split())
    assert not any(denial.is_warning for denial in denials)


@pytest.mark.parametrize(
    ("text", "warned"),
    [
        ("保湿面霜孕妇禁用", "孕妇"),
        ("积木拼装玩具婴儿勿用", "婴儿"),
        ("孕妇及哺乳期妇女慎用", "孕妇及哺乳期妇女"),
        ("孕妇及装有起搏器者禁用", "孕妇及装有起搏器者"),
        ("花生过敏者禁食", "花生过敏者"),
        ("3岁以下儿童不宜使用", "3岁以下儿童"),
        ("不适宜人群:孕妇、儿童;产地:杭州", "孕妇、儿童"),
        ("请勿放入微波炉，可机洗", "放入微波炉"),
        ("不可食用", "食用"),
    ],
)
def test_a_warning_names_whom_or_what_it_is_against(text, warned):
    assert [(text[each.start : each.end], each.is_warning) for each in find_denials(text)] == [(warned, True)]


@settings(derandomize=True, max_examples=300)
@given(st.lists(st.sampled_from([*"不无含否:;、 \n0糖", "防水", "孕妇", "禁用", "请勿", "需自备"])).map("".join))
def test_no_denial_is_empty_or_crosses_a_line(text):
    for denial in find_denials(text):
        assert 0 <= denial.start < denial.end <= len(text)
        assert "\n" not in text[denial.start : denial.end]
