import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge.entity import Entity
from knowledge.products.reader import ProductReader, glossary_reader, read_product
from knowledge.products.record import Record
from knowledge.products.shop import usual_types
from knowledge.products.table import readings_table

SOLD = {
    "苹果13少女心手机壳": "手机壳",
    "送腰带 雪纺连衣裙": "连衣裙",
    "华为平板 全包防摔保护套": "保护套",
    "加厚牛奶绒被子": "被子",
    "洁厕灵绿茶清香500g": "洁厕灵",
    "玻璃水柠檬茶香": "玻璃水",
    "蜂蜜柚子洗洁精": "洗洁精",
    "黑芝麻糊核桃桑葚黑米粉即食早餐500g": "黑芝麻糊",
    "空调遮风板防直吹出风口壁挂式通用": "遮风板",
    "连衣裙收纳防尘袋挂式": "防尘袋",
    "虎年挂历中国风手撕挂墙大号": "挂历",
    "积木拼装玩具婴儿勿用": "积木",
    "奶茶色口红": "口红",
    "牛奶草莓": "草莓",
    "奶油草莓新鲜水果": "草莓",
    "家用蟑螂药蜂蜜胶饵": "蟑螂药",
    "草莓牛奶": "牛奶",
    "红富士苹果新鲜水果5斤": "红富士苹果",
    "烘焙工具蛋糕模具50只装蛋挞纸杯": "蛋糕模具",
}


@pytest.mark.parametrize(("title", "sold"), SOLD.items())
def test_what_is_sold_is_no_host_flavour_colour_or_gift(title, sold):
    assert read_product(title).product_type == sold


@pytest.mark.parametrize(
    ("title", "sold"), [("乐高 60239 城市系列 警察巡逻车", "积木"), ("正版 显微镜下的世界 科学出版社", "图书")]
)
def test_the_subject_of_a_book_or_a_building_set_is_not_taken_for_the_goods(title, sold):
    reading = read_product(title)
    assert reading.product_type == sold or not reading.is_sure


def test_a_question_sells_nothing():
    questions = map(read_product, ["春节回家带什么？", "保温杯哪个牌子好", "羽绒服可以机洗吗"])
    assert {(it.product_type, it.is_goods) for it in questions} == {(None, False)}
    assert all(read_product(title).is_goods for title in ("送礼选什么？不锈钢保温杯", "十万个为什么", "纯棉T恤?"))


def test_synonyms_share_a_canonical_name_and_keep_their_own_word():
    readings = map(read_product, ["氨基酸洁面乳", "氨基酸洗面奶"])
    assert [(it.product_type, it.canonical) for it in readings] == [("洁面乳", "洗面奶"), ("洗面奶", "洗面奶")]


@pytest.mark.parametrize(
    "record",
    [
        Record("家用蟑螂药蜂蜜胶饵"),
        Record("蜂蜜柚子洗洁精"),
        Record("仿真草莓蛋糕"),
        Record("冻干鸡胸肉", attributes="适用:猫"),
        Record("牛肉干", details="仅供宠物食用"),
        Record("草莓果冻", details="不可食用"),
        Record("猫薄荷棒棒糖"),
    ],
)
def test_what_only_looks_like_food_is_not_edible(record):
    assert not read_product(record).is_edible


def test_food_and_cosmetics_are_known_as_such():
    assert read_product(Record("木糖醇口香糖", details="对犬有毒")).is_edible
    assert read_product("玻尿酸保湿面霜").is_for_the_body
    assert not read_product("上门安装服务").is_goods


def test_the_category_and_the_shop_speak_for_a_title_that_names_no_goods():
    bare = Record("栖禾 QX-7731")
    assert not read_product(bare).is_sure
    assert read_product(bare._replace(category="钟表/手表")).product_type == "手表"
    records = [Record(f"{look}手表") for look in ("男士", "女士", "防水", "商务", "学生", "复古")]
    reader = glossary_reader().in_shop(usual_types(records, glossary_reader().read(records)))
    guessed, named = reader.read([bare, Record("栖禾连衣裙")])
    assert (guessed.product_type, guessed.is_sure, named.product_type) == ("手表", False, "连衣裙")


def test_a_shops_own_goods_are_read_with_their_kind_and_points():
    own = Entity("咕噜噜", "咕噜噜", None, None, "本店的猫零食", [], False, None, "猫粮", None, [], ["撕开就能喂"])
    (reading,) = ProductReader([own]).read([Record("新品咕噜噜 12支")])
    assert (reading.product_type, reading.broader_kind, reading.entity.points) == ("咕噜噜", "宠物食品", ["撕开就能喂"])


@pytest.mark.parametrize(
    ("record", "brand"),
    [
        (Record("电饭煲", brand="Midea/美的"), "美的"),
        (Record("电饭煲", brand="其他"), None),
        (Record("电饭煲", attributes="品牌:青禾;容量:4L"), "青禾"),
        (Record("【现货】青禾（QINGHE）电饭煲"), "青禾"),
        (Record("华为P40手机壳"), None),
        (Record("适用戴森吸尘器滤网"), None),
    ],
)
def test_the_brand_is_the_products_own(record, brand):
    assert read_product(record).brand == brand


def test_the_options_of_one_sku_are_cut_from_the_title():
    name = "青禾加厚防滑鼠标垫超大号办公桌垫学生书桌垫防水耐脏可水洗"
    assert [read_product(it).title for it in (f"{name} 星空款 800x300", "纯棉T恤 白色 XL")] == [name, "纯棉T恤"]


texts = st.lists(st.sampled_from([*SOLD, *" \n:;%#(不送0", "棉97%", "防水", "\U0001f600", "A1"]), max_size=5).map(
    "".join
)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.builds(Record, texts, st.none() | texts, st.none() | texts, st.none() | texts, texts), max_size=4))
def test_any_record_reads_the_same_alone_and_in_a_batch(records):
    batch = glossary_reader().read(records)
    assert len(readings_table(batch)) == len(records)
    for record, reading in zip(records, batch, strict=True):
        assert read_product(record) == reading._replace(confidence=pytest.approx(reading.confidence, abs=0.002))


def test_one_title_is_read_without_arrow():
    code = "import sys; from knowledge.products.reader import read_product as read; read('水杯'); print(*sys.modules)"
    assert "pyarrow" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


def test_the_entity_is_the_sense_that_the_record_means():
    senses = [read_product(title).entity.sense for title in ("轻薄办公笔记本16G内存i5", "学生文具横线软抄笔记本60页")]
    assert senses == ["电脑", "本子"]


def test_a_germicidal_lamp_is_no_lighting():
    kinds = [read_product(Record(title)).broader_kind for title in ("紫外线消毒灯", "无紫外线护眼台灯")]
    assert kinds == ["生活电器", "灯具"]
