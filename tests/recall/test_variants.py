import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recall.shelves import variants
from recall.shelves.variants import first_variants, variant_keys

MAT = "青禾加厚防滑鼠标垫超大号办公桌垫学生书桌垫防水耐脏可水洗"
SAME = [
    ("青禾 ABC-12 落地扇", "青禾abc－12落地扇"),
    ("青禾去屑洗发水 200ml", "青禾去屑洗发水 750毫升*2瓶"),
    ("青禾纯棉衬衫 白色 XL", "青禾纯棉衬衫 浅蓝色 M"),
    (f"{MAT} 星空款 800x300", f"{MAT} 小熊款 送腕托"),
    ("青禾 苹果13磨砂手机壳", "青禾 华为P40磨砂手机壳"),
]
DIFFERENT = [
    ("青禾去屑洗发水 200ml", "白鹭去屑洗发水 200ml"),
    ("青禾红茶", "青禾绿茶"),
    ("青禾红薯", "青禾红薯粉"),
    ("牛奶巧克力", "巧克力牛奶"),
    ("青禾电视 K55", "青禾电视 Q80"),
    ("ABC 磨砂手机壳", "XYZ 磨砂手机壳"),
    ("红色", "蓝色"),
    ("青禾女装 秋装新款 宽松舒适圆领印花长袖卫衣", "青禾女装 秋装新款 宽松舒适圆领印花长袖毛衣"),
    (f"{MAT}男生宿舍用", f"{MAT}女生宿舍用"),
    (f"{MAT}锁边", f"白鹭{MAT[2:]}锁边"),
    (
        "青禾官方旗舰店秋冬新款韩版宽松百搭简约纯色加厚 卫衣",
        "青禾官方旗舰店秋冬新款韩版宽松百搭简约纯色加厚 围巾",
    ),
]


def keys_of(products, titles):
    return variant_keys(titles.products.drop_columns("brand").append_column("brand", products["brand"]), titles.words)


@pytest.mark.parametrize("titles", SAME)
def test_variants_share_a_key(read_products, titles):
    first, second = keys_of(*read_products(titles))
    assert first == second


@pytest.mark.parametrize("titles", DIFFERENT)
def test_different_products_both_stay(read_products, titles):
    assert first_variants(keys_of(*read_products(titles)), titles).all()


def test_the_brand_column_parts_equal_titles(read_products):
    keys = keys_of(*read_products(["纯棉毛巾"] * 3, brand=["青禾", "白鹭", "青禾"]))
    assert first_variants(keys, ["纯棉毛巾"] * 3).tolist() == [True, True, False]


def test_keys_depend_on_no_other_row(read_products, monkeypatch):
    titles = ["", "青禾抽纸 3", "包邮", *(title for pair in SAME + DIFFERENT for title in pair), " "]
    whole = keys_of(*read_products(titles))
    monkeypatch.setattr(variants, "TITLES_AT_ONCE", 1)
    assert keys_of(*read_products(titles)).tolist() == whole.tolist()
    assert len(keys_of(*read_products([]))) == 0


def test_a_reworded_title_gives_way_to_the_better_ranked_one():
    titles = [f"{MAT}锁边电竞游戏", "白鹭保温杯", f"【今日特价】{MAT}电竞游戏锁边加长"]
    assert first_variants(np.arange(3, dtype=np.uint64), titles).tolist() == [True, True, False]


def test_one_listing_is_left_of_thousands():
    titles = [f"{MAT}锁边电竞游戏{number}" for number in range(3000)]
    assert np.flatnonzero(first_variants(np.arange(3000, dtype=np.uint64), titles)).tolist() == [0]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 8), st.sampled_from(["", MAT, MAT + "锁边电竞"]), st.text(max_size=4))))
def test_later_listings_change_nothing_before_them(listings):
    keys, titles = np.array([row[0] for row in listings], np.uint64), [row[1] + row[2] for row in listings]
    is_first, half = first_variants(keys, titles), len(titles) // 2
    assert len(set(keys[is_first])) == is_first.sum()
    assert is_first[:1].all()
    assert first_variants(keys[:half], titles[:half]).tolist() == is_first[:half].tolist()
