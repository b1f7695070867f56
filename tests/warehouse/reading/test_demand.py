from datetime import date

import pytest

from warehouse.errors import InputError
from warehouse.reading.demand import read_demand


@pytest.fixture
def read(tmp_path):
    def read(text, *columns):
        (tmp_path / "demand.csv").write_text(text, "utf-8")
        return [tuple(row.values()) for row in read_demand([tmp_path / "demand.csv"]).rows.select(columns).to_pylist()]

    return read


def test_a_search_report_gives_phrases_counts_and_first_days(read):
    report = '统计日期,搜索词,搜索人气,点击率\n2024-06-03 ~ 2024-06-09,防晒衣,"12,300",80%\n'
    report += "2024-06-10 ~ 2024-06-16,冰袖,1万 ~ 2万,7%\n"
    assert read(report, "kind", "text", "count", "date") == [
        ("search", "防晒衣", 12_300, date(2024, 6, 3)),
        ("search", "冰袖", 10_000, date(2024, 6, 10)),
    ]


def test_a_log_of_searches_is_counted(read):
    log = "query,time\n帐篷,2024-06-03 10:00\n帐篷,2024-06-03 11:00\n帐篷,2024-06-04 09:00\n"
    assert read(log, "count") == [(2,), (1,)]


def test_an_undated_report_is_new_only_if_its_counts_are(read):
    first = read("关键词,搜索量\n帐篷,5\n天幕,7\n", "id")
    assert set(first) == set(read("关键词,搜索量\n天幕,7\n帐篷,5\n", "id"))
    assert set(first).isdisjoint(read("关键词,搜索量\n帐篷,5\n天幕,9\n", "id"))


def test_reviews_have_their_product_and_a_low_rating_is_a_complaint(read):
    reviews = "itemId,star,content\n7,5,露营好用\n7,1,露营漏水\n"
    assert read(reviews, "kind", "product_id", "complaint") == [("review", "7", False), ("review", "7", True)]


def test_notes_that_were_found_by_a_keyword_are_no_searches(read):
    assert read("关键词,笔记标题,笔记内容\n露营,周末,带上天幕\n", "kind", "text") == [("note", "周末。带上天幕")]


def test_without_a_header_row_numbers_are_no_counts(read):
    assert read("dev,101,落地窗\ndev,102,墙面底漆\ndev,103,大灯罩\n", "count") == [(1,)] * 3
    assert read("落地窗,90\n墙面底漆,40\n大灯罩,55\n", "text", "count") == [
        ("落地窗", 90),
        ("墙面底漆", 40),
        ("大灯罩", 55),
    ]


def test_an_unknown_column_is_asked_for(read):
    with pytest.raises(InputError, match=r"--column phrase=.*text="):
        read("日期,某列\n2024-06-03,帐篷\n")
