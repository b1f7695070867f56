import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcopy.ads.click_training import fit_clicks
from kgcopy.ads.clicks import ClickModel
from kgcopy.ads.comparisons import contests, families
from kgcopy.ads.impressions import read_impressions
from warehouse.errors import InputError


def table(rows):
    names = ("test", "headline", "impressions", "clicks")
    return pa.Table.from_pylist([dict(zip(names, row, strict=True)) | {"image": "", "body": ""} for row in rows])


@pytest.fixture(scope="module")
def fit():
    """`secret` doubles clicks. `cat` does nothing, but is shown only where people click five times as often."""
    rng, rows = np.random.default_rng(0), []
    for test in range(90):
        topic, rate = [("cat", 0.05), ("tax", 0.01)][test % 2]
        for word, lift in (("secret", 2), ("report", 1), ("notes", 1)):
            rows.append((str(test), f"{topic} {word} no{test}", 5_000, rng.binomial(5_000, rate * lift)))
    return fit_clicks(table(rows))


def test_wording_is_credited_and_the_test_is_not(fit):
    secret, report, other_topic = fit.model.score(["tax secret no5", "tax report no5", "cat report no5"])
    assert np.exp(secret - report) == pytest.approx(2, rel=0.15)
    assert abs(other_topic - report) < 0.1
    assert fit.accuracy > 0.55


def test_a_few_large_tests_outweigh_many_small_ones():
    small = [(f"s{test}", f"{word} no{test}", 10, n) for test in range(30) for word, n in (("red", 2), ("blue", 1))]
    large = [(f"l{test}", f"{word} {test}", 9_000, n) for test in range(15) for word, n in (("red", 90), ("blue", 180))]
    red, blue = fit_clicks(table(small + large)).model.score(["red hat", "blue hat"])
    assert blue > red


def test_a_saved_model_scores_alike_whatever_the_case_and_spacing(fit, tmp_path):
    fit.model.save(tmp_path)
    scores = ClickModel.load(tmp_path).score(["It’s a SECRET!", "it ' s a secret !", ""])
    assert scores[0] == scores[1] == fit.model.score(["it's a secret!"])[0]
    assert scores[2] == 0


def test_ads_that_never_met_are_refused():
    with pytest.raises(InputError, match="--column test="):
        fit_clicks(table([(str(test), f"ad {test}", 100, 5) for test in range(50)]))


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 9)), min_size=1, max_size=20))
def test_contests_are_all_the_decided_pairs_within_groups(rows):
    found = contests(table([("", "", 10, clicks) for _, clicks in rows]), np.array([group for group, _ in rows]))
    wanted = [(i, j) for i, a in enumerate(rows) for j, b in enumerate(rows) if a[0] == b[0] and a[1] > b[1]]
    assert sorted(zip(*found, strict=True)) == wanted


def test_tests_that_share_a_headline_are_one_family():
    found = families(np.array([0, 0, 1, 1, 2, 3]), np.array([0, 1, 1, 2, 2, 3]))
    assert len(set(found[:5])) == 1
    assert found[5] != found[0]


def test_a_report_is_summed_and_its_bad_rows_are_named(tmp_path, caplog):
    lines = ["推广单元,创意标题,展现量,点击量,点击率", 'a,保温杯,"1,000",10,1%', "a,保温杯,1万,90,1%", "a,水杯,50,0,0%"]
    lines += ["b,雨伞,40,2,5%", "b,没有展现,0,0,0", "b,太多,5,6,1", "b,负数,5,-1,1", "b,看不懂,很多,1,1"]
    (tmp_path / "报表.csv").write_text("\n".join(lines), "gbk")
    read = read_impressions([tmp_path / "报表.csv"])
    ads = {ad["headline"]: (ad["test"], ad["impressions"], ad["clicks"]) for ad in read.rows.to_pylist()}
    assert ads == {"保温杯": ("a", 11_000, 100), "水杯": ("a", 50, 0), "雨伞": ("b", 40, 2)}
    assert sorted(read.rejects["line"].to_pylist()) == [7, 8, 9]
    assert "more clicks than impressions, first in" in caplog.text


