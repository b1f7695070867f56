import numpy as np
import pyarrow as pa

from knowledge.vectors.encoder import Encoder
from knowledge.vectors.word_vectors import WordVectors
from tagging.mining.mentions import find_mentions
from tagging.vectors.contexts import find_contexts
from tagging.vectors.teaching import Source, teach

GOODS = ["帐篷", "西装", "豆浆"]
ENCODER = Encoder(WordVectors(GOODS, np.eye(3, dtype=np.float32)), WordVectors([], np.zeros((0, 3), np.float32)))


def test_a_clause_ends_at_punctuation_and_a_repeated_title_counts_once():
    words = pa.array([["帐篷", ",", "西装", "通勤", "好", "。", "豆浆"], ["通勤"]])
    found = find_contexts(["通勤"], words, pa.array([["西装"]] * 2), find_mentions(words, ["通勤"]))
    assert set(found.vocabulary.take(found.clauses.indices).to_pylist()) == {"西装", "好"}
    assert found.titles.sum() == 1


def test_a_coined_word_takes_its_vector_kind_and_synonym_from_its_use_and_known_tags_keep_theirs():
    said_of = {"露营": "帐篷", "通勤": "西装", "早餐": "豆浆", "嘟咪啵": "帐篷"}
    words = pa.array([["适合", tag] for tag in said_of] * 10)
    titles = pa.array([[goods] for goods in said_of.values()] * 10)
    names, is_new = list(said_of), [False, False, False, True]
    tags = pa.table({"tag": names, "kind": ["scene"] * 3 + ["style"], "coined": is_new, "arrived": is_new})
    misleading = WordVectors(names, np.eye(3, dtype=np.float32)[[0, 1, 2, 2]])

    found, coined = teach(
        misleading, [Source(tags, find_contexts(names, words, titles, find_mentions(words, names)))], ENCODER
    )
    assert coined.to_pylist() == [{"tag": "嘟咪啵", "kind": "scene", "synonym_of": "露营"}]
    assert (found.matrix[:3] == misleading.matrix[:3]).all()
