import pytest

from kgcopy.phrasing.figures import figure_points
from kgcopy.phrasing.naming import names
from kgcopy.phrasing.points import selling_points
from kgcopy.phrasing.product import Product
from kgcopy.phrasing.stated import is_page_text, stated_clauses
from knowledge.entity import Entity
from knowledge.products.reader import ProductReader, read_product
from knowledge.products.record import Record


def product(title, **fields):
    record = Record(title, **fields)
    return Product(record, read_product(record))


def points(title, **fields):
    return {point.fact: point for point in selling_points(product(title, **fields))}


def fullest_name(title, **fields):
    goods = product(title, **fields)
    return next(names(goods, selling_points(goods)))


def said(title, **fields):
    return " ".join(text for it in points(title, **fields).values() for text in (*it.phrases, *it.reasons))


def test_a_fact_is_explained_by_its_entity_for_these_goods():
    coaster, mat = points("硅藻土杯垫")["硅藻土"], points("硅藻土浴室地垫")["硅藻土"]
    assert coaster.entity.name == "硅藻土"
    assert all("杯" in reason for reason in coaster.reasons)
    assert not any("杯" in reason for reason in mat.reasons)


def test_attributes_keep_their_spelling_and_their_label():
    found = points("锂电钻", category="五金工具", attributes="扭矩:55N·m;货号:A12345;夹头:金属夹头")
    assert found["55N·m"].phrases == ["55N·m扭矩"]
    assert found["55N·m"].reasons
    assert found["金属夹头"].phrases == ["金属夹头"]
    assert "A12345" not in found


def test_a_value_that_only_sorts_the_goods_is_no_point():
    assert not {"潮", "线条"} & set(points("碎花连衣裙", attributes="类型#裙*风格#潮*图案#线条*裙衣长#连衣裙"))


@pytest.mark.parametrize(("value", "word"), [("300ml", "小小"), ("0.5L", "一阵"), ("1.2升", "续水")])
def test_what_a_figure_means_depends_on_its_size(value, word):
    (point,) = figure_points("容量", value, "保温杯", "餐具")
    assert word in point
    assert not figure_points("容量", value, "花瓶", "家居饰品")


@pytest.mark.parametrize(
    ("title", "fields", "unsaid"),
    [
        ("宽松修身牛仔裤男", {}, "宽松"),
        ("保温杯350ml500ml", {}, "ml"),
        ("乳胶床垫", {"attributes": "填充:海绵9cm、乳胶1cm"}, "乳胶"),
        ("保湿补水四件套护肤旅行套（洁面乳+清莹露+面霜）", {}, "床单"),
        ("超人剃须刀电动充电式刮胡刀男士", {}, "英雄"),
        ("雪糕65g*6支", {}, "65g"),
        ("琥珀色鲨鱼夹", {}, "资料"),
        ("燃气灶防风圈", {}, "冷风"),
        ("水晶吊灯", {"attributes": "灯坠:亚克力"}, "水晶"),
        ("牛奶草莓", {}, "一杯"),
        ("黑松露苏打饼", {"attributes": "松露添加量:0.02%"}, "菌香"),
        ("燃气灶防风圈", {"attributes": "材质:铸铁"}, "锅"),
        ("恒温红酒柜", {}, "水"),
        ("翻领双面羊毛呢大衣", {}, "两种"),
        ("果树修枝剪电动充电剪刀树枝剪刀", {}, "快递"),
        ("标准版电视盒子", {"details": "Pro版8GB并支持8K"}, "8K"),
        ("猫薄荷棒棒糖", {}, "甜"),
        ("折叠桌", {"details": "升级款承重100kg，另拍"}, "100"),
        ("合金项链", {}, "贵气"),
        ("方领衬衫男", {}, "锁骨"),
        ("电动牙刷旅行盒", {}, "刷头"),
    ],
)
def test_what_may_not_hold_of_this_product_is_left_out(title, fields, unsaid):
    assert unsaid not in said(title, **fields)


def test_an_unsure_type_gets_no_point_that_depends_on_it_and_none_about_the_body():
    sure = product("草莓酸奶礼盒装", category="乳品")
    unsure = Product(sure.record, sure.reading._replace(confidence=0.3))
    assert any(point.role == "goods" for point in selling_points(sure))
    assert [point.fact for point in selling_points(unsure)] == ["礼盒装"]
    assert not any(map(unsure.may_say, ["越吃越香", "喝着清爽", "抹开就润"]))


def test_a_shops_own_selling_points_come_first():
    own = Entity("云感棉", "云感棉", None, "material", "一种面料", (), False, None, points=["叠十层也透得过风"])
    record = Record("云感棉宽松T恤")
    best, *_ = selling_points(Product(record, ProductReader([own]).read([record])[0]))
    assert (best.fact, best.reasons) == ("云感棉", ["叠十层也透得过风"])


def test_the_sellers_clauses_are_kept_unless_they_warn_give_or_compare():
    details = "1、四面通风，不用再掀门帘；带银胶涂层。下单赠地垫，加厚防潮。别家用铁杆。请勿靠近明火。"
    assert list(stated_clauses(details)) == ["四面通风，不用再掀门帘", "带银胶涂层"]
    assert not is_page_text(details)
    assert is_page_text("细节展示，产品信息，背面，正面，颜色，面料，尺码，弹力，无弹")


def test_a_name_is_the_titles_own_words():
    assert fullest_name("奶茶色染发膏") == "奶茶色染发膏"
    assert fullest_name("2024新款夏季女装时尚百搭收腰雪纺连衣裙显瘦长裙") == "收腰雪纺连衣裙"
    assert fullest_name("陶瓷水杯", brand="AcMe") == "AcMe陶瓷水杯"