@pytest.mark.parametrize(
    "header",
    [
        "Campaign,Ad group,Headline 1,Headline 2,Description 1,Description 2,Impr.,Clicks",
        "推广计划,推广单元,创意标题,标题 2,创意描述1,创意描述2,展现,点击",
    ],
)
def test_a_search_report_has_ads_of_several_lines_groups_within_campaigns_and_a_total(tmp_path, header):
    lines = [header, "a,1,Mug,Red,Hot,all day,10,1", "a,1,Mug,Blue,Hot,all day,20,2", "b,1,Mug,Red,--,,30,3"]
    (tmp_path / "report.csv").write_text("\n".join([*lines, ",,合计,,,,60,6"]), "utf-16")
    ads = read_impressions([tmp_path / "report.csv"]).rows.select(["test", "headline", "body", "clicks"])
    assert [tuple(ad.values()) for ad in ads.to_pylist()] == [
        ("a / 1", "Mug Blue", "Hot all day", 2),
        ("a / 1", "Mug Red", "Hot all day", 1),
        ("b / 1", "Mug Red", "", 3),
    ]


def test_swapped_columns_are_refused(write_rows):
    rows = [{"headline": f"ad {number}", "impressions": 3, "clicks": 300} for number in range(5)]
    with pytest.raises(InputError, match="more clicks than impressions"):
        read_impressions([write_rows("report.jsonl", rows)])


@pytest.mark.parametrize("rates", [("2%", "0.5%"), ("2", "0.5"), ("0.02", "0.005")])
def test_a_merged_test_cell_and_a_rate_in_place_of_clicks(tmp_path, rates):
    lines = ["推广单元,创意标题,展现量,点击率", f"a,水杯,1000,{rates[0]}", f",雨伞,1000,{rates[1]}"]
    (tmp_path / "report.csv").write_text("\n".join(lines), "utf-8")
    ads = read_impressions([tmp_path / "report.csv"]).rows
    assert (ads["test"].to_pylist(), ads["clicks"].to_pylist()) == (["a", "a"], [20, 5])


def test_rates_that_could_be_shares_or_percentages_are_refused(tmp_path):
    (tmp_path / "report.csv").write_text("创意标题,展现量,点击率(%)\n水杯,100000,0.12\n雨伞,100000,0.18\n", "utf-8")
    with pytest.raises(InputError, match=r"15% or 0\.15%"):
        read_impressions([tmp_path / "report.csv"])


@pytest.mark.parametrize(("header", "message"), [("点击(%)", "not counts"), ("花费", "has no clicks")])
def test_what_is_no_count_of_clicks_is_refused(tmp_path, header, message):
    (tmp_path / "report.csv").write_text(f"创意标题,展现量,{header}\n水杯,1000,1.74\n", "utf-8")
    with pytest.raises(InputError, match=message):
        read_impressions([tmp_path / "report.csv"])


def test_all_of_googles_headlines_and_descriptions_are_read(tmp_path):
    lines = [*(f"Headline {n}" for n in range(1, 16)), *(f"Description {n}" for n in range(1, 5))]
    cells = [*(f"h{n}" if n != 5 else " --" for n in range(1, 16)), "d1", "d2", "d3", "d4"]
    text = f"Ad group,{','.join(lines)},Headline 4 position,Impr.,Clicks\nA,{','.join(cells)},1,100,3\n"
    (tmp_path / "ads.csv").write_text(text, "utf-8")
    (ad,) = read_impressions([tmp_path / "ads.csv"]).rows.to_pylist()
    assert (ad["headline"].split(), ad["body"]) == ([f"h{n}" for n in range(1, 16) if n != 5], "d1 d2 d3 d4")


def test_tests_whose_ids_a_spreadsheet_rounded_are_not_merged(tmp_path):
    path, rows = tmp_path / "ads.csv", [f"1.23457E+11,{name},{name}{n},100,3" for name in "甲乙" for n in "AB"]
    path.write_text("\n".join(["Ad group ID,Ad group,Headline,Impressions,Clicks", *rows]), "utf-8")
    assert len(set(read_impressions([path]).rows["test"].to_pylist())) == 2
    path.write_text("\n".join(["Ad group ID,Note,Headline,Impressions,Clicks", *rows]), "utf-8")
    with pytest.raises(InputError, match="rounded"):
        read_impressions([path])
