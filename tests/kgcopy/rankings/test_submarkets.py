import numpy as np
import pytest

from kgcopy.rankings.submarkets import SubMarket, _varied
from recall.search.ranking import Ranking

RESOLD = [f"{opening}栖禾连衣裙" for opening in ("", "现货", "包邮", "正品", "新款", "2024", "夏季")]


def shown(words, count, usual=frozenset()):
    rows = np.arange(count)
    market = SubMarket("连衣裙", "clothing", [], rows, rows, Ranking(rows, np.ones(count, np.float32)))
    return _varied(words, usual, market).best.rows.tolist()


@pytest.mark.parametrize(("others", "expected"), [(4, [0, 1, 2, 7, 8, 9, 10]), (1, [0, 7]), (0, [])])
def test_one_name_never_takes_over_half_the_places(title_words, others, expected):
    assert shown(title_words(RESOLD + ["法式连衣裙"] * others), len(RESOLD) + others) == expected


def test_a_shop_of_one_brand_keeps_its_lists(stock, sample):
    rows = [{"title": "栖禾" + row["title"].removeprefix(row["brand"]), "brand": "栖禾"} for row in sample]
    assert len(stock(rows).rankings().lists) >= 15
