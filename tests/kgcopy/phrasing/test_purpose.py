import pytest

from kgcopy.phrasing.naming import names
from kgcopy.phrasing.points import selling_points
from kgcopy.phrasing.product import Product
from kgcopy.phrasing.refusals import refusal
from knowledge.products.reader import read_product
from knowledge.products.record import Record


def product(title, **fields):
    record = Record(title, **fields)
    return Product(record, read_product(record))


def names_of(title):
    goods = product(title)
    return names(goods, selling_points(goods))


def purposes(title, **fields):
    points = selling_points(product(title, **fields))
    return {reason for point in points if point.role == "goods" for reason in point.reasons}


@pytest.mark.parametrize(
    ("plain", "title", "fields"),
    [
        ("电钻", "儿童玩具电钻", {}),
        ("雨衣", "宠物雨衣", {}),
        ("菜刀", "道具菜刀", {}),
        ("手套", "电焊手套", {}),
        ("汽车脚垫", "沙发脚垫", {}),
        ("瑜伽垫", "瑜伽垫绑带", {}),
        ("帐篷", "帐篷", {"attributes": "适用:猫"}),
        ("雨衣", "雨衣", {"category": "宠物生活>出行"}),
        ("牛奶", "牛奶", {"attributes": "材质:树脂"}),
        ("虾干", "水龟虾干", {}),
        ("饼干", "饼干 提摩西草", {}),
        ("吉他", "吉他", {"details": "仅供装饰"}),
        ("蜡烛", "蜡烛", {"details": "非明火"}),
        ("花生", "花生", {"details": "需炒熟"}),
        ("秋千", "鸟笼秋千", {}),
        ("托盘", "花盆托盘", {}),
        ("热水袋", "热水袋", {"details": "睡觉时勿用"}),
    ],
)
def test_the_usual_purpose_goes_when_the_record_disagrees(plain, title, fields):
    assert purposes(plain)
    assert purposes(plain).isdisjoint(purposes(title, **fields))


@pytest.mark.parametrize(
    ("plain", "title"),
    [("收纳箱", "儿童玩具收纳箱"), ("抱枕", "汉堡抱枕"), ("T恤", "猫咪图案T恤"), ("除垢剂", "咖啡机除垢剂")],
)
def test_contents_shapes_and_pictures_leave_the_purpose(plain, title):
    assert purposes(plain) & purposes(title)


def test_a_part_is_said_to_be_for_its_host_and_whole_goods_are_not():
    assert any("扫地机器人" in reason for reason in purposes("扫地机器人水箱"))
    assert not any("配电话" in reason for reason in purposes("儿童电话手表4G全网通智能定位防水小学生男女孩"))


@pytest.mark.parametrize("title", ["补差价专用链接", "赠品勿拍 纯棉毛巾", "【赠品】陶瓷马克杯", "定金 实木沙发"])
def test_a_payment_or_a_gift_is_no_goods(title):
    assert "not goods" in refusal(product(title))
    assert not refusal(product("纯棉毛巾 下单有赠品"))


def test_a_name_is_not_cut_from_a_books_title_or_from_its_denial():
    assert "自己书" not in names_of("正版包邮做最好的自己书注音版全套8册青少年励志儿童文学")
    assert not any(name.startswith("蓝光") for name in names_of("简宿苹果防摔防蓝光钢化膜/xr/xsmax全屏"))
