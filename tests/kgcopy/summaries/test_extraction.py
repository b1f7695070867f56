import re
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcopy.guard.law import Law
from kgcopy.summaries.passages import with_denials
from kgcopy.summaries.salience import Reading, Salience
from kgcopy.summaries.summarizer import Summarizer
from kgcopy.summaries.wording import is_furniture
from knowledge.text.markup import without_markup

SUMMARIZER = Summarizer(Law((), ()))
PAGE = "商品信息，模特身高175，弹力指数，无弹，微弹，超弹，"
PAGE += "水洗亚麻透气不闷，下单立减20元，洗涤说明，不可漂白，货号：A1，领口柔软舒适"


def summarize(text, method="extract", length=None, title=None):
    return SUMMARIZER.summarize([{"text": text, "title": title}], method, length)[0].summary


@pytest.mark.parametrize("method", ["lead", "extract"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("本报讯（记者 林晓）大桥周六封闭。（来源：晚报）", "大桥周六封闭。"),
        ("新华社北京6月1日电 大桥周六封闭。［详细］", "大桥周六封闭。"),
        ("【搜狐IT消息】大桥周六封闭。", "大桥周六封闭。"),
        ("搜狐体育讯　大桥周六封闭。", "大桥周六封闭。"),
        ("LONDON (Reuters) - Dr. Lee left the U.S. Navy.", "Dr. Lee left the U.S. Navy."),
        ("新华网消息显示大桥封闭。", "新华网消息显示大桥封闭。"),
        ("<style>p{}</style><p>大桥<b>周六</b>封闭&amp;检修</p><img src=a>", "大桥周六封闭&检修。"),
        ("他说&ldquo;大桥封闭&amp;rdquo;，见a&copy=1。", "他说“大桥封闭”，见a&copy=1。"),
        ("AT&T说x<y不成立。", "AT&T说x<y不成立。"),
        ("点击上方蓝字关注我们\n各位市民：\n大桥周六封闭。", "大桥周六封闭。"),
        ("图为大桥。（资料图）\n桥还能走吗？\n大桥周六封闭。", "大桥周六封闭。"),
        ("Acme Inc. said on Jan. 5 that it quit.", "Acme Inc. said on Jan. 5 that it quit."),
        ("# 产品介绍\n\n**背包**用[帆布](http://a.com)。![图](http://a.com/a.jpg)", "背包用帆布。"),
        ("张**和李**获奖。", "张**和李**获奖。"),
        ("1. 大桥周六封闭。", "大桥周六封闭。"),
        ("3、4月份大桥封闭。", "3、4月份大桥封闭。"),
        (PAGE, "水洗亚麻透气不闷，领口柔软舒适。"),
        ("胸围，建议手洗，不可拧干，让衣物不变形，上衣(宽松类，亚麻透气不闷", "亚麻透气不闷。"),
        ("品牌故事\n我们始于海边。\n产品特点\n型号：A1\n①夜间洗涤不扰人。全场包邮！", "夜间洗涤不扰人。"),
        ("产地：合肥\n品牌故事\n一键测量，老人也会用。", "一键测量，老人也会用。"),
        ("有人泄露个人信息，平台作出说明，会员价格不变。", "有人泄露个人信息，平台作出说明，会员价格不变。"),
    ],
)
def test_datelines_credits_and_a_pages_furniture_and_markup_are_left_out(text, expected, method):
    assert summarize(text, method) == expected


@pytest.mark.parametrize(
    ("text", "whole"),
    [
        ("如果下周继续下雨，大桥将封闭一个月，车辆须绕行隧道。", "如果下周继续下雨，大桥将封闭一个月。"),
        ("大桥将封闭一个月，但行人不受影响，车辆须绕行隧道。", "大桥将封闭一个月，但行人不受影响。"),
        ("6月3日凌晨，在工人撤离后，大桥封闭，车辆须绕行隧道。", "6月3日凌晨，在工人撤离后，大桥封闭。"),
        ("他说：“桥很旧。要修，要快。”随后大家离开了会场。", "他说：“桥很旧。要修，要快。”"),
        ("网传大桥将要拆除。交通局说并无此事。大家放心。", "网传大桥将要拆除。交通局说并无此事。"),
    ],
)
def test_a_clause_keeps_what_it_is_only_true_with(text, whole):
    assert Reading.of(text, None, SUMMARIZER.segmenter).passages[0][0][0].startswith(whole[:-1])


def test_the_title_draws_the_summary_to_its_sentence():
    text = "天气渐渐转凉。街上行人不多。望海大桥周六封闭检修。"
    assert summarize(text, length=14, title="望海大桥封闭检修") == "望海大桥周六封闭检修。"
    assert summarize(text, "lead", 14, "望海大桥封闭检修") == "天气渐渐转凉。街上行人不多。"


def test_a_sentence_that_refers_back_is_not_taken_without_the_one_before():
    text = "李华到了现场。王芳也来了。她下令封闭望海大桥。"
    assert "她" not in summarize(text, length=20, title="李华现场下令封闭望海大桥")


FEATURES = "杯身轻巧 单手可握 密封严实 倒置不漏 杯口圆润 容易清洗 小巧便携 放包不占地 通透明亮 刻度清晰 耐磨耐用"


