import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcopy.guard.checks import Guard, stutter
from kgcopy.guard.claims import Claim, Claims, Record
from kgcopy.guard.law import Law
from kgcopy.guard.training import faithful_pairs
from knowledge.glossary import load_glossary
from knowledge.text.normalizing import join_words
from knowledge.text.segmenter import Segmenter

CLAUSES = [
    "采用真皮材质",
    "款式简约大方",
    "容量500ml",
    "全场包邮",
    "是最佳的选择",
    "让人眼前一亮",
    "虽然很小巧",
    "百搭百搭",
]


@pytest.fixture(scope="module")
def cut():
    return Segmenter(["美的", "不锈钢", "麦饭石"]).cut


@pytest.fixture(scope="module")
def guard():
    return Guard(Claims.known_to(load_glossary(), ["木岫"]), Law.load())


@pytest.mark.parametrize(
    ("copy", "lacking", "having"),
    [
        ("采用不锈钢材质", "保温杯", "不锈钢保温杯"),
        ("融入玻尿酸", "面膜", "玻尿酸面膜"),
        ("美的的电饭煲", "电饭煲", "美的电饭煲"),
        ("透气性很好", "运动鞋", "透气运动鞋"),
        ("防蚊虫叮咬", "长裤", "防蚊裤"),
        ("内置wifi", "音箱", "内置WiFi音箱"),
        ("容量50ml", "水杯150ml", "水杯50ML"),
        ("已有3万件", "3件装", "已有3万件"),
        ("重量是5", "哑铃5.5", "哑铃5"),
        ("三档随心选", "风扇", "三档风扇"),
        ("真皮的质感", "仿真皮钱包", "真皮钱包"),
        ("很防水", "不防水的手表", "防水手表"),
        ("很防水", "手表 防水:否", "手表 防水:是"),
        ("麦饭石的锅", "麦饭石色炒锅", "麦饭石炒锅"),
        ("酒精的气味", "不含酒精湿巾", "酒精湿巾"),
    ],
)
def test_a_claim_needs_the_products_own_record(guard, cut, copy, lacking, having):
    assert guard.claims.unsupported(cut(copy), Record(lacking))
    assert not guard.claims.unsupported(cut(copy), Record(having))


@pytest.mark.parametrize(
    ("word", "denying", "affirming"),
    [
        ("拉链", "没有拉链", "没有口袋，有拉链"),
        ("拉链", "没有隐形拉链", "隐形拉链"),
        ("机洗", "请勿漂白或机洗", "请勿漂白，可机洗"),
        ("机洗", "严禁 机洗", "可机洗 严禁漂白"),
        ("香精", "不含酒精、色素和香精", "不含酒精，含香精"),
        ("燕麦", "不含燕麦", "不含糖燕麦片"),
        ("微波炉", "不可放入微波炉", "可放入微波炉"),
        ("羊毛", "羊毛含量：0%", "羊毛含量：0.5%"),
        ("加绒", "是否加绒 否", "加绒 无帽"),
        ("微波", "可进微波炉：不可以", "微波炉专用 不可折叠"),
        ("电池", "电池需另购", "电池需充电"),
        ("防水", '{"防水": false, "颜色": "黑"}', '{"防水": true, "降噪": false}'),
        ("防水", '[{"name": "防水", "value": "否"}]', '[{"name": "防水", "value": "是"}]'),
        ("防水", "防水手表 防水性能:不防水", "防水性能:30米"),
        ("防水", "防水:❌", "防水:✓"),
        ("内胆", "内胆:N", "内胆:不锈钢 内胆加厚"),
        ("透气", "透气性一般", "透气性好"),
        ("迪奥", "迪奥平替口红", "迪奥口红"),
        ("兰蔻", "媲美兰蔻", "兰蔻精华"),
        ("羊毛", "羊毛风外套", "羊毛风衣"),
        ("透气", "透气跑鞋 透气性:差", "透气跑鞋 透气性:非常好"),
        ("纯棉", "纯棉 ×", "纯棉 ×3条"),
        ("真丝", "假真丝长裙", "度假真丝长裙"),
        ("羊绒", "羊绒手感围巾", "羊绒围巾手感好"),
        ("真皮", "鞋面:PU;鞋垫材质:真皮", "鞋垫:PU;鞋面材质:真皮"),
    ],
)
def test_a_record_does_not_support_what_it_denies(word, denying, affirming):
    assert not Record(denying).supports(Claim("material", word))
    assert Record(affirming).supports(Claim("material", word))


def test_a_gift_is_no_claim_of_the_products_and_yet_no_denial():
    record = Record("坚果类零食 送女友 送腰带 无拉链")
    assert [record.supports(Claim("word", word)) for word in ("零食", "女友", "拉链")] == [True, True, False]
    assert not record.supports(Claim("detail", "腰带"))


def test_every_field_of_the_record_counts_and_knowledge_does_not(guard, cut):
    copy = cut("采用不锈钢材质")
    for field in ("title", "brand", "attributes", "details"):
        assert guard.fault(copy, Record.of({"title": "水壶", field: "不锈钢"})) is None
    assert "不锈钢" in guard.fault(copy, Record.of({"title": "水壶", "facts": "不锈钢", "knowledge": "不锈钢"}))


def test_a_denial_may_be_repeated_and_a_brand_is_a_whole_word(guard, cut):
    assert guard.fault(cut("这款湿巾不含酒精"), Record("不含酒精湿巾")) is None
    assert guard.fault(["甜美", "的", "样子"], Record("连衣裙")) is None


def test_stutters():
    assert all(map(stutter, ["百搭百搭", "舒适,舒适", "好看的的裙子", "穿着舒适,而且穿着舒适"]))
    assert not any(map(stutter, ["干干净净", "轻轻一抹", "舒适又好看"]))


def test_repair_drops_a_faulty_clause_with_those_that_hang_on_it(guard, cut):
    words = cut("款式简约,采用真皮材质,让人安心。虽然很小巧,全场包邮。很好看")
    assert join_words(guard.repair(words, Record("钱包"))) == "款式简约。很好看。"


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(CLAUSES), st.sampled_from(",。")), max_size=6))
def test_whatever_repair_leaves_passes(guard, cut, clauses):
    record = Record("钱包")
    assert guard.fault(guard.repair(cut("".join(map("".join, clauses))), record), record) is None


def test_training_pairs_lose_their_unsupported_clauses(cut):
    copies = ["款式简约大方又好看,采用真皮材质,出门带着很体面。"] * 2 + ["采用真皮材质。"]
    pairs = pa.table({"title": ["真皮钱包", "钱包", "钱包"], "copy": copies, "copy_words": list(map(cut, copies))})
    kept = faithful_pairs(pairs, load_glossary())["copy"].to_pylist()
    assert ["真皮" in kept[0], kept[1], kept[2]] == [True, "款式简约大方又好看，出门带着很体面。", None]
