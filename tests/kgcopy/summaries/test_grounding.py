import pytest

from kgcopy.guard.guard import Guard
from kgcopy.guard.law import Law
from kgcopy.summaries.grounding import Grounds
from knowledge.text.segmenter import Segmenter

cut = Segmenter().cut
TEXT = "营收增长21%，利润下降5%，售出3箱，董事会没有批准收购，外套不防水，最高法院受理，裁员1,200人，不到40天"
GROUNDS = Grounds(Guard(Law(), strict=True), TEXT, cut(TEXT))


@pytest.mark.parametrize("clause", ["营收增长21%", "3箱", "没有批准收购", "最高法院受理了"])
def test_what_the_text_says_passes(clause):
    assert GROUNDS.fault(cut(clause)) is None


@pytest.mark.parametrize(
    "clause",
    [
        "营收增长22%",
        "营收增长5%",
        "售出3件",
        "售出3",
        "裁员1",
        "200人",
        "40天",
        "董事会批准收购",
        "没有受理",
        "外套防水",
        "羊毛外套",
        "完美收购",
        "两 董事会",
    ],
)
def test_what_it_lacks_or_says_otherwise_does_not(clause):
    assert GROUNDS.fault(cut(clause))


@pytest.mark.parametrize(
    ("summary", "most", "kept"),
    [
        ("营收增长21%，利润下降9%，售出3箱。", 50, "营收增长21%,售出3箱。"),
        ("营收增长21%，利润下降5%。", 10, "营收增长21%。"),
        ("营收增长21%，。收购", 50, "营收增长21%"),
        ("营收增长21%，让。", 50, "营收增长21%。"),
        ("售出3箱", 50, "售出3箱"),
        ("裁员1,200人", 50, "裁员1,200人"),
        ("裁员1,200箱", 50, ""),
        ("", 50, ""),
    ],
)
def test_faulty_clauses_and_broken_endings_are_cut(summary, most, kept):
    assert "".join(GROUNDS.keep(cut(summary), most)) == kept


def test_english_is_judged_too():
    text = "Shop1 will open 77 new shops. It doesn't sell toys"
    grounds = Grounds(GROUNDS.guard, text, cut(text))
    clauses = ["Shop1 will open 77 new shops", "open 77 toys", "it will sell toys", "new cafes"]
    assert [bool(grounds.fault(cut(clause))) for clause in clauses] == [False, True, True, True]


def test_what_a_page_denies_cannot_be_written():
    text = "玻璃杯身\n微波炉加热\n否\n不含 香精 色素"
    grounds = Grounds(GROUNDS.guard, text, cut(text))
    assert [bool(grounds.fault(cut(clause))) for clause in ("玻璃杯身", "微波炉加热", "色素")] == [False, True, True]


def test_a_summary_stops_at_the_first_clause_that_does_not_fit():
    text = "宽松版型；两侧各有一个很深的口袋，方便储物。"
    assert "".join(Grounds(GROUNDS.guard, text, cut(text)).keep(cut(text), 12)) == "宽松版型。"


def test_a_pages_furniture_is_cut_from_its_summary():
    text = "后身设有口袋，细节展示，前裆，不可漂白，方便储物"
    assert "".join(Grounds(GROUNDS.guard, text, cut(text), is_page=True).keep(cut(text), 80)) == "后身设有口袋,方便储物"
