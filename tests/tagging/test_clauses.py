import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagging.clauses import clause_fault, split_clauses


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("好看a1，。.…~【】（）” \n,!"))
def test_clauses_join_back_into_the_text(text):
    assert "".join(split_clauses(text)) == text


def test_numbers_and_asides_stay_whole():
    text = "容量4.5L（约8碗，够全家），适合3~5人【赠蒸笼，限今日】好用。"
    assert split_clauses(text) == ["容量4.5L（约8碗，够全家），", "适合3~5人", "【赠蒸笼，限今日】", "好用。"]


@pytest.mark.parametrize(
    ("clause", "reason"),
    [
        ("【赠运费险】", "promotion"),
        ("第二件半价", "promotion"),
        ("送收纳袋，", "promotion"),
        ("全场7.5折", "promotion"),
        ("详情见www.example.com", "promotion"),
        ("只要39.9元", "price talk"),
        ("几十块钱就能带回家", "price talk"),
        ("<UNK>的领口", "placeholder"),
        ("面料\ufffd软", "odd characters"),
    ],
)
def test_faults_are_named(clause, reason):
    assert clause_fault(clause) == reason


@pytest.mark.parametrize(
    "clause",
    [
        "清新低调",
        "智能规划算法",
        "买来送给妈妈",
        "送礼首选",
        "三折叠设计",
        "3元素配色",
        "随手拍下美景",
        "J BRAND牛仔裤",
    ],
)
def test_lookalikes_are_sound(clause):
    assert clause_fault(clause) is None