@pytest.mark.parametrize(
    ("denial", "word"),
    [
        ("<table><tr><td>可进微波炉</td><td>否</td><td>容量</td><td>1升</td></tr></table>", "否"),
        ("<table><tr><th>容量<th>可进微波炉<th>材质<tr><td>1升<td>否<td>玻璃</table>", "否"),
        ("<dl><dt>可进微波炉</dt><dd>不可</dd></dl>", "不可"),
        ("| 项目 | 值 |\n|---|---|\n| 可进微波炉 | 否 |\n", "否"),
        ("可进微波炉\n否", "否"),
        ("可进微波炉 否", "否"),
        ("可进微波炉，否", "否"),
        ("烤箱 放进微波炉 禁用", "禁用"),
        ("严禁 明火加热 放进微波炉", "严禁"),
        ("不适用于：明火加热，家用微波炉", "不适用"),
        ("不适用于：\n明火加热\n家用微波炉\n产品特点", "不适用"),
    ],
)
def test_a_page_never_states_what_it_denies(denial, word):
    page = "\n".join([denial, *FEATURES.split()])
    lines = with_denials(without_markup(page).splitlines())
    assert [word in line for line in lines if "微波炉" in line] == [True]
    for method, length in product(("lead", "extract"), (10, 14, 30, 200)):
        summary = summarize(page, method, length, title="玻璃杯")
        assert "微波炉" not in summary or word in summary


@pytest.mark.parametrize("length", [None, 16])
@pytest.mark.parametrize("method", ["lead", "extract"])
@pytest.mark.parametrize("rumour", ["有网友发帖称，望海大桥昨晚坍塌。", "望海大桥昨晚坍塌？", "望海大桥昨晚坍塌。"])
def test_a_rumour_never_stands_without_its_verdict(rumour, method, length):
    summary = summarize(f"{rumour}桥上多人死亡。经核实，这是一条谣言。", method, length)
    assert "谣言" in summary and "死亡" not in summary


def test_a_page_that_says_nothing_is_summarized_by_its_title():
    assert summarize("商品信息，模特展示，胸围，腰围，货号：A1，面料：其他", title="亚麻衬衫") == "这是一件亚麻衬衫。"


def test_a_pages_facts_are_said_in_sentences_without_its_labels_scales_or_scraps():
    page = (
        "多款式选择，胸围(两腋下之间的直线长度)，弹性指教，宽松，紧身，精致纽扣设计，姝选舒适的棉料，面料柔软透气的同，"
    )
    page += "搭配同款休闲长裤，模特展示，细节展示，厚度，不可漂白材质棉版型修身型颜色白色适用人群青年"
    summary = summarize(page, title="春季新款男士立领长袖衬衫白色")
    assert summary.startswith("这件") and all(fact in summary for fact in ("衬衫", "立领", "修身", "精致纽扣设计。"))
    assert not re.search("胸围|指教|宽松|紧身|姝|的同|长裤|展示|漂白|人群", summary)


def test_a_text_that_is_one_long_run_of_marks_is_summarized():
    assert summarize("字" + "：" * 99_000 + "字").startswith("字")


def test_a_sentence_is_not_taken_twice():
    assert summarize("大桥周六封闭检修。" * 5 + "车辆绕行隧道。", length=40).count("大桥") == 1


def test_a_clause_that_is_too_long_is_cut_before_its_number():
    assert summarize("今年全县草莓产量达到45000吨以上", length=13) == "今年全县草莓产量达到…"
    assert summarize("1234567890吨", length=8) is None


PIECES = [
    "大桥",
    "封闭",
    "如果",
    "但",
    "3.5万",
    "1,200",
    "40",
    "人",
    "Ship",
    " ",
    "，",
    "。",
    "\n",
    "“",
    "”",
    "（",
    "!",
    "…",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=80), st.integers(8, 60), st.sampled_from(["lead", "extract"]))
def test_a_summary_keeps_to_its_length_and_has_only_whole_numbers_of_its_text(pieces, length, method):
    text = "".join(pieces)
    summary = summarize(text, method, length)
    if summary is None:
        assert not re.search(r"\w", text) or re.search(r"[\d.,A-Za-z]{4}", text)
        return
    numbers = re.compile(r"\d+(?:[.,]\d+)*万?")
    assert 0 < len(summary) <= length and set(numbers.findall(summary)) <= set(numbers.findall(text))


def test_salience_learns_which_words_summaries_keep():
    reading = Reading.of("天气很好。大桥封闭。", None, SUMMARIZER.segmenter)
    usual, learned = (s.chances(reading) for s in (Salience(), Salience.fit([reading] * 20, [["大桥"]] * 20)))
    assert usual["天气"] > usual["大桥"] and learned["大桥"] > 0.5 > learned["封闭"]


@pytest.mark.parametrize(
    ("page", "kept"),
    [
        ("# 收纳箱\n这款收纳箱尺寸为30*40*50cm，**结实**耐用。", "30*40*50cm，结实耐用"),
        ("<dl><dt>颜色</dt><dd>红</dd><dd>蓝</dd><dt>材质</dt><dd>棉</dd></dl>", "材质：棉"),
    ],
)
def test_removing_markup_changes_no_fact(page, kept):
    assert kept in without_markup(page)


def test_selling_points_are_no_furniture():
    assert not any(map(is_furniture, ["专为准妈妈设计", "轻柔泡沫温和洁净", "不可多得的防晒单品", "支持来电提示"]))


def test_a_run_of_one_character_is_summarized():
    assert summarize("日" * 300 + "好，大桥封闭。", "lead")
