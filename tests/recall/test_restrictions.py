import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest

from recall.shelves.restrictions import NEVER_SHELVED, Trait, barred_traits, product_traits

HAS = {
    Trait.ADULT: ["性感蕾丝情趣内衣", "电动飞机杯", "超薄避孕套10只", "成人性玩具", "性感开裆连体袜", "保險安全套"],
    Trait.TOBACCO: ["硬盒香烟一条", "水果味电子烟套装", "古巴手工雪茄5支"],
    Trait.FUNERAL: ["黑檀骨灰盒", "老人寿衣七件套", "清明祭祀用品纸钱"],
    Trait.LIVE_ANIMAL: ["出售纯种柯基幼犬", "观赏金鱼活体包活", "侏儒兔活物"],
    Trait.BANNER: [
        "促销活动：家电专场",
        "邮费补差价专用链接",
        "补差价",
        "马克杯（本品仅为赠品）",
        "年货节开幕",
        "【已下架】西装",
    ],
    Trait.CHILD: [
        "女童吊带背心",
        "儿童成人拉丁舞裙",
        "发育期文胸",
        "少女学生内衣",
        "婴儿连体衣",
        "16岁少女吊带裙",
        "120cm女孩吊带裙",
    ],
    Trait.MATERNITY: ["孕妇连衣裙", "托腹打底裤", "孕晚期宽松连衣裙"],
    Trait.ALCOHOL: ["干红葡萄酒750ml", "酱香型白酒53度"],
    Trait.REMEDY: ["二十四味凉茶料", "云南三七粉250g"],
    Trait.MEN: ["男士修身西服", "电动剃须刀", "男士手表 女友送的礼物"],
    Trait.WOMEN: ["碎花连衣裙", "男友风衬衫女", "斩男色口红"],
    Trait.SUMMER: ["全棉夏凉被", "夏季短裤"],
    Trait.WINTER: ["加厚羽绒服", "家用取暖器"],
    Trait.PET: ["幼犬狗粮5kg", "豆腐猫砂"],
}
LACKS = {
    NEVER_SHELVED: [
        *["侧吸油烟机", "烟灰色卫衣", "电子烟雾报警器", "檀香烟道香炉", "雪茄色皮鞋", "生活情趣摆件", "婴儿开裆裤"],
        *["酒店一次性用品", "精华露乳液", "磁性玩具", "粘性爱心贴纸", "儿童安全套装", "纯种金毛幼犬狗粮"],
        *["活体大闸蟹礼盒", "【限时促销】活页笔记本", "限地区：三门冰箱", "洗面奶送赠品", "活动铅笔", "【免运费】胶带"],
        *["手工棉纸扎把纸", "多肉盆栽包活", "【年中大促】纯棉毛巾", "指纹锁送终身质保", "老北京长寿鞋"],
    ],
    Trait.CHILD: [
        "童趣印花卫衣",
        "海绵宝宝手机壳",
        "婴儿蓝衬衫",
        "滚筒洗衣机带儿童锁",
        "暖宝宝贴",
        "140斤微胖女孩连衣裙",
    ],
    Trait.MATERNITY: ["孕妇可用保湿面霜", "新鲜车厘子孕妇水果", "学生试卷产检资料文件夹"],
    Trait.ALCOHOL: ["恒温红酒柜", "酒红色西服", "葱姜料酒500ml", "红酒杯500ml", "浓香型菜籽油5l"],
    Trait.REMEDY: ["铁棍山药", "scotch胶带", "中药材粉碎机"],
    Trait.MEN | Trait.WOMEN: ["男女同款运动鞋", "情侣手表男", "厨房围裙", "永生花送女友"],
    Trait.SUMMER | Trait.WINTER: ["冬暖夏凉床垫", "夏普电视", "冬瓜茶", "四季通用保暖被"],
    Trait.PET: ["猫咪图案手机壳", "天猫用户专享毛巾", "智能室内全景监控手机远程家用宠物看护"],
}


@pytest.fixture(scope="module")
def traits_of(read_products):
    return lambda titles, **columns: product_traits(*read_products(titles, **columns))


