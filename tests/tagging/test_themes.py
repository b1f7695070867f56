import numpy as np
import pyarrow as pa

from tagging.mining.themes import find_themes


def themes(names, matrix, keywords=()):
    schema = pa.schema([("tag", pa.string()), ("keyword", pa.string()), ("weight", pa.float64())])
    tag2tag = pa.Table.from_pylist([{"tag": tag, "keyword": word, "weight": 1.0} for tag, word in keywords], schema)
    return find_themes(pa.table({"tag": pa.array(names, pa.string())}), matrix, tag2tag)["theme"].to_pylist()


def test_communities_are_named_by_their_strongest_distinct_tags():
    names = ["显瘦", "露营", "显瘦遮肉", "徒步", "显高", "收腹", "提臀", "早餐"]
    slim, outdoors = "显瘦、显高、收腹", "露营、徒步"
    assert themes(names, np.eye(3)[[0, 1, 0, 1, 0, 0, 0, 2]]) == [
        slim,
        outdoors,
        slim,
        outdoors,
        slim,
        slim,
        slim,
        None,
    ]


def test_shared_keywords_bring_tags_together():
    matrix = np.array([[1, 0], [0.2, 0.98]])
    assert themes(["露营", "徒步"], matrix) == [None, None]
    assert (
        themes(["露营", "徒步"], matrix, [("露营", "帐篷"), ("徒步", "帐篷"), ("别的", "帐篷")]) == ["露营、徒步"] * 2
    )


def test_no_tags():
    assert themes([], np.zeros((0, 4))) == []
