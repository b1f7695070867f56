import pyarrow as pa
import pytest

from knowledge.linking.linker import LINKS, Linker
from warehouse.inputs import ENTITIES

ARTICLE = (
    "由政府出售，贴在契约和凭证上面作为税款，旧时各地税务机关均有发行，面额不一，如今多已废止，只在收藏者之间流通。"
)


@pytest.fixture
def link(glossary, glossary_segmenter, make_entities):
    def link(title, *own):
        linker = Linker(pa.concat_tables([glossary, make_entities(*own)]), glossary_segmenter)
        links = linker.link(glossary_segmenter.cut_all([title])).to_pylist()
        return {each["mention"]: each["entity_id"] for each in links}

    return link


@pytest.mark.parametrize(
    ("title", "mention", "sense"),
    [
        ("烟台红富士苹果", "苹果", "水果"),
        ("苹果手机壳", "苹果", "公司"),
        ("蘋果手機殼", "苹果", "公司"),
        ("适用苹果快充头", "苹果", "公司"),
        ("农家小米 杂粮熬粥", "小米", "谷物"),
    ],
)
def test_the_title_picks_the_sense(link, title, mention, sense):
    assert link(title)[mention] == f"glossary:{mention}（{sense}）"


def test_a_users_sense_replaces_only_its_twin(link):
    fruit = ("苹果", None, "蔷薇科的水果，脆甜多汁")
    assert link("红富士苹果", fruit)["苹果"] == "苹果"
    assert link("苹果手机壳", fruit)["苹果"] == "glossary:苹果（公司）"


def test_a_users_own_entity_beats_the_glossary(link):
    assert link("雪纺连衣裙", ("雪纺", None, "三号仓的那批货"))["雪纺"] == "雪纺"
    assert link("小熊睡衣", ("小熊", "brand", "家居服品牌"))["小熊"] == "小熊"


@pytest.mark.parametrize("other", [("印花", "work", "一首歌"), ("印花", None, ARTICLE), ("印花", None, None)])
def test_another_sense_does_not_beat_the_glossary(link, other):
    assert link("印花 连衣裙", other)["印花"] == "glossary:印花"


def test_people_places_and_numbers_are_left_alone(link):
    own = [("李白", "person", "诗人"), ("杭州", "place", "浙江省会"), ("100", None, "一个数"), ("5ml", None, "规格")]
    assert not {"李白", "杭州", "100", "5ml"} & set(link("杭州 李白 同款 100 5ml", *own))


@pytest.mark.parametrize(
    ("title", "mention"),
    [("森沐原木餐桌", "森沐原"), ("ＭＯＲＩ  Lab餐桌", "morilab"), ("新品森沐原", "森沐原")],
)
def test_a_brand_that_the_segmenter_never_saw_links(link, title, mention):
    assert link(title, ("森沐原", None, "做家具的", "Mori Lab"))[mention] == "森沐原"


def test_a_name_is_not_found_inside_other_words(link):
    assert not {"约会", "air"} & set(link("简约会议 chair", ("约会", None, "见面"), ("air", None, "气垫")))


def test_positions_count_words(glossary_segmenter, make_entities):
    linker = Linker(make_entities(("Mori Lab", "brand", "家具品牌")), glossary_segmenter)
    links = linker.link(pa.array([["略"], ["mori"], ["lab"], [], ["的", "mori", "lab"]]).slice(1))
    assert [(each["row"], each["start"], each["end"]) for each in links.to_pylist()] == [(3, 1, 3)]


@pytest.mark.parametrize("titles", [[], [""], ["连衣裙"]])
def test_no_entities_give_no_links(glossary_segmenter, titles):
    links = Linker(ENTITIES.empty_table(), glossary_segmenter).link(glossary_segmenter.cut_all(titles))
    assert links.equals(LINKS.empty_table())


def test_the_entities_of_links_are_those_that_they_name(glossary, glossary_segmenter):
    linker = Linker(glossary, glossary_segmenter)
    for titles in (["纯棉连衣裙", "真皮钱包 纯棉"], ["纯棉"], [""]):
        links = linker.link(glossary_segmenter.cut_all(titles))
        assert linker.entities_of(links)["id"].to_pylist() == sorted(set(links["entity_id"].to_pylist()))
        assert bool(len(links)) == any(titles)
