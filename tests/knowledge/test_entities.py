import pyarrow as pa
import pyarrow.compute as pc
from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge.linking.entities import compare_entities, merge_entities
from knowledge.linking.linker import Linker

NAMES = ["苹果", "手机壳", "红富士", "森沐原", "原木", "雪纺", "mori"]
ROWS = st.lists(
    st.tuples(
        st.sampled_from([*NAMES, "苹果（水果）"]),
        st.sampled_from([None, "brand", "product", "work"]),
        st.sampled_from([None, "红富士水果", "手机品牌", "面料" * 60]),
        st.sampled_from(NAMES),
    ),
    unique_by=lambda row: row[0],
    max_size=5,
)
TITLES = st.lists(st.lists(st.sampled_from([*NAMES, *"木 女"]), max_size=5).map("".join), min_size=1, max_size=6)


def test_merging_updates_by_id_and_adds_up_aliases(make_entities):
    stored = make_entities(("甲", None, "旧", "阿甲"), ("乙", "brand", "留", "阿乙"), ("丙", None, "留"))
    new = make_entities(("甲", None, "新"), ("乙", None, None, "小乙"), ("丁", None, "添"))
    merged = merge_entities(stored, new)
    assert {each["id"]: (each["kind"], each["description"], each["aliases"]) for each in merged.to_pylist()} == {
        "甲": (None, "新", ["阿甲"]),
        "乙": ("brand", "留", ["小乙", "阿乙"]),
        "丙": (None, "留", []),
        "丁": (None, "添", []),
    }
    assert not compare_entities(merged, merge_entities(merged, new))


def test_comparing_names_the_changes_and_their_titles(make_entities):
    old = make_entities(("甲牌", None, "旧", "阿甲"), ("乙牌", None, "留"), ("丙牌", None, "去"))
    new = make_entities(("甲牌", None, "新"), ("乙牌", None, "留"), ("丁牌", None, "添"))
    changes = compare_entities(old, new)
    assert [ids.to_pylist() for ids in (changes.added, changes.changed, changes.removed)] == [
        ["丁牌"],
        ["甲牌"],
        ["丙牌"],
    ]
    words = pa.array([["阿", "甲"], ["乙牌"], ["丙牌"], ["丁"], ["牌"]])
    assert changes.touches(words).tolist() == [True, False, True, False, False]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(old=ROWS, new=ROWS, titles=TITLES)
def test_relinking_touched_titles_equals_relinking_all(glossary, glossary_segmenter, make_entities, old, new, titles):
    few = glossary.filter(pc.is_in(glossary["name"], pa.array(NAMES)))
    old, new = (pa.concat_tables([few, make_entities(*rows)]) for rows in (old, new))
    words = glossary_segmenter.cut_all(titles)
    touched = compare_entities(old, new).touches(words).nonzero()[0].tolist()
    before, after = Linker(old, glossary_segmenter), Linker(new, glossary_segmenter)

    kept = [link for link in before.link(words).to_pylist() if link["row"] not in touched]
    redone = after.link(words.take(pa.array(touched, pa.int64()))).to_pylist()
    patched = kept + [link | {"row": touched[link["row"]]} for link in redone]
    assert sorted(patched, key=lambda link: link["row"]) == after.link(words).to_pylist()
