import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import duckdb
import openpyxl
import pytest

from kgcopy import InputError, Workspace
from kgcopy.rankings import making

LONG_ID = "620000000000000001"

COLUMNS = ["list", "rank", "id", "title", "price", "link", "reason", "status", "sales", "score", "image"]


def ids(workspace, title, top=100):
    return [match.id for found in workspace.ranking(title, top) for match in found.matches]


def test_the_sample_falls_into_its_sub_markets(ranked, dresses):
    lists = ranked.rankings(top=100).lists
    assert dresses == "显瘦法式碎花连衣裙"
    assert len(lists) >= 15
    assert len({found.title for found in lists if found.product_type == "连衣裙" and found.keywords}) == 3
    for found in lists:
        assert found.title.lower() == "".join([*found.keywords, found.product_type])
        assert [match.rank for match in found.matches] == list(range(1, len(found.matches) + 1))
        assert len(found.matches) >= 5
        for match in found.matches:
            assert all(word in match.title.lower() for word in found.keywords)


def test_the_lists_can_be_indexed(ranked):
    found = ranked.rankings()
    assert (found[0], found[-2:]) == (found.lists[0], found.lists[-2:])


def test_no_two_narrow_lists_share_most_of_their_products(ranked):
    held = [{match.id for match in found.matches} for found in ranked.rankings() if found.keywords]
    assert all(len(one & other) <= min(len(one), len(other)) / 2 for one, other in combinations(held, 2))


def test_sales_rank_and_unknown_sales_are_not_zero(ranked, dresses):
    order = ids(ranked, dresses)
    assert order[0] == "best-seller"
    assert order.index(LONG_ID) < order.index("sales-unknown") < order.index("R008") < order.index("never-sold")


def test_variants_barred_goods_and_denied_keywords_stay_off(ranked, dresses):
    assert {"best-seller-blue", "adult", "childs", "denied"}.isdisjoint(ids(ranked, dresses))


def test_a_brand_has_three_places_until_no_other_is_left(ranked, dresses):
    is_swamp = [id.startswith("swamp") for id in ids(ranked, dresses)]
    assert sum(is_swamp[:10]) == 3
    assert is_swamp[-2:] == [True, True]


def test_bans_hold_everywhere_or_on_one_list_and_a_short_list_goes(shop, dresses):
    shop.ban(products="best-seller-blue")
    shop.ban(words="荷叶边", tag=dresses)
    assert {"best-seller", "swamp3", "R005"}.isdisjoint(ids(shop, dresses))
    assert len(ids(shop, dresses, 10)) == 10
    (tents,) = shop.rankings("帐篷")
    shop.ban(products=[match.id for match in tents.matches[:2]])
    assert not shop.rankings("帐篷").lists
    assert not shop.ranking_titles("帐篷")


def test_a_pin_holds_only_where_the_title_is_true_of_it(shop, dresses):
    shop.pin(dresses, "never-sold", 2)
    shop.pin(dresses, "R009")
    found = shop.ranking(dresses)
    assert [(match.id, match.status) for match in found.lists[0].matches[:2]] == [
        ("best-seller", "matched"),
        ("never-sold", "pinned"),
    ]
    assert [(notice.product, notice.problem) for notice in found.notices] == [("R009", "its title does not state 显瘦")]
    shop.ban(products="never-sold")
    assert "never-sold" not in ids(shop, dresses)


def test_a_list_is_renamed_and_rejected_like_a_tag(shop, dresses):
    before = ids(shop, dresses)
    shop.rename(dresses, "法式小碎花")
    assert [found.title for found in shop.rankings("碎花")] == ["法式小碎花"]
    assert ids(shop, dresses) == ids(shop, "法式小碎花") == before
    shop.reject("法式小碎花")
    assert not shop.rankings("碎花").lists
    assert "法式小碎花" not in [heading.title for heading in shop.ranking_titles()]


def test_a_forbidden_word_leaves_the_titles_at_once(shop):
    (shop.folder / "forbidden.txt").write_text("显瘦\n帐篷\n", "utf-8")
    titles = " ".join(heading.title for heading in shop.ranking_titles())
    assert "法式碎花连衣裙" in titles
    assert "显瘦" not in titles
    assert "帐篷" not in titles


