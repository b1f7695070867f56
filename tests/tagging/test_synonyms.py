import numpy as np
import pyarrow as pa
import pytest

from tagging.mining.synonyms import propose_merges
from warehouse.inputs import ENTITIES

NO_KEYWORDS = pa.schema([("tag", pa.string()), ("keyword", pa.string()), ("weight", pa.float64())]).empty_table()


def merges(names, matrix=None, kinds=None, entities=()):
    tags = pa.table({"tag": pa.array(names, pa.string()), "kind": kinds or ["benefit"] * len(names)})
    found = propose_merges(
        tags,
        np.ones((len(names), 1)) if matrix is None else matrix,
        NO_KEYWORDS,
        pa.Table.from_pylist(list(entities), ENTITIES),
    )
    return [(row["tag"], row["into"]) for row in found.to_pylist()]


@pytest.mark.parametrize(
    "pair", ["遮肉 藏肉", "街头风 街头感", "御寒 抵御寒冷", "易清洗 清洗方便", "防风保暖 保暖防风"]
)
def test_rewordings_merge_into_the_stronger_tag(pair):
    stronger, weaker = pair.split()
    assert merges([stronger, weaker]) == [(weaker, stronger)]


@pytest.mark.parametrize(
    "pair", ["通勤 正式场合", "春季 秋季", "男童 女童", "防水 防风", "修饰腿型 修饰脸型", "性感 知性"]
)
def test_neighbours_stay_apart_however_close_their_vectors(pair):
    assert not merges(pair.split())


def test_tags_used_differently_or_of_different_kinds_stay_apart():
    assert not merges(["遮肉", "藏肉"], matrix=np.eye(2))
    assert not merges(["运动", "运动风"], kinds=["scene", "style"])


def test_merges_make_no_chains():
    assert merges(["文艺", "文艺范", "文艺气息"]) == [("文艺范", "文艺"), ("文艺气息", "文艺")]
    assert not merges([])


def test_an_alias_in_the_knowledge_base_is_proposed_though_it_shares_no_wording():
    need = {"name": "显高", "kind": "benefit", "aliases": ["拉长身形"]}
    assert not merges(["显高", "拉长身形"])
    assert merges(["显高", "拉长身形"], entities=[need]) == [("拉长身形", "显高")]
