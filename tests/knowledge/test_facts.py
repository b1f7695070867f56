import pytest

from knowledge.products.reader import read_product
from knowledge.products.record import Record


def facts(*fields, **named):
    return {f"{fact.attribute}={fact.value}" for fact in read_product(Record(*fields, **named)).facts}


def materials(*fields, **named):
    return {fact.removeprefix("材质=") for fact in facts(*fields, **named) if fact.startswith("材质=")}


def test_a_quantity_gets_the_attribute_that_it_measures():
    assert facts("洗发水 750ML*2瓶") == {"容量=750ml", "数量=2瓶"}
    assert facts("音箱", details="续航可达8小时") == {"续航=8小时"}
    assert facts("50度白酒") == {"酒精度=50度"}


@pytest.mark.parametrize("cloth", ["聚酯纤维97% 桑蚕丝3%", "97%聚酯纤维3%桑蚕丝"])
def test_a_minor_share_is_not_the_material(cloth):
    assert facts("桑蚕丝衬衫", attributes=f"面料:{cloth}") == {"材质=聚酯纤维", "桑蚕丝=3%"}


@pytest.mark.parametrize(
    "record",
    [
        ("餐桌", None, None, "密度板贴实木皮"),
        ("外套", None, None, "里料:纯棉"),
        ("睡衣赠真丝眼罩",),
        ("真皮沙发清洁剂", "清洁用品"),
        ("真皮纹钱包",),
        ("水壶", None, None, None, "别家用玻璃，又重又易碎"),
        ("水壶", None, None, None, "升级款用玻璃，另拍"),
    ],
)
def test_a_veneer_a_lining_a_gift_a_host_a_look_or_a_rival_is_not_the_material(record):
    assert not materials(*record)


def test_an_imitation_keeps_its_word_and_the_attributes_outweigh_the_title():
    assert materials("仿真皮钱包") == {"仿真皮"}
    assert materials("假真丝长裙") == {"假真丝"}
    assert materials("真丝睡裙", attributes="材质:涤纶") == {"涤纶"}


def test_a_colour_or_a_scent_is_told_from_the_thing():
    assert facts("蓝牙音箱黑色") >= {"颜色=黑色"}
    assert not any(fact.startswith("颜色") for fact in facts("蓝牙音箱"))
    assert facts("奶茶色口红") == {"颜色=奶茶色"}
    assert not any(fact.startswith("颜色") for fact in facts("连衣裙修身金扣"))
    assert facts("洁厕灵绿茶清香") == {"香型=绿茶清香"}


@pytest.mark.parametrize(
    "attributes", ["防水:0", "防水:暂无", "防水:", '{"防水": "否", "尺码": "L"}', '[{"name": "防水", "value": "否"}]']
)
def test_what_the_attributes_deny_is_no_fact_even_in_the_title(attributes):
    reading = read_product(Record("防水冲锋衣", attributes=attributes))
    assert "防水" not in [fact.value for fact in reading.facts]
    assert [(it.value, it.is_warning) for it in reading.denied] == [("防水", False)]


def test_a_warning_is_no_audience():
    reading = read_product("保湿面霜孕妇禁用")
    assert [fact.value for fact in reading.facts] == ["保湿"]
    assert [(it.value, it.is_warning) for it in reading.denied] == [("孕妇", True)]


def test_a_fact_has_its_place_and_its_entity():
    (fact,) = read_product(Record("水杯", attributes="材质:不锈钢")).facts
    assert (fact.field, fact.start, fact.end, fact.entity.name) == ("attributes", 3, 6, "不锈钢")


def test_a_cue_within_a_word_denies_nothing_and_a_word_within_a_cue_is_no_fact():
    reading = read_product(Record("毛毯", details="让人迫不及待，无形中很暖。不可机洗，无糖"))
    assert [it.value for it in reading.denied] == ["机洗", "糖"]
    assert "可机洗" not in [fact.value for fact in reading.facts]


@pytest.mark.parametrize(
    ("title", "piece", "whole"),
    [("仿皮草外套女", "仿皮", "仿皮草"), ("半哑光口红", "哑光", "半哑光"), ("干湿两用棉柔巾", "湿两用", "干湿两用")],
)
def test_a_fact_is_a_whole_word(title, piece, whole):
    values = {fact.value for fact in read_product(title).facts}
    assert whole in values and piece not in values


def test_a_part_of_the_host_is_no_fact():
    assert "部件=触摸屏" not in facts("游戏手指套手机触摸屏防汗手指套")


def test_the_material_that_goods_treat_is_not_theirs():
    assert not materials("家用玻璃贴膜防晒") and not materials("不锈钢清洁膏")
    assert materials("玻璃茶叶罐") == {"玻璃"} and materials("仿皮外套") == {"仿皮"}


def test_a_denied_word_is_no_part_of_the_type():
    reading = read_product("不加绒卫衣女连帽")
    assert (reading.product_type, [denied.value for denied in reading.denied]) == ("卫衣", ["加绒"])