def test_lists_are_made_once_and_the_same_each_time(ranked, shop, monkeypatch):
    made, save = [], making.save_lists
    monkeypatch.setattr(making, "save_lists", lambda *arguments: made.append(save(*arguments)))
    assert shop.rankings() == ranked.rankings()
    assert not made
    for folder in shop.folder.glob("stages/rankings-*"):
        shutil.rmtree(folder)
    with ThreadPoolExecutor(3) as threads:
        again = list(threads.map(lambda _: Workspace(shop.folder).rankings(), range(3)))
    assert again == [ranked.rankings()] * 3
    assert len(made) == 1


def test_lists_follow_a_refresh_and_a_rollback(shop, dresses, write_rows):
    shop.refresh(catalog=write_rows("new.jsonl", [{"id": "N1", "title": f"新锐{dresses}女收腰", "sales": 10**9}]))
    assert ids(shop, dresses)[0] == "N1"
    shop.rollback()
    assert "N1" not in ids(shop, dresses)


def test_one_category_of_one_shop_with_no_sales(stock, sample):
    rows = [{"title": row["title"], "shop": "独家"} for row in sample if "连衣裙" in row["title"]]
    assert sorted(len(found.matches) for found in stock(rows).rankings()) == [6, 6, 8]


def test_a_catalog_too_small_for_any_list(stock, sample, cli, tmp_path):
    workspace = stock([*sample[:3], {"id": "x", "title": "106 促销活动"}])
    answer = cli(workspace, "rankings", "--json")
    assert (answer.code, answer.rows) == (0, [])
    assert "There is no list" in answer.err
    for suffix in ("csv", "xlsx", "json", "html"):
        with pytest.raises(InputError, match="Nothing was written"):
            workspace.rankings(out=tmp_path / f"none.{suffix}", with_copy=True)
    assert not list(tmp_path.glob("none.*"))
    assert len(workspace.rankings(least=3)) == 1


def test_every_format_holds_the_same_rows_as_text(ranked, dresses, cli, tmp_path):
    for suffix in ("csv", "xlsx", "json", "html"):
        assert cli(ranked, "rankings", "碎花", "--out", tmp_path / f"榜单.{suffix}", "--json").rows[0]["lists"] == 1
    rows = cli(ranked, "rankings", "碎花", "--json").rows
    assert [list(row) for row in rows] == [COLUMNS] * 10
    assert json.loads((tmp_path / "榜单.json").read_bytes())["lists"][0]["products"] == rows
    sheet = list(openpyxl.load_workbook(tmp_path / "榜单.xlsx")["rankings"].values)
    assert [line[:4] for line in sheet[1:]] == [(dresses, row["rank"], row["id"], row["title"]) for row in rows]
    assert f'"{LONG_ID}\t","\'=1+1' in (tmp_path / "榜单.csv").read_text("utf-8-sig")
    page = (tmp_path / "榜单.html").read_text("utf-8")
    assert "=1+1&lt;2" in page
    assert "已售 90,000,000" in page
    assert "javascript:" not in page


def test_with_copy_marks_each_highlight_with_its_run(shop, cli):
    rows = cli(shop, "rankings", "碎花", "--with-copy", "--json").rows
    logged = shop.sql("select id, copy, run_id from copies join runs using (run_id) where kind = 'write'").to_pylist()
    written = [(row["id"], row["highlight"], row["run_id"]) for row in rows if row["machine_written"]]
    assert written
    assert written == [tuple(row.values()) for row in logged if row["copy"]]


def test_sql_has_the_lists_before_curation(shop, dresses):
    expected = ids(shop, dresses, 20)
    shop.ban(products="best-seller")
    for folder in shop.folder.glob("stages/rankings-*"):
        shutil.rmtree(folder)
    assert shop.sql(f"select id from rankings where list = '{dresses}' order by rank")["id"].to_pylist() == expected


def test_the_analysts_file_has_the_lists_on_request(shop):
    for folder in shop.folder.glob("stages/rankings-*"):
        shutil.rmtree(folder)
    with duckdb.connect(shop.write_warehouse(), read_only=True) as analyst:
        listed = {title for (title,) in analyst.sql("select list from rankings").fetchall()}
    assert listed == {heading.title for heading in shop.ranking_titles()} != set()


@pytest.mark.parametrize("options", [{"top": 0}, {"top": 101}, {"least": 1}, {"lists": 0}, {"out": "lists.pdf"}])
def test_bad_options_are_refused(ranked, options):
    with pytest.raises(InputError):
        ranked.rankings(**options)


def test_nothing_built_is_bad_input(cli, tmp_path):
    answer = cli(Workspace(tmp_path / "none"), "rankings")
    assert answer.code == 2
    assert "Nothing has been built" in answer.err
