from datetime import date

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagging.clauses import clause_fault, split_clauses
from tagging.cleaning import LONGEST_COPY, clean_copy, clean_pairs
from warehouse.inputs import PAIRS, REJECTS

GOOD = "高腰剪裁拉长腿部线条，通勤也合适。"


def pairs(*rows):
    return pa.Table.from_pylist(
        [{"title": "半身裙", "copy": GOOD, "file": "a.csv", "line": line, **row} for line, row in enumerate(rows)],
        PAIRS,
    )


@pytest.mark.parametrize(
    ("copy", "kept", "reasons"),
    [
        (GOOD, GOOD, []),
        ("受热均匀，轻松脱模", "受热均匀，轻松脱模", []),
        (f"【赠运费险】{GOOD}", GOOD, ["promotion"]),
        (f"{GOOD}今天只要59元，数量不多。", GOOD, ["price talk", "price talk"]),
        ("高腰剪裁拉长腿部线条，通勤也合适，下单包邮！", GOOD, ["promotion"]),
        (f"{GOOD}裙摆上还有一圈...", GOOD, ["cut off"]),
        (f"{GOOD}...", GOOD, []),
        (f"{GOOD}领口是<UNK>，而且不易变形。", GOOD, ["placeholder", "depends on a dropped clause"]),
        (f"{GOOD}不仅好打理，还很<UNK>。", GOOD, ["depends on a dropped clause", "placeholder"]),
        (f"BRAND的这款{GOOD}", f"这款{GOOD}", ["placeholder"]),
        (f"<p>{GOOD}</p>\u200b😀", GOOD, ["odd characters"]),
        ("好看，全场包邮", "", ["promotion", "promotion", "too little left"]),
        ("好看", "", ["too short"]),
        ("好" * (LONGEST_COPY + 1), "", [f"over {LONGEST_COPY} characters"]),
    ],
    ids=range(14),
)
def test_bad_clauses_go_and_good_ones_stay(copy, kept, reasons):
    cleaned, faults = clean_copy(copy)
    assert (cleaned, [reason for reason, _ in faults]) == (kept, reasons)


def test_rejects_say_where_and_why():
    sifted = clean_pairs(pairs({"copy": f"{GOOD}【包邮】"}, {"title": " "}, {"copy": None}))
    assert (sifted.rows.schema, sifted.rejects.schema) == (PAIRS, REJECTS)
    assert sifted.rows["copy"].to_pylist() == [GOOD]
    assert [(row["line"], row["reason"]) for row in sifted.rejects.to_pylist()] == [
        (0, "promotion"),
        (1, "no title"),
        (2, "too short"),
    ]


def test_copy_exported_again_keeps_its_first_date():
    sifted = clean_pairs(pairs({"date": date(2024, 5, 1)}, {"date": date(2024, 3, 1)}, {"title": "长裙"}))
    assert sifted.rows["line"].to_pylist() == [1]
    assert sifted.rejects["reason"].to_pylist() == ["duplicate"] * 2


def test_copy_taken_up_for_another_product_on_another_day_stays():
    assert len(clean_pairs(pairs({"date": date(2024, 3, 1)}, {"date": date(2024, 5, 1), "title": "长裙"})).rows) == 2


def test_no_pairs():
    assert clean_pairs(pairs()).rows == PAIRS.empty_table()


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.sampled_from([GOOD, "面料柔软，", "包邮，", "只要9元。", "<UNK>很好，", "【送赠品】", "而且耐磨！"]))
)
def test_what_is_kept_is_sound(parts):
    copy, _ = clean_copy("".join(parts))
    assert not any(map(clause_fault, split_clauses(copy)))
    assert clean_copy(copy)[0] == copy


def test_traditional_copy_loses_its_promotions_and_keeps_its_script():
    copy, faults = clean_copy("面料柔軟親膚，通勤穿著很合適。【贈運費險】全場包郵。")
    assert (copy, {reason for reason, _ in faults}) == ("面料柔軟親膚，通勤穿著很合適。", {"promotion"})
