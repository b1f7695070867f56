import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from knowledge import dumps
from knowledge.dumps import read_knowledge
from knowledge.linking.entities import merge_entities
from warehouse.errors import InputError
from warehouse.reading.options import ReadOptions

TRIPLES = """\
"云"牌\t名称\t"云
苹果（蔷薇科（果实））\tBaiduCARD\t一种<a>水果</a>，直径<8厘米。
"云"牌\t产地\t杭州|||苏州
苹果（蔷薇科（果实））\t别称\t平安果|||智慧果
没有制表符
晚风\tBaiduTAG\t单曲
"""


@pytest.fixture
def read(tmp_path):
    def read(text, name="knowledge.txt", encoding="utf-8", **options):
        data = text.encode(encoding)
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return read_knowledge([tmp_path / name], ReadOptions(**options))

    return read


def by_id(sifted):
    return {each["id"]: (each["description"], each["aliases"]) for each in sifted.rows.to_pylist()}


@pytest.mark.parametrize(("name", "encoding", "bucket"), [("a.txt", "utf-8", 1 << 20), ("a.txt.gz", "gbk", 30)])
def test_cndbpedia_triples(read, monkeypatch, name, encoding, bucket):
    monkeypatch.setattr(dumps, "FILE_BYTES_PER_BUCKET", bucket)
    sifted = read(TRIPLES, name, encoding)
    assert by_id(sifted) == {
        '"云"牌': ('名称："云；产地：杭州、苏州', []),
        "苹果（蔷薇科（果实））": ("一种水果，直径<8厘米。", ["平安果", "智慧果"]),
        "晚风": ("单曲", []),
    }
    assert sifted.rejects["line"].to_pylist() == [5]


@pytest.mark.parametrize("header", ["", "mention\tentity\n"])
def test_a_mention_file_adds_aliases_later(read, tmp_path, header):
    stored = read(TRIPLES).rows
    mentions = read(header + "林檎\t苹果（蔷薇科（果实））\n晚风\t晚风\n", "m.txt").rows
    merged = merge_entities(stored, mentions).sort_by("id")
    apple = next(each for each in merged.to_pylist() if each["name"] == "苹果")
    assert "林檎" in apple["aliases"] and apple["description"].startswith("一种水果")
    assert read_knowledge([tmp_path / "m.txt", tmp_path / "knowledge.txt"]).rows.sort_by("id").equals(merged)


def test_ownthink(read):
    text = '实体,属性,值\n绿茶[茶叶品种],产地,"杭州,\n黄山"\n绿茶[茶叶品种],歧义权重,5\n绿茶[茶叶品种],颜色,\n'
    assert by_id(read(text, "a.csv")) == {"绿茶（茶叶品种）": ("产地：杭州, 黄山", [])}


def test_ccks(read):
    facts = [{"predicate": "摘要", "object": "一首老歌"}, {"predicate": "义项描述", "object": "民谣"}]
    record = {"alias": ["晚风谣"], "subject_id": "1", "subject": "晚风", "type": ["CreativeWork"], "data": facts}
    sifted = read(json.dumps(record) + "\n", "kb_data")
    assert by_id(sifted) == {"晚风（民谣）": ("一首老歌", ["晚风谣"])}
    assert sifted.rows["kind"].to_pylist() == ["work"]


def test_wikiextractor(read):
    record = {"id": "1", "url": "", "title": "亚麻 (织物)", "text": "亚麻 (织物)\n\n亚麻透气。\n夏天穿。"}
    assert by_id(read(json.dumps(record) + "\n", "wiki_00")) == {"亚麻（织物）": ("亚麻透气。 夏天穿。", [])}


def test_a_table_keeps_each_meaning_of_a_name(read):
    sifted = read("名称,简介,别名\n苹果,水果,林檎、平安果\n苹果,手机品牌,\n苹果,水果,\n,无名,\n", "a.csv")
    assert by_id(sifted) == {"苹果": ("水果", ["平安果", "林檎"]), "苹果#2": ("手机品牌", [])}
    assert sifted.rejects["reason"].to_pylist() == ["no name"]


