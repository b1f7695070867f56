import re
import shutil
import threading
import time
from contextlib import ExitStack

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect, sync_playwright

from kgcopy.web.app import create_app
from kgcopy.web.guard import Access
from kgcopy.web.server import Server


@pytest.fixture(scope="module")
def reader(built):
    """A client of the shared workspace, for requests that change nothing."""
    with TestClient(create_app(built), "http://127.0.0.1:8000") as client:
        yield client


@pytest.fixture
def client(workspace):
    with TestClient(create_app(workspace), "http://127.0.0.1:8000") as client:
        yield client


@pytest.fixture(scope="session")
def stocked(built):
    """Tags whose shelves are long enough to curate and to publish."""
    return [tag.tag for tag in built.tags(60) if len(built.recall(tag.tag)) >= 7]


@pytest.fixture
def serve():
    """Start a real server on a free loopback port, and return its address."""
    with ExitStack() as servers:

        def start(workspace, **access):
            server = Server(workspace, "127.0.0.1", 0, Access(**access))
            thread = threading.Thread(target=server.run)
            thread.start()
            servers.callback(thread.join)
            servers.callback(server.stop)
            return server.url

        yield start


@pytest.fixture
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)

    return wait


@pytest.fixture(scope="module")
def browser():
    """The name shop.test leads to loopback, where the browser grants it none of localhost's rights."""
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    expect.set_options(timeout=30_000)
    arguments = ["--disable-gpu", "--no-proxy-server", "--host-resolver-rules=MAP shop.test 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=arguments)


@pytest.fixture
def page(browser, serve):
    """A page that fails its test on a script error, a broken policy, or a request to anywhere but loopback."""
    elsewhere = re.compile(r"https?://(?!127.0.0.1:|shop.test:)")
    with browser.new_context(locale="zh-CN", viewport={"width": 1440, "height": 900}) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda message: "Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: elsewhere.match(request.url) and faults.append(request))
        yield page
    assert faults == []


@pytest.fixture
def button(page):
    return lambda name, within=page: within.get_by_role("button", name=name, exact=True)


@pytest.fixture
def settle(page):
    return lambda: expect(page.locator("[aria-busy], .loading")).to_have_count(0)


@pytest.fixture
def exported(page, button):
    """Click an export's button, and return the file."""

    def save(kind, within=page):
        with page.expect_download() as download:
            button(kind, within).click()
        return download.value

    return save