@pytest.mark.parametrize("trait", HAS)
def test_traits_are_found(traits_of, trait):
    assert [title for title, found in zip(HAS[trait], traits_of(HAS[trait]), strict=True) if not found & trait] == []


@pytest.mark.parametrize("traits", LACKS)
def test_lookalikes_are_left_alone(traits_of, traits):
    titles = LACKS[traits]
    assert [title for title, found in zip(titles, traits_of(titles), strict=True) if found & traits] == []


def test_category_tells_what_the_title_does_not(traits_of):
    assert traits_of(["青山硬蓝"] * 3, category=["烟酒/香烟", "家电/油烟机", None]).tolist() == [Trait.TOBACCO, 0, 0]


def test_a_reading_gives_traits_and_a_warning_gives_none(traits_of):
    infant, warned, oil = traits_of(["有机配方奶粉2段", "积木拼装玩具婴儿勿用", "金龙鱼食用调和油"]).tolist()
    assert (infant & Trait.CHILD, warned, oil) == (Trait.CHILD, 0, 0)


def test_traits_depend_on_no_other_row(read_products):
    products, titles = read_products(
        [title for group in (*HAS.values(), *LACKS.values(), ["", " "]) for title in group]
    )
    whole = product_traits(products, titles)
    assert whole.dtype == np.uint32
    for size in (0, 1, 7, 40):
        rows = np.random.default_rng(size).permutation(len(whole))[:size]
        assert product_traits(products.take(pa.array(rows)), titles.take(rows)).tolist() == whole[rows].tolist()


@pytest.mark.parametrize(
    ("tags", "trait"),
    [
        ("小性感 撩人 事业线 约会 小蛮腰 纯欲风 性感女童 女人味", Trait.CHILD),
        ("遮肉 显瘦", Trait.MATERNITY),
        ("宝妈 孕期 学生党 儿童节", Trait.ALCOHOL | Trait.REMEDY),
        ("女人味 送女友 斩男色", Trait.MEN),
        ("型男 送男友", Trait.WOMEN),
        ("御寒 冬日", Trait.SUMMER),
        ("炎炎夏日 消暑", Trait.WINTER),
        ("秀发飘逸 百搭", Trait.PET),
    ],
)
def test_tags_bar_what_would_embarrass_them(tags, trait):
    assert [tag for tag in tags.split() if barred_traits(tag) & trait != trait] == []


@pytest.mark.parametrize(
    ("tags", "traits"),
    [
        ("孕妇显瘦", Trait.MATERNITY),
        ("男女同款 情侣", Trait.MEN | Trait.WOMEN),
        ("冬暖夏凉", Trait.SUMMER | Trait.WINTER),
        ("送男友", Trait.MEN),
        ("男友风 斩男色", Trait.WOMEN),
        ("小女孩 简约会议 萌娃穿搭", Trait.CHILD),
        ("猫咪零食", Trait.PET),
    ],
)
def test_tags_do_not_bar_what_they_ask_for(tags, traits):
    assert [tag for tag in tags.split() if barred_traits(tag) & traits] == []


def test_the_rules_that_run_on_each_query_import_no_heavy_library():
    modules = "recall.shelves.restrictions, recall.shelves.variants"
    code = f"import sys, {modules}; print({{'pyarrow', 'scipy'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_title_has_the_same_traits_alone_as_among_many(traits_of):
    titles = [title for listed in (*HAS.values(), *LACKS.values()) for title in listed[:3]]
    categories = [("", "成人用品", "母婴/童装", "宠物")[row % 4] for row in range(len(titles))]
    alone = [traits_of([title], category=[category])[0] for title, category in zip(titles, categories, strict=True)]
    assert alone == traits_of(titles, category=categories).tolist()


@pytest.mark.parametrize("between", ["/", ">", " > ", "＞", "-", "|", "\\"])
def test_a_category_counts_however_its_levels_are_parted(traits_of, between):
    categories = [
        between.join(levels) for levels in (["母婴", "童装", "连衣裙"], ["成人用品", "内衣"], ["服饰", "女装"])
    ]
    child, adult, plain = traits_of(["吊带"] * 3, category=categories)
    assert child & Trait.CHILD and adult & Trait.ADULT and not plain & (Trait.CHILD | Trait.ADULT)
