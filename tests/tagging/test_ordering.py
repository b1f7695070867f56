import numpy as np
import pyarrow as pa

from tagging.ordering import TriedShelf, order_tags

COLUMNS = {"kind": "scene", "appeal": 1.0, "copies": 0, "demand": 0, "rising": False, "new": False, "upcoming": False}


def offered(catalog=100, **tags):
    """Each tag is given as its shelf's products, their chance of fitting, and any columns."""
    rows = [COLUMNS | {"tag": name, "p_value": 1.0, "reach": 1.0} | columns for name, (_, _, columns) in tags.items()]
    synonyms = pa.array([row.pop("synonym_of", None) for row in rows], pa.string())

    def fill(names):
        return [TriedShelf(list(map(str, tags[name][0])), [tags[name][1]] * len(tags[name][0])) for name in names]

    table = order_tags(
        pa.Table.from_pylist(rows).append_column("synonym_of", synonyms), np.eye(len(tags)), fill, catalog
    )
    return [row["tag"] + "!" * row["gap"] for row in table.to_pylist()]


def test_a_sure_shelf_beats_a_more_appealing_doubtful_one_and_a_short_one_is_not_offered():
    tags = {"fair": (range(20), 0.82, {"appeal": 1.1}), "sure": (range(20, 40), 0.95, {}), "short": ([40], 0.9, {})}
    assert offered(**tags) == ["sure", "fair"]


def test_the_same_shelf_takes_one_place_and_goes_last_if_the_copy_speaks_of_it():
    same = range(2, 22), 0.85
    tags = {"first": (range(20), 0.9, {}), "same": (*same, {}), "spoken": (*same, {"copies": 9})}
    assert offered(**tags, other=(range(30, 50), 0.82, {})) == ["first", "other", "spoken"]


def test_a_rising_synonym_keeps_its_place_and_a_rising_tag_without_products_is_a_gap():
    assert offered(
        usual=(range(20), 0.9, {}),
        reworded=(range(20, 40), 0.9, {"synonym_of": "usual"}),
        lacking=([], 0, {"rising": True, "demand": 50}),
        coined=(range(20), 0.82, {"synonym_of": "usual", "new": True}),
    ) == ["coined", "usual", "lacking!"]


def test_a_short_shelf_must_be_surer_in_a_large_catalog():
    tags = {"full": (range(20), 0.85, {}), "short": (range(20, 28), 0.85, {}), "sure": (range(30, 38), 0.95, {})}
    assert offered(100, **tags) == ["sure", "full", "short"]
    assert offered(5_000, **tags) == ["sure", "full"]
