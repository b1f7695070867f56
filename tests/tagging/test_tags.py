import numpy as np
import pyarrow as pa
import pytest

from knowledge.linking.kinds import NEED_KINDS
from knowledge.text.segmenter import Segmenter
from knowledge.vectors.word_vectors import WordVectors
from tagging.mining.new_words import discover_words, segmentation_words
from tagging.mining.shelf_names import shipped_labels
from tagging.mining.tags import TAGS, mine_tags
from warehouse.inputs import ENTITIES

COPIES = [
    "这款连衣裙采用聚酯纤维，圆领设计，通勤也能遮肉，巴洛克风，穿着舒适。",
    "时尚百搭，通勤路上不显臃肿，圆领设计很遮肉，减肥显瘦。",
    "宝妈带娃的好帮手，做工精细，防泥，圆领设计，巴洛克风，包邮。",
    "帐篷防泥，溯溪时恰到好处，减肥显瘦，简约会议也能用。",
]


def mine(copies, entities=(), **options):
    new_words = discover_words(copies)
    words = Segmenter(segmentation_words(new_words)).cut_all(copies)
    types = pa.nulls(len(copies), pa.string())
    pairs = pa.table({"copy": pa.array(copies, pa.string()), "copy_words": words, "product_type": types})
    vectors = WordVectors(["设计"], np.ones((1, 8), np.float32))
    return mine_tags(pairs, new_words, pa.Table.from_pylist(entities, ENTITIES), vectors, **options)


@pytest.fixture(scope="module")
def mined():
    return mine(COPIES, [{"name": "溯溪", "kind": "scene"}, {"name": "帐篷", "kind": "product"}])


def test_shelf_names_are_kept_with_their_kind(mined):
    kinds = dict(zip(mined["tag"].to_pylist(), mined["kind"].to_pylist(), strict=True))
    assert {
        "通勤": "scene",
        "遮肉": "benefit",
        "溯溪": "scene",
        "巴洛克风": "style",
        "防泥": "benefit",
    }.items() <= kinds.items()
    assert {"巴洛克风", "防泥", "溯溪"}.isdisjoint(shipped_labels())


def test_junk_is_left_out(mined):
    junk = {"这款", "圆领设计", "聚酯纤维", "时尚", "穿着舒适", "臃肿", "包邮", "恰到好处", "减肥显瘦", "约会", "帐篷"}
    assert junk.isdisjoint(mined["tag"].to_pylist())


def test_a_rare_phrase_around_a_tag_is_no_tag():
    assert mine(["周末度假穿它。", "想在周末度假时穿。"])["tag"].sort().to_pylist() == ["周末", "度假"]


def test_tags_come_with_their_evidence(mined):
    for row in mined.to_pylist():
        assert row["copies"] == sum(row["tag"] in copy for copy in COPIES)
        assert row["examples"]
        assert all(row["tag"] in example for example in row["examples"])


@pytest.mark.parametrize("copies", [[], ["soft cotton shirt"], ["这款很好。"]])
def test_copy_without_shelf_names_gives_no_tags(copies):
    assert mine(copies) == TAGS.empty_table()


def test_a_large_corpus_teaches_how_shelf_names_are_used():
    """Two made-up words differ only in the company they keep."""
    labels = {phrase: label for phrase, label in shipped_labels().items() if len(phrase) == 2}
    uses = {phrase: label in NEED_KINDS for phrase, label in labels.items()} | {"鹈鹕": True, "鸬鹚": False}
    frames = {True: ["适合 {} 的", "为了 {} 而"], False: ["采用 {} 制成", "这 {} 是"]}
    copies = [frame.format(phrase).split() for phrase, usable in uses.items() for frame in frames[usable]]
    types = pa.nulls(len(copies), pa.string())
    pairs = pa.table({"copy": list(map("".join, copies)), "copy_words": copies, "product_type": types})
    inputs = pairs, discover_words([]), ENTITIES.empty_table(), WordVectors(["的"], np.ones((1, 8), np.float32))
    tags = mine_tags(*inputs, labels=labels)
    assert {"鹈鹕", "鸬鹚"} & set(tags["tag"].to_pylist()) == {"鹈鹕"}
    assert tags == mine_tags(*inputs, labels=labels)
