import numpy as np
import pyarrow as pa
import pytest

from knowledge.linking.kinds import NEED_KINDS
from knowledge.text.segmenter import Segmenter
from knowledge.vectors.word_vectors import WordVectors
from tagging.mining.examples import expert_sentences
from tagging.mining.new_words import discover_words
from tagging.mining.shelf_names import shipped_labels
from tagging.mining.tags import mine_tags
from warehouse.inputs import ENTITIES

COPIES = [
    "这款连衣裙采用聚酯纤维，圆领设计，通勤也能遮肉，巴洛克风，穿着舒适。",
    "时尚百搭，通勤路上不显臃肿，圆领设计很遮肉，减肥显瘦。",
    "宝妈带娃的好帮手，做工精细，防泥，圆领设计，巴洛克风，包邮。",
    "帐篷防泥，溯溪时恰到好处，减肥显瘦，简约会议也能用。",
]


def texts(words, batches=None, titles=None):
    unknown = pa.nulls(len(words), pa.string())
    times = {"batch": batches or [1] * len(words), "date": pa.nulls(len(words), pa.date32())}
    return pa.table({"words": words, "product_type": unknown, "title": titles or unknown, **times})


def mine(copies, entities=(), **columns):
    new_words, entities = discover_words(copies), pa.Table.from_pylist(entities, ENTITIES)
    vectors = WordVectors(["设计"], np.ones((1, 8), np.float32))
    found = mine_tags(texts(Segmenter().cut_all(copies), **columns), new_words, entities, vectors)
    return {it.tag: it for it in found}


@pytest.fixture(scope="module")
def mined():
    return mine(COPIES, [{"name": "溯溪", "kind": "scene"}, {"name": "帐篷", "kind": "product"}])


def test_shelf_names_are_kept_with_their_kind(mined):
    kinds = {tag: it.kind for tag, it in mined.items()}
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
    assert junk.isdisjoint(mined)


def test_a_rare_phrase_around_a_tag_is_no_tag():
    assert sorted(mine(["周末度假穿它。", "想在周末度假时穿。"])) == ["周末", "度假"]


def test_tags_come_with_their_evidence(mined):
    for it, examples in zip(mined.values(), expert_sentences(list(mined.values()), COPIES), strict=True):
        assert it.rows == [row for row, copy in enumerate(COPIES) if it.tag in copy]
        assert examples
        assert all(it.tag in example for example in examples)


def test_a_new_word_is_found_whole_though_the_segmenter_cuts_across_its_end():
    frames = ["尽显{}，很好看。", "满满{}，出门就穿。", "带点{}又不夸张。", "{}才是重点。", "喜欢{}就选它。"]
    late = [frame.format(word) for word in ("嘟咪啵风", "嘟咪啵风格") for frame in frames]
    earlier = [f"{copy}{number}" for number in range(40) for copy in COPIES]
    found = mine(earlier + late, batches=[1] * len(earlier) + [2] * len(late))
    assert [tag for tag in found if "咪" in tag] == ["嘟咪啵风"]


def test_a_word_that_arrives_is_a_tag_but_its_fragments_and_a_new_brand_are_not():
    frames = [
        "尽显{}，很好看。",
        "尽显{}的一面。",
        "满满{}，出门就穿。",
        "带点{}又不夸张。",
        "{}才是重点。",
        "喜欢{}就选它。",
    ]
    late = [frame.format(word) for word in ("嘟咪啵", "珈洛缇") for frame in frames]
    earlier = [f"{copy}{number}" for number in range(20) for copy in COPIES]
    titles = ["连衣裙"] * (len(earlier) + len(frames)) + ["珈洛缇连衣裙"] * len(frames)
    found = mine(earlier + late, batches=[1] * len(earlier) + [2] * len(late), titles=titles)
    assert [tag for tag in found if set(tag) & set("嘟咪啵珈缇")] == ["嘟咪啵"]
    assert [tag for tag, it in found.items() if it.arrived] == ["嘟咪啵"]


@pytest.mark.parametrize("copies", [[], ["soft cotton shirt"], ["这款很好。"]])
def test_copy_without_shelf_names_gives_no_tags(copies):
    assert mine(copies) == {}


def test_a_large_corpus_teaches_how_shelf_names_are_used():
    """Two made-up words differ only in the company they keep."""
    labels = {phrase: label for phrase, label in shipped_labels().items() if len(phrase) == 2}
    uses = {phrase: label in NEED_KINDS for phrase, label in labels.items()} | {"鹈鹕": True, "鸬鹚": False}
    frames = {True: ["适合 {} 的", "为了 {} 而"], False: ["采用 {} 制成", "这 {} 是"]}
    copies = [frame.format(phrase).split() for phrase, usable in uses.items() for frame in frames[usable]]
    inputs = texts(copies), discover_words([]), ENTITIES.empty_table(), WordVectors(["的"], np.ones((1, 8), np.float32))
    tags = mine_tags(*inputs, labels=labels)
    assert {"鹈鹕", "鸬鹚"} & {it.tag for it in tags} == {"鹈鹕"}
    assert tags == mine_tags(*inputs, labels=labels)
