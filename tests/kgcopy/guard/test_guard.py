import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcopy.guard.evidence import Evidence
from kgcopy.guard.guard import Guard, stutter
from kgcopy.guard.law import Law
from kgcopy.guard.training import faithful_pairs
from knowledge.products.record import Record
from knowledge.text.segmenter import Segmenter

GUARD, STRICT = Guard(Law()), Guard(Law(), strict=True)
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


def product(record):
    title, _, attributes = record.partition("|")
    return Evidence(Record(title, attributes=attributes))


def rules(copy, record, guard=GUARD):
    return [finding.rule for finding in guard.check(copy, product(record))]


@pytest.mark.parametrize(
    ("copy", "lacking", "having"),
    [
        ("采用不锈钢材质", "保温杯", "不锈钢保温杯"),
        ("融入玻尿酸", "面膜", "玻尿酸面膜"),
        ("美的电饭煲", "电饭煲", "美的电饭煲"),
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
def test_a_claim_needs_the_products_own_record(copy, lacking, having):
    assert rules(copy, lacking, STRICT) and not rules(copy, having, STRICT)


@pytest.mark.parametrize(
    ("word", "denying", "affirming"),
    [
        ("拉链", "没有拉链", "没有口袋，有拉链"),
        ("机洗", "请勿漂白或机洗", "请勿漂白，可机洗"),
        ("机洗", "严禁 机洗", "可机洗 严禁漂白"),
        ("香精", "不含酒精、色素和香精", "不含酒精，含香精"),
        ("燕麦", "不含燕麦", "不含糖燕麦片"),
        ("微波炉", "不可放入微波炉", "可放入微波炉"),
        ("羊毛", "羊毛含量：0%", "羊毛含量：80%"),
        ("加绒", "是否加绒 否", "加绒 无帽"),
        ("微波", "可进微波炉：不可以", "微波炉专用 不可折叠"),
        ("电池", "电池需另购", "电池需充电"),
        ("防水", '{"防水": false, "颜色": "黑"}', '{"防水": true, "降噪": false}'),
        ("防水", "防水手表 防水性能:不防水", "防水性能:30米"),
        ("防水", "防水:❌", "防水:✓"),
        ("内胆", "内胆:N", "内胆:不锈钢 内胆加厚"),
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
    assert rules(word, f"商品|{denying}", STRICT) and not rules(word, f"商品|{affirming}", STRICT)


@pytest.mark.parametrize(
    ("record", "rule", "faulty", "sound"),
    [
        ("衬衫|面料:聚酯纤维97% 桑蚕丝3%", "material", "桑蚕丝面料", "含3%桑蚕丝"),
        ("餐桌|密度板贴实木皮", "material", "实木餐桌", "表面贴实木皮"),
        ("钱包|材质:头层牛皮", "material", "羊皮钱包", "真皮钱包"),
        ("仿真皮钱包", "material", "真皮钱包适合送人", "仿真皮钱包适合送人"),
        ("音箱|续航:8小时;竞品续航20小时", "number", "续航20小时", "续航8小时"),
        ("裙子|腰带需另购", "denied", "配有腰带", "自己配条丝巾"),
        ("玻璃清洁剂", "misuse", "眼睛干涩时滴两滴", "吃完火锅擦擦窗"),
        ("毛巾架不锈钢304", "material", "316不锈钢", "304不锈钢，到手价59"),
        ("衬衫|不可漂白", "denied", "发黄了漂一漂", "很漂亮"),
        ("多功能眼精华|配料:水", "ingredient", "添加雪莲", "这款眼精华，这款多功能"),
        ("衬衫|面料:涤纶", "material", "真丝衬衫", "有丝绸般的光泽"),
        ("龙井茶", "ingredient", "添加茉莉花", "用玻璃杯泡一杯"),
        ("苏打饼干|配料:小麦粉", "ingredient", "加入牛奶烘烤", "配一杯牛奶"),
        ("湿巾|不含酒精", "ingredient", "不含香精", "不含酒精"),
        ("T恤|面料:95%棉", "number", "100%棉", "95%棉"),
        ("充电宝|容量:20000mAh", "number", "一万毫安", "两万毫安"),
        ("水壶|容量:1.5L", "number", "1800ml", "1500毫升"),
        ("书桌|长120cm 宽60cm", "number", "宽120cm", "宽0.6米"),
        ("挂耳咖啡|规格:10g*12包", "number", "一盒二十包", "共120g，每次泡两包"),
        ("耳机|续航:6小时", "number", "续航30小时", "每天通勤2小时都戴着"),
        ("折叠椅|最大承重150kg", "number", "最大承重200kg", "最大承重150kg"),
        ("干红|产地:宁夏", "origin", "来自法国", "宁夏产区，带去巴黎也好"),
        ("跑鞋", "brand", "耐克跑鞋", "甜美的配色"),
        ("手机壳|适用华为", "brand", "三星官方出品", "适用华为手机"),
        ("头盔|认证:3C", "certificate", "获得专利", "通过3C认证"),
        ("耳机|蓝牙5.3", "function", "主动降噪", "无线连接"),
        ("冲锋衣|防水:0", "denied", "下雨天也不怕", "不防水，雨天记得带伞"),
        ("开衫|不可机洗", "denied", "丢进洗衣机就好", "请勿机洗"),
        ("饭盒|注意:不可微波", "denied", "连盒打热就能吃", "倒进碗里再热"),
        ("湿巾|成分:不含酒精", "denied", "添加酒精", "不含酒精"),
        ("衬衫|洗涤:仅限干洗", "denied", "回家水洗就行", "脏了送去干洗"),
        ("滑板车|仅限成人", "audience", "小学生骑着上学", "骑着去地铁站"),
        ("羽绒被|含绒量:80%", "number", "九成五都是绒朵", "八成含绒量"),
        ("月饼|配料:莲蓉", "ingredient", "切开就是咸蛋黄", "配一杯牛奶"),
        ("茶叶", "certificate", "拿过博览会的头奖", "奖励自己一杯"),
        ("手机壳|支持无线充电:否", "denied", "能无线充电", "插线充电不挡口"),
        ("面霜孕妇禁用", "audience", "准妈妈放心用", "孕妇请勿使用"),
        ("积木|3岁以下禁用", "audience", "宝宝也能玩", "小学生爱玩"),
        ("白酒", "audience", "孩子也能喝", "陪爸妈喝一杯"),
        ("女童吊带裙", "audience", "很性感", "很俏皮"),
        ("家用蟑螂药蜂蜜胶饵", "misuse", "和家人一起慢慢享用", "点在墙角"),
        ("洁厕灵", "misuse", "还能用来洗脸", "洗澡前刷一遍"),
        ("鱼竿4.5m", "number", "五米四的竿子", "四米五的竿子"),
        ("玻璃水|冰点:0℃", "number", "冰点-25℃", "冰点0℃"),
        ("跑鞋|单只重:260g", "number", "不到两百克", "不到三百克"),
        ("牙刷|续航:30天", "number", "续航两个月", "续航一个月"),
        ("身体乳|成分:烟酰胺2%", "number", "添加5%烟酰胺", "添加2%烟酰胺"),
        ("防晒乳|防晒指数:SPF30", "name", "有SPF50的防护", "有SPF30的防护"),
        ("冰箱|能效:二级", "certificate", "一级能效", "二级能效"),
        ("咖啡豆|烘焙:深烘", "denied", "浅烘的果酸", "深烘比浅烘更苦"),
        ("床架|不含床垫", "denied", "连床垫一起送到", "铺上床垫就能睡"),
        ("果酱|开封后需密封", "denied", "吃完不用密封", "吃完不用洗锅"),
        ("帐篷|帐内严禁明火", "denied", "在里面烧盆炭", "在里面听虫鸣"),
        ("头盔|不可用作摩托车头盔", "denied", "骑摩托也戴它", "骑车戴上它"),
        ("电动车|续航:60km;禁止室内充电", "denied", "推进卧室插上电", "续航60公里"),
        ("橙汁|配料:水、橙汁", "ingredient", "一滴水都不加", "早餐来一杯"),
        ("充电宝", "origin", "进口电芯", "揣进口袋"),
        ("路由器|标准:WiFi6", "number", "用上WiFi 7", "用上WiFi 6"),
        ("连衣裙", "wording", "{brand}新款", "新款包邮"),
    ],
)
def test_a_fault_is_told_from_its_sound_neighbour(record, rule, faulty, sound):
    assert rule in rules(faulty, record) and rules(sound, record) == []


def test_every_field_of_the_record_counts_and_knowledge_does_not():
    for field in ("title", "brand", "attributes", "details"):
        assert not GUARD.check("采用不锈钢材质", Evidence(Record.of({"title": "水壶", field: "不锈钢"})))
    assert GUARD.check(
        "采用不锈钢材质", Evidence(Record.of({"title": "水壶", "facts": "不锈钢", "knowledge": "不锈钢"}))
    )


def test_only_a_strict_guard_wants_grounds_for_a_vague_promise():
    assert not rules("柔软亲肤，结实耐用", "毛巾") and rules("柔软亲肤，结实耐用", "毛巾", STRICT)


def test_stutters():
    assert all(map(stutter, ["百搭百搭", "舒适,舒适", "好看的的裙子", "穿着舒适,而且穿着舒适"]))
    assert not any(map(stutter, ["干干净净", "轻轻一抹", "舒适又好看"]))


def test_repair_drops_a_faulty_clause_with_those_that_hang_on_it():
    copy = "款式简约又大方，采用真皮材质，让人安心。虽然小巧，却是最佳。放进口袋也不鼓，出门很轻松！"
    assert GUARD.repair(copy, product("钱包")) == "款式简约又大方。放进口袋也不鼓，出门很轻松！"
    assert GUARD.repair("顶级真皮，好看", product("钱包")) is None


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.tuples(st.sampled_from(CLAUSES), st.sampled_from("，。\n ")), max_size=6),
    st.sampled_from([GUARD, STRICT]),
)
def test_whatever_repair_leaves_passes(clauses, guard):
    wallet = product("钱包")
    assert not guard.check(guard.repair("".join(map("".join, clauses)), wallet) or "", wallet)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.text("㎏…\u200b\n😀&;#頂Ａ 1.万半x防") | st.just("&amp;&#x6700;"))
def test_a_finding_points_into_the_copy_as_written(before):
    copy = f"{before}，鈦合金的ＮＯ.１"
    findings = GUARD.check(copy, product("水壶"))
    assert [finding.text for finding in findings[-2:]] == ["鈦合金", "ＮＯ.１"]
    assert all(copy[finding.start : finding.end] == finding.text for finding in findings)


def test_training_pairs_lose_their_unsupported_clauses():
    copies = ["款式简约大方又好看,采用真皮材质,出门带着很体面。"] * 2 + ["采用真皮材质。"]
    words = list(map(Segmenter().cut, copies))
    pairs = pa.table({"title": ["真皮钱包", "钱包", "钱包"], "copy": copies, "copy_words": words})
    kept = faithful_pairs(pairs, STRICT)["copy"].to_pylist()
    assert ["真皮" in kept[0], kept[1], kept[2]] == [True, "款式简约大方又好看，出门带着很体面。", None]
