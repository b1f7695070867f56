"""The page with what surrounds it: input methods, proxies, other sites and spreadsheet programs."""

import shutil
import subprocess
import threading
from contextlib import ExitStack
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import openpyxl
import pytest
from playwright.sync_api import expect

from kgcopy.web import guard

TOKEN = "a-token-of-enough-length"


@pytest.fixture
def other_site():
    """Serve on loopback whatever `answer` gives for a request: a status, headers and a body. Return the port."""
    with ExitStack() as servers:

        def start(answer):
            class Handler(BaseHTTPRequestHandler):
                def do_GET(self):
                    status, headers, body = answer(self)
                    self.send_response_only(status)
                    for header in headers:
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write(body)

                def do_POST(self):
                    self.do_GET()

            server = servers.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
            threading.Thread(target=server.serve_forever, daemon=True).start()
            servers.callback(server.shutdown)
            return server.server_port

        yield start


def test_an_input_method_is_neither_searched_for_nor_broken_off(page, serve, workspace, stocked):
    page.goto(f"{serve(workspace)}/#shelves?tag={stocked[0]}")
    devtools = page.context.new_cdp_session(page)

    def compose(pinyin):
        devtools.send("Input.imeSetComposition", {"text": pinyin, "selectionStart": 0, "selectionEnd": len(pinyin)})

    page.locator("#find").focus()
    compose("lu'ying")
    assert "find=" not in page.url
    page.keyboard.insert_text("露营")
    expect(page.locator(".groups .name").first).to_contain_text("露营")

    page.get_by_label("新名称").focus()
    compose("xin")
    workspace.approve(stocked[0])
    for _ in range(2):
        page.wait_for_event("response", lambda response: response.url.endswith("/status"))
    compose("xin'ming")
    page.keyboard.insert_text("新名")
    expect(page.locator(".heading .badge").first).to_have_text("已通过")
    expect(page.get_by_label("新名称")).to_have_value("新名")


def test_behind_a_plain_proxy_with_a_prefix_and_no_clipboard_api(page, button, serve, workspace, stocked, other_site):
    upstream = serve(workspace, token=TOKEN).removeprefix("http://")

    def forward(request):
        if not request.path.startswith("/kgcopy/"):
            return 404, [], b""
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        connection = HTTPConnection(upstream)
        connection.request(
            request.command, request.path.removeprefix("/kgcopy"), body, {**request.headers, "Host": upstream}
        )
        response = connection.getresponse()
        return response.status, response.getheaders(), response.read()

    page.goto(f"http://shop.test:{other_site(forward)}/kgcopy/#shelves?tag={stocked[0]}")
    page.get_by_label("令牌").fill(TOKEN)
    page.keyboard.press("Enter")
    button(f"通过 {stocked[0]}").click()
    expect(page.locator(".heading .badge").first).to_have_text("已通过")

    assert page.evaluate("navigator.clipboard") is None
    page.get_by_role("link", name="写文案").click()
    page.get_by_label("商品标题").fill("纯棉连衣裙女夏季宽松")
    page.keyboard.press("Enter")
    button("复制 1").click()
    page.get_by_label("模板").press("Control+v")
    expect(page.get_by_label("模板")).to_have_value(page.locator(".copy").inner_text())


def test_images_load_with_no_referrer_unless_turned_off(
    page, button, serve, workspace, stocked, other_site, write_rows
):
    asked, picture = [], b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
    port = other_site(
        lambda request: asked.append(request.headers) or (200, [("Content-Type", "image/svg+xml")], picture)
    )
    image = {"id": workspace.recall(stocked[0]).ids[0], "image": f"http://127.0.0.1:{port}/a.svg"}
    workspace.refresh(catalog=write_rows("images.jsonl", [image]))
    page.goto(f"{serve(workspace, images=False)}/#shelves?tag={stocked[0]}")
    expect(page.locator(".products")).to_be_visible()
    assert (page.locator(".products img").count(), asked) == (0, [])
    page.goto(f"{serve(workspace)}/#shelves?tag={stocked[0]}&layout=grid")
    expect(page.locator(".grid .products img")).to_have_js_property("naturalWidth", 9)
    assert [headers["Referer"] for headers in asked] == [None]
    button("设置").click()
    page.get_by_label("显示商品图片").click()
    expect(page.locator(".products img")).to_have_count(0)


def test_a_page_from_another_origin_can_neither_read_nor_change(page, serve, workspace, other_site, monkeypatch):
    refuse, refusals = guard.failure, []
    monkeypatch.setattr(guard, "failure", lambda status, *rest: refusals.append(status) or refuse(status, *rest))
    attempts = """async (target) => {
        const change = { method: "POST", mode: "no-cors", body: JSON.stringify({ tags: ["a"] }) };
        await fetch(`${target}/api/decisions/approve`, change).catch(() => {});
        return fetch(`${target}/api/tags`).then(() => "read", () => "refused");
    }"""
    page.goto(f"http://127.0.0.1:{other_site(lambda _: (200, [('Content-Type', 'text/html')], b'<p>'))}")
    outcome = page.evaluate(attempts, serve(workspace))
    assert (outcome, refusals, workspace.decisions()) == ("refused", [403, 403], [])


def test_the_api_reference_works_offline(page, button, serve, built):
    page.goto(f"{serve(built)}/docs")
    page.get_by_text("/api/status").click()
    button("Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"products"')


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice on PATH")
def test_a_spreadsheet_program_keeps_ids_as_they_are(workspace, write_rows, tmp_path):
    ids = ["1,234", "MAR1", "000123", "612340000011223344", "1E5", "12,34", "=1+1", "2-Dec", "TRUE"]
    goods = ["帐篷", "天幕", "睡袋", "防潮垫", "营地灯", "卡式炉", "折叠椅", "蛋卷桌", "吊床"]
    workspace.refresh(
        catalog=write_rows("ids.jsonl", [{"id": id_, "title": f"露营{it}"} for id_, it in zip(ids, goods, strict=True)])
    )
    ids[0] = "1234"  # the reader takes it for a number that a spreadsheet has formatted
    workspace.approve("露营")
    for position, id_ in enumerate(ids, 1):
        workspace.pin("露营", id_, position)
    office = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    # As its import dialog would: UTF-8, which a conversion does not take from the byte-order mark, and dates detected.
    as_text = ["--infilter=CSV:44,34,76,1,,1033,false,true"]
    for path, options in [(tmp_path / "text.csv", as_text), (tmp_path / "book.xlsx", [])]:
        workspace.export_market(path, draft=True)
        subprocess.run(
            [*office, *options, "--convert-to", "xlsx", "--outdir", tmp_path / "opened", path], check=True, timeout=180
        )
        header, *rows = (
            openpyxl.load_workbook(tmp_path / "opened" / f"{path.stem}.xlsx", data_only=True).worksheets[0].values
        )
        shown = [row[header.index("id")] for row in rows[: len(ids)]]
        assert [str(it).removeprefix("'").strip() for it in shown] == ids, path.name
        assert "帐篷" in rows[0][header.index("title")]
