"""The page, in a real Chromium against a real server."""

import csv
import re
import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from kgcopy import Workspace
from kgcopy.runtime.models import SAMPLE
from kgcopy.web import guard

MARKUP = '<img src=x onerror="alert(1)">'

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])


@pytest.fixture
def page(browser, serve):
    """A page that fails its test on a script error, a broken policy, or a request to anywhere but loopback."""
    with browser.new_context(locale="en-US", viewport={"width": 1440, "height": 900}) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda message: "Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: re.match(r"https?://(?!127.0.0.1:)", request.url) and faults.append(request))
        yield page
    assert faults == []


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def type_tag(page, tag):
    page.get_by_role("searchbox").fill(tag)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text(tag)
    settle(page)


def settle(page):
    expect(page.locator("[aria-busy]")).to_have_count(0)


def expect_shelf(page, shelf):
    expect(page.locator(".products .title")).to_have_text([match.title for match in shelf])


def test_the_weekly_job(page, serve, workspace, stocked, write_rows):
    kept, junk = stocked[:2]
    first, second, third, *_ = workspace.recall(kept)
    page.goto(f"{serve(workspace)}/#review")

    # The first week: reject one tag, look at another, approve it and tidy its shelf.
    page.get_by_label("Sign as").fill("小林")
    page.get_by_role("region", name="Start with the strongest").get_by_role("button", name="Show more").click()
    button(page, f"Reject {junk}").click()
    expect(page.locator(".log li").first).to_contain_text(re.compile(f"Rejected {junk}.*小林"))
    page.get_by_role("link", name=kept, exact=True).click()
    expect_shelf(page, workspace.recall(kept))
    assert set(page.locator(".products li").first.locator("mark").all_inner_texts()) <= set(first.because)
    expect(page.locator(".products mark").first).to_be_visible()
    expect(page.locator(".weights dt")).to_have_text(next(tag.keywords for tag in workspace.tags() if tag.tag == kept))
    expect(page.locator("blockquote").first).to_contain_text(kept)
    button(page, f"Approve {kept}").click()
    button(page, f"Pin {third.title}").click()
    expect(page.locator(".products li").first).to_contain_text("Pinned")
    button(page, f"Ban {first.title}").dblclick()
    expect(page.locator(".products")).not_to_contain_text(first.title)
    page.get_by_role("status").get_by_role("button", name="Undo").click()
    expect(page.locator(".products")).to_contain_text(first.title)
    page.get_by_role("link", name="Weekly review").click()

    # The next week: the pinned product leaves the catalog and two arrive, while the page stays open.
    catalog = workspace.sql("select id, title, category, price from products").to_pylist()
    arrivals = [{"id": "GOOD", "title": f"{second.title} 2"}, {"id": "BAD", "title": f"{first.title} 2"}]
    gone = {first.id, second.id, third.id}
    rows = [*(row for row in catalog if row["id"] not in gone), *arrivals]
    workspace.refresh(catalog=write_rows("week.jsonl", rows), replace=True, force=True)

    changes, notices = (page.get_by_role("region", name=name) for name in ("Shelf changes", "Needs attention"))
    expect(notices).to_contain_text(third.title)
    expect(page.get_by_role("region", name="Start with the strongest")).to_have_count(0)
    notices.get_by_role("button", name="Undo").click()
    expect(notices).to_have_count(0)
    button(changes, f"Pin {arrivals[0]['title']}").click()
    expect(changes).to_contain_text("Pinned")
    button(changes, f"Ban {arrivals[1]['title']}").click()
    expect(changes).not_to_contain_text(arrivals[1]["title"])

    with page.expect_download() as download:
        button(page, "CSV").click()
    exported = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert {row["tag"] for row in exported} == {kept}
    assert (exported[0]["id"], exported[0]["status"]) == ("GOOD", "pinned")
    assert not {row["id"] for row in exported} & {"BAD", *gone}
    standing = [(decision.action, decision.tag) for decision in workspace.decisions() if not decision.undone]
    assert standing == [("reject", junk), ("approve", kept), ("pin", kept), ("ban", kept)]


def test_the_keyboard_alone_finds_a_tag_decides_and_undoes(page, serve, workspace, stocked):
    page.goto(serve(workspace))
    expect(page.locator(".weights")).to_be_visible()
    tag, press = stocked[1], page.keyboard.press
    press("/")
    page.keyboard.insert_text(tag)
    press("ArrowDown")
    press("Enter")
    expect(button(page, f"Approve {tag}")).to_be_visible()
    press("ArrowRight")
    press("Enter")
    expect(button(page, f"Approve {tag}")).to_have_attribute("aria-pressed", "true")
    expect(button(page, f"Approve {tag}")).to_be_focused()
    press("Control+z")
    expect(button(page, f"Approve {tag}")).to_have_attribute("aria-pressed", "false")


