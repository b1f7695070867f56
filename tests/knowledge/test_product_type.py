from knowledge.linking.linker import Linker
from knowledge.products.product_type import product_types

TYPES = {
    "苹果13少女心手机壳": "手机壳",
    "送腰带 雪纺连衣裙": "连衣裙",
    "连衣裙女夏配腰带": "连衣裙",
    "真维斯女装 秋季修身牛仔裤": "牛仔裤",
    "华为平板 全包防摔保护套": "保护套",
    "工业 空压机 2台": "空压机",
    "加厚牛奶绒被子": "被子",
    "摩妮卡大码女装2017春装新款胖妹显瘦森女风复古撞色花朵连衣裙": "连衣裙",
    "品牌女装2017新款碎花连衣裙": "连衣裙",
    "2024 全新 3瓶": None,
    "": None,
}


def test_each_title_gets_its_type_alone_and_in_a_batch(glossary, glossary_segmenter):
    linker = Linker(glossary, glossary_segmenter)

    def types(titles):
        words = glossary_segmenter.cut_all(titles)
        return product_types(words, linker.link(words)).to_pylist()

    assert types(TYPES) == list(TYPES.values())
    assert [types([title])[0] for title in TYPES] == list(TYPES.values())


def test_a_type_is_found_by_its_ending_without_knowledge(glossary_segmenter, make_entities):
    words = glossary_segmenter.cut_all(["家用 洗衣机 无线"])
    assert product_types(words, Linker(make_entities(), glossary_segmenter).link(words)).to_pylist() == ["洗衣机"]
