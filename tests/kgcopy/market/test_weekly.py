import csv
import json
from dataclasses import replace

import openpyxl
import pytest

from kgcopy import InputError, Workspace
from kgcopy.market.changes import tag_changes
from kgcopy.market.editions import Edition
from kgcopy.market.files import market_rows
from kgcopy.market.publication import Highlight
from kgcopy.market.view import View
from recall.curation.curator import Curator

TAG, LONG_ID = "户外露营帐篷", "620000000000000001"


def test_with_nothing_approved_the_market_says_what_to_run(cli, shop, tmp_path):
    result = cli(shop, "market", "--out", tmp_path / "market.csv")
    assert result.code == 2
    assert "kgcopy curate approve --top 30" in result.err
    assert not (tmp_path / "market.csv").exists()


def page(shop, **options):
    shop.export_market(path := shop.folder.with_name("market.html"), least=1, **options)
    return path.read_text("utf-8")


def test_pending_tags_show_only_in_a_preview(shop):
    shop.pin("夏日", "canopy")
    shop.approve(TAG)
    assert [shelf.tag for shelf in shop.market(least=1).shelves] == [TAG]
    preview = shop.market(least=1, preview=10_000)
    assert {row["status"] for row in market_rows(preview) if row["tag"] != TAG} == {"pending"}
    assert "not for publication" in page(shop, preview=5, language="en")
    assert shop.published() == []


def test_short_shelves_are_gaps_and_alike_shelves_are_warned_of(shop):
    shop.approve([TAG, "露营户外帐篷", "qzxwv", "zzyzx"])
    shop.pin("zzyzx", "camisole")
    market = shop.market(least=2)
    assert [(gap.tag, gap.products) for gap in market.gaps] == [("qzxwv", 0), ("zzyzx", 1)]
    assert [(overlap.tag, overlap.other) for overlap in market.overlaps] == [(TAG, "露营户外帐篷")]
    assert [len(shelf.matches) for shelf in shop.market(1, least=2).shelves] == [1, 1]


def test_the_review_holds_only_what_changed(cli, next_week):
    next_week.approve(TAG)
    next_week.ban(words="山行者")
    review = next_week.review(least=1)
    assert [(change.change, change.id) for change in review.products] == [("added", "stool"), ("dropped", "bag")]
    assert review.new_tags == review.gone_tags == review.proposals == []
    assert next_week.review(since=review.snapshot).products == []
    assert "stool" in cli(next_week, "review", "--least", 1).out
    assert cli(next_week, "review", "--json").rows[0]["since"] == review.since


def test_tags_are_new_gone_or_newly_rising_unless_rejected(shop):
    gone, steady, rising, new, rejected = shop.current.tags[:5]
    shop.reject(rejected.tag)

    def view(*tags):
        current = Workspace(shop.folder).current
        current.tags = list(tags)
        return View(current, shop.decision_file.curation())

    steady = replace(steady, rising=True)
    changes = tag_changes(
        Edition.of(view(gone, steady, rising), {}, 20, 5), view(steady, replace(rising, rising=True), new, rejected)
    )
    assert [(it.change, it.tag) for it in changes] == [
        ("new tag", new.tag),
        ("gone tag", gone.tag),
        ("rising tag", rising.tag),
    ]


@pytest.fixture
def export(cli, next_week, tmp_path):
    next_week.approve([TAG, "qzxwv"])
    next_week.pin(TAG, LONG_ID)
    next_week.pin(TAG, "canopy", 2)

    def write(name):
        assert cli(next_week, "market", "--least", 2, "--out", tmp_path / name).code == 0
        return tmp_path / name

    return write


@pytest.mark.parametrize("suffix", ["xlsx", "csv", "json", "html"])
def test_the_same_input_gives_the_same_bytes(export, suffix):
    assert export(f"a.{suffix}").read_bytes() == export(f"b.{suffix}").read_bytes()