def test_filters_edits_and_a_products_dialog(page, serve, workspace, stocked):
    tag, other = stocked[:2]
    last = workspace.recall(tag).matches[-1]
    page.goto(serve(workspace))
    type_tag(page, tag)
    page.get_by_label("Category").select_option(last.category)
    expect_shelf(page, workspace.recall(tag, categories=last.category))
    page.get_by_label("Category").select_option("")

    button(page, last.title).click()
    expect(page.get_by_role("dialog").locator(".tag")).to_have_text([fit.tag for fit in workspace.tags_of(last.id)])
    page.get_by_label("Position").fill("2")
    page.keyboard.press("Enter")
    expect(page.locator(".products li").nth(1)).to_contain_text(last.title)

    page.get_by_label("New name").fill("新名字")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("新名字")
    settle(page)
    button(page, f"Unpin {last.title}").click()
    expect(page.locator(".products")).not_to_contain_text("Pinned")
    settle(page)
    page.get_by_label("Merge into").fill(other)
    page.keyboard.press("Enter")
    expect(page.locator(".facts")).to_contain_text(f"Also goes by {tag}、新名字")


def test_trends_show_only_where_there_are_periods(page, serve, workspace, monkeypatch):
    unknown = dict.fromkeys(["rising", "new", "since", "lift", "periods", "counts", "totals", "synonym_of"])
    plain, synonym = (replace(tag, **unknown) for tag in workspace.current.tags[:2])
    history = {"periods": ["w1", "w2", "w3"], "counts": [1, 1, 9], "totals": [50, 50, 50], "since": "w3"}
    tags = [plain, replace(synonym, synonym_of=plain.tag)]
    monkeypatch.setattr("kgcopy.runtime.snapshot.Current.tags", tags)
    page.goto(serve(workspace))
    expect(page.locator("main")).to_contain_text("no trend can be told")
    expect(page.locator("main")).not_to_contain_text(re.compile("rising|trending", re.IGNORECASE))

    tags[0] = replace(plain, rising=True, lift=9.0, **history)
    button(page, f"Merge {synonym.tag} → {plain.tag}").click()
    expect(page.locator("main")).to_contain_text("9.0 times as common since w3")
    expect(page.get_by_role("img", name="w3: 9 of 50 (18%)")).to_be_visible()
    assert [(made.action, made.tag, made.into) for made in workspace.decisions()] == [("merge", synonym.tag, plain.tag)]


def test_titles_tags_and_links_stay_text(page, serve, workspace, write_rows):
    product = {"id": "X", "title": f"{MARKUP}露营灯 (a+", "url": "javascript:alert(1)", "category": MARKUP}
    workspace.refresh(catalog=write_rows("markup.jsonl", [product]))
    workspace.pin(MARKUP, "X", author=MARKUP)
    page.goto(serve(workspace))
    type_tag(page, MARKUP)
    button(page, product["title"]).click()
    expect(page.get_by_role("dialog")).to_contain_text(product["title"])
    expect(page.locator("img[src=x], a[href^=javascript]")).to_have_count(0)
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Weekly review").click()
    expect(page.locator(".log")).to_contain_text(f"Pinned at 1 on {MARKUP}")
    expect(page.locator("img[src=x]")).to_have_count(0)


def test_writing_shows_copy_knowledge_and_attention(page, serve, workspace, monkeypatch):
    write, asked = Workspace.write, []

    def unguarded(self, **controls):  # the tiny writer might decline
        asked.append(controls)
        return write(self, **controls | {"raw": True})

    monkeypatch.setattr(Workspace, "write", unguarded)
    title, aspect = "纯棉连衣裙女夏季宽松", workspace.controls()["aspect"][0]
    page.goto(f"{serve(workspace)}/#write")
    page.get_by_label("Aspect").select_option(aspect)
    page.get_by_label("Characters").fill("30")
    page.get_by_label("Product title").fill(title)
    with page.expect_response("**/api/write", timeout=120_000) as response:
        page.keyboard.press("Enter")
    (written,) = response.value.json()
    attention = workspace.attention(written["run_id"], written["copy_id"])

    assert [(each["titles"], each["aspect"], each["length"]) for each in asked] == [([title], aspect, 30)]
    expect(page.locator(".copy")).to_have_text(written["copy"])
    expect(page.locator(".entities mark")).to_have_text([link.mention for link in workspace.link(title)])
    expect(page.get_by_role("rowheader")).to_have_text(attention.title_words)
    shades = page.locator("tbody td").evaluate_all(
        "cells => cells.map(cell => +cell.style.getPropertyValue('--share'))"
    )
    assert shades == pytest.approx([weight for row in zip(*attention.weights, strict=True) for weight in row])


