import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from warehouse.inputs import PRODUCTS
from warehouse.store.changes import make_changes
from warehouse.store.stages import load_table, save_tables

CATALOGS = st.dictionaries(st.text("a1裙𠀀", min_size=1, max_size=2), st.sampled_from([None, 1.0, 2.0]), min_size=1)


@settings(derandomize=True, max_examples=15, deadline=None)
@given(CATALOGS, CATALOGS)
def test_each_difference_is_listed_once_however_many_rows_are_compared_at_a_time(tmp_path_factory, old, new):
    home = tmp_path_factory.mktemp("stages")
    names = [f"{home.name}-{side}" for side in ("old", "new")]
    for name, prices in zip(names, (old, new), strict=True):
        rows = [{"id": id, "title": "裙", "price": prices[id], "file": name} for id in sorted(prices)]
        (home / name).mkdir()
        save_tables(home / name, products=pa.Table.from_pylist(rows, PRODUCTS))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("warehouse.store.changes.ROWS_AT_ONCE", 3)
        stage = make_changes(home, "product_changes", 2, *({"catalog": home / name} for name in names))
    expected = [
        {"id": id, "change": "added" if id not in old else "removed" if id not in new else "changed"}
        for id in sorted(old | new)
        if old.get(id, "absent") != new.get(id, "absent")
    ]
    assert load_table(stage, "changes", ["id", "change"]).sort_by("id").to_pylist() == expected