def test_spreadsheets_keep_text_as_text(export):
    book = openpyxl.load_workbook(export("market.xlsx"))
    header, first = list(book["shelves"].iter_rows(max_row=2))
    assert [cell.value for cell in header] == [
        "tag",
        "rank",
        "id",
        "title",
        "price",
        "link",
        "reason",
        "status",
        "image",
    ]
    assert (first[2].value, first[3].data_type, first[7].value) == (LONG_ID, "s", "pinned")
    assert book["sourcing gaps"]["A2"].value == "qzxwv"
    assert book.properties.created.year == 2000
    text = export("market.csv").read_text("utf-8")
    assert text.startswith("\ufeff")
    assert list(csv.reader(text.splitlines()))[1][2:4] == [f"{LONG_ID}\t", "'=1+1 <野径>户外露营帐篷地垫"]


def test_titles_stay_text_and_only_web_links_are_links(export):
    page = export("market.html").read_text("utf-8")
    assert "&lt;野径&gt;" in page
    assert 'href="https://example.com/?a=1&amp;b=2"' in page
    assert "javascript:" not in page
    document = json.loads(export("market.json").read_bytes())
    assert [row["link"] for row in document["shelves"][0]["products"][:2]] == ["https://example.com/?a=1&b=2", None]
    assert ("dropped", "bag", "left") in [(it["change"], it["id"], it["code"]) for it in document["changes"]]


def test_a_market_of_gaps_alone_is_no_success(shop, tmp_path):
    shop.approve("qzxwv")
    with pytest.raises(InputError, match="Nothing was written"):
        shop.export_market(tmp_path / "market.csv")
    assert not (tmp_path / "market.csv").exists()
    with pytest.raises(InputError, match=r"\.html"):
        shop.export_market(tmp_path / "market.pdf")


def test_highlights_are_marked_as_machine_written_with_their_run(shop):
    shop.approve(TAG)
    shop._features["Market"]._highlights = lambda _: {"canopy": ("遮阳又通风", "write-7")}
    market = shop.market(least=1, with_copy=True)
    written = [(row["id"], row["machine_written"], row["run_id"]) for row in market_rows(market) if row["highlight"]]
    assert written == [("canopy", True, "write-7")]
    assert "遮阳又通风<small>机器生成</small>" in page(shop, with_copy=True)
    assert {"highlight": "遮阳又通风", "machine_written": True}.items() <= next(
        it for it in shop.published()[0].products if it["id"] == "canopy"
    ).items()


def test_with_copy_writes_for_the_shelved_products_in_one_logged_run(shop):
    shop.approve(TAG)
    market = shop.market(3, least=1, with_copy=True)
    logged = shop.sql(
        "select id, copy, run_id from copies join runs using (run_id) where runs.kind = 'write'"
    ).to_pylist()
    assert {row["id"] for row in logged} == set(market.products())
    assert market.highlights == {row["id"]: Highlight(row["copy"], row["run_id"]) for row in logged if row["copy"]}


def test_a_review_refills_only_the_shelves_that_a_decision_touches(next_week, monkeypatch):
    filled, recall = [], Curator.recall
    monkeypatch.setattr(Curator, "recall", lambda self, tag, top: filled.append(tag) or recall(self, tag, top))
    next_week.approve([TAG, "连衣裙"])
    for decide, refilled in [
        (lambda: None, {TAG, "连衣裙"}),
        (lambda: next_week.reject("别的"), set()),
        (lambda: next_week.ban(products="stool", tag=TAG), {TAG}),
        (next_week.undo, {TAG}),
        (lambda: next_week.ban(words="帐篷"), {TAG, "连衣裙"}),
    ]:
        decide()
        filled.clear()
        review = next_week.review(least=1)
        assert set(filled) == refilled
        assert review == Workspace(next_week.folder).review(least=1)


def test_the_review_names_what_is_wanted_or_coming_into_season_but_no_export_does(shop):
    wanted, coming, *others = (replace(tag, gap=False, upcoming=False) for tag in shop.current.tags)
    shop.current.tags = [replace(wanted, gap=True), replace(coming, upcoming=True), *others]
    shop.approve(TAG)
    review = shop.review(least=1)
    assert [it.tag for it in (*review.gaps, *review.upcoming_tags)] == [wanted.tag, coming.tag]
    assert shop.market(least=1).gaps == []