def test_signing_in_empty_and_error_states_and_chinese(page, serve, built):
    page.goto(serve(built, token="a-token-of-enough-length"))
    for token, outcome in [("wrong", "That is not the token"), ("a-token-of-enough-length", "Keywords")]:
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        expect(page.locator("main")).to_contain_text(outcome)

    page.route("**/api/recall*", lambda route: route.abort(), times=1)
    page.get_by_label("Min price").fill("99999999")
    page.get_by_label("Min price").blur()
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    button(page, "Try again").click()
    expect(page.locator(".shelf")).to_contain_text("No product passes the filters")

    button(page, "中文").click()
    page.reload()
    page.get_by_role("link", name="本周审核").click()
    button(page, "Excel").click()
    expect(page.get_by_role("status")).to_contain_text("还没有通过任何标签")


def test_a_page_from_another_origin_can_neither_read_nor_change(page, serve, workspace, tmp_path, monkeypatch):
    refuse, refusals = guard._refuse, []
    monkeypatch.setattr(guard, "_refuse", lambda status, *rest: refusals.append(status) or refuse(status, *rest))
    attempts = """async (target) => {
        const change = { method: "POST", mode: "no-cors", body: JSON.stringify({ tags: ["a"] }) };
        await fetch(`${target}/api/decisions/approve`, change).catch(() => {});
        return fetch(`${target}/api/tags`).then(() => "read", () => "refused");
    }"""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}")
        other.shutdown()
        outcome = page.evaluate(attempts, serve(workspace))
    assert (outcome, refusals, workspace.decisions()) == ("refused", [403, 403], [])


def test_the_api_reference_works_offline(page, serve, built):
    page.goto(f"{serve(built)}/docs")
    page.get_by_text("/api/status").click()
    button(page, "Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"products"')


def test_a_ranking_list_is_found_curated_and_exported(page, serve, workspace, write_rows):
    marked_up = write_rows("more.jsonl", [{"id": "X", "title": f"{MARKUP}显瘦法式碎花连衣裙女收腰", "sales": 10**6}])
    workspace.refresh(catalog=[SAMPLE / "rankings.csv", marked_up])
    page.goto(serve(workspace))
    page.get_by_role("link", name="Rankings").click()
    first = workspace.rankings(lists=1).lists[0]
    expect(page.get_by_role("heading", level=1)).to_have_text(first.title)
    expect_shelf(page, first.matches)

    (dresses,) = workspace.rankings("碎花").lists
    page.get_by_role("searchbox").fill("碎花")
    page.keyboard.press("Enter")
    expect_shelf(page, dresses.matches)
    expect(page.locator(".products")).to_contain_text(MARKUP)
    assert set(page.locator(".products mark").all_inner_texts()) == {*dresses.keywords, "连衣裙"}
    best, *_, last = dresses.matches
    button(page, f"Pin {last.title}").click()
    expect(page.locator(".products li").first).to_contain_text("Pinned")
    button(page, f"Ban {best.title}").click()
    expect(page.locator(".products")).not_to_contain_text(best.title)
    with page.expect_download() as saved:
        button(page, "CSV").click()
    rows = list(csv.DictReader(saved.value.path().read_text("utf-8-sig").splitlines()))
    assert [row["id"] for row in rows] == [match.id for match in workspace.ranking(dresses.title).lists[0].matches]
    assert rows[0]["id"] == last.id

    button(page, f"Hide list {dresses.title}").click()
    expect(page.locator(".shelf")).to_contain_text("This list is gone")
    expect(page.get_by_role("navigation", name="Rankings")).to_contain_text("No list matches")


def test_the_servers_errors_are_in_the_pages_language(page, serve, built):
    page.goto(serve(built))
    button(page, "中文").click()
    page.get_by_label("最低价").fill("50")
    page.get_by_label("最高价").fill("9")
    page.get_by_label("最高价").blur()
    expect(page.get_by_role("alert")).to_contain_text("最低价 50 高于最高价 9。")
    said = "async (given) => (await import('./static/js/language.js')).said(...given)"
    nested = "Cannot pin P1 to 通勤: it is banned, and a ban beats a pin."
    assert page.evaluate(said, [nested, 400]) == "不能把 P1 置顶到「通勤」：商品已被屏蔽，屏蔽优先于置顶。"
    assert page.evaluate(said, ["Something new.", 400]) == "输入有误：Something new."