def test_a_table_without_a_header(read):
    assert by_id(read("云栖鹿\t一个女装品牌\n")) == {"云栖鹿": ("一个女装品牌", [])}


def test_parquet(tmp_path):
    pq.write_table(
        pa.table({"name": ["云栖鹿"], "description": ["女装"], "aliases": [["YQL"]]}), tmp_path / "a.parquet"
    )
    assert by_id(read_knowledge([tmp_path / "a.parquet"])) == {"云栖鹿": ("女装", ["YQL"])}


def test_columns_can_be_named(read):
    assert by_id(read("甲,乙\n女装,云栖鹿\n", "a.csv", columns={"name": "乙", "description": "甲"})) == {
        "云栖鹿": ("女装", [])
    }


@pytest.mark.parametrize(
    "text",
    [
        "",
        "名称,价格\n裙子,59\n",
        "名称\t价格\t销量\n裙子\t59\t3\n",
        "title\t店铺\n裙子\t小店\n",
        "只有一列\n",
        "名称,描述\n",
    ],
)
def test_a_file_of_something_else_is_refused(read, text):
    with pytest.raises(InputError):
        read(text, "a.csv")


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="Cannot read"):
        read_knowledge([tmp_path / "none.txt"])


@pytest.mark.parametrize(
    "text",
    [
        '云杉\tBaiduCARD\t"叫""云""的树"\n云杉\t别名\t粗枝云杉\n',
        '"云杉"\t"BaiduCARD"\t"叫""云""的树"\r\n"云杉"\t"别名"\t"粗枝云杉"\r\n',
        '云杉\tBAIDUCARD\t叫"云"的树\t\n云杉\t别名\t粗枝云杉\t\n',
        "云杉&nbsp;\tBaiduCARD\t叫&quot;云&quot;的树\n云杉\t别名\t粗枝云杉&nbsp;\n",
        '树木导出\t\t\n云杉\tBaiduCARD\t叫"云"的树\n云杉\t别名\t粗枝云杉\n',
        '云杉,描述,"叫""云""的树"\n云杉,别名,粗枝云杉\n',
        '云杉;描述;"叫""云""的树"\n云杉;别名;粗枝云杉\n',
    ],
)
def test_triples_that_a_spreadsheet_or_a_scraper_has_been_through(read, text):
    assert by_id(read(text)) == {"云杉": ('叫"云"的树', ["粗枝云杉"])}


def test_a_tab_at_the_end_of_each_line_does_not_make_mentions_triples(read):
    assert by_id(read("林檎\t苹果\t\n平安果\t苹果\t\n")) == {"苹果": (None, ["平安果", "林檎"])}


def test_a_column_of_kinds_under_title_rows_is_not_taken_for_predicates(read):
    table = "name,kind,description\n栖禾,品牌,女装品牌。\n山屿,品牌,箱包品牌。\n"
    assert by_id(read(f"知识表,,\n,,\n{table}", "a.csv")) == by_id(read(table, "b.csv")) != {}


@pytest.mark.parametrize(
    "text",
    [
        "名称,类别,用途,卖点\n溶豆,零食,加餐、遛娃,入口即化；小手好抓\n",
        "实体,属性,值\n溶豆,上位词,零食\n溶豆,用途,加餐、遛娃\n溶豆,卖点,入口即化\n溶豆,卖点,小手好抓\n",
    ],
)
def test_a_parent_uses_and_selling_points_are_read(tmp_path, text):
    (tmp_path / "mine.csv").write_text(text, encoding="utf-8")
    [entity] = read_knowledge([tmp_path / "mine.csv"]).rows.to_pylist()
    assert (entity["parent"], entity["uses"], entity["points"]) == ("零食", ["加餐", "遛娃"], ["入口即化", "小手好抓"])
    assert "入口即化" in entity["description"]
