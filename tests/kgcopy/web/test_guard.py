import pytest
from fastapi.testclient import TestClient

from kgcopy import InputError
from kgcopy.web.app import create_app
from kgcopy.web.guard import Access
from kgcopy.web.limits import BODY_BYTES, QUERY_BYTES

TOKEN = "a-token-of-enough-length"


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.7", "shop.example", "127.0.0.1.example"])
def test_an_address_that_others_can_reach_needs_a_token(host):
    with pytest.raises(InputError, match="needs a token"):
        Access(None).check_exposure(host)
    Access(TOKEN).check_exposure(host)


@pytest.mark.parametrize("token", ["short", "sixteen letters and spaces", "令牌" * 10])
def test_a_weak_or_unsendable_token_is_refused(token):
    with pytest.raises(InputError, match="16 or more"):
        Access(token).check_exposure("127.0.0.1")


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *((host, 200) for host in ("localhost:8000", "LOCALHOST", "127.0.0.1", "[::1]:8000")),
        *((host, 403) for host in ("shop.example:8000", "localhost.example", "localhost:1@shop.example", "")),
    ],
)
@pytest.mark.parametrize("path", ["/", "/api/status"])
def test_without_a_token_only_loopback_names_are_answered(reader, path, host, status):
    assert reader.get(path, headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://shop.example"},
        {"Origin": "http://127.0.0.1:3000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_site_can_neither_read_nor_change(reader, built, headers):
    answers = [
        reader.get("/api/tags", headers=headers),
        reader.options("/api/decisions/approve", headers=headers),
        reader.post("/api/decisions/approve", headers=headers, json={"tags": ["露营"]}),
    ]
    assert [answer.status_code for answer in answers] == [403] * 3
    assert not any("access-control-allow-origin" in answer.headers for answer in answers)
    assert built.decisions() == []


def test_a_form_cannot_pass_for_json(reader, built):
    for headers in ({"Content-Type": "text/plain"}, {}):
        assert reader.post("/api/decisions/approve", content='{"tags": ["a"]}', headers=headers).status_code == 422
    assert built.decisions() == []


def test_a_link_from_elsewhere_opens_the_page_but_no_site_can_frame_it(reader):
    page = reader.get("/", headers={"Sec-Fetch-Site": "cross-site"})
    policy = page.headers["Content-Security-Policy"]
    assert page.status_code == 200
    assert "frame-ancestors 'none'" in policy and "default-src 'none'" in policy and "unsafe" not in policy


def test_every_route_needs_the_token_once_there_is_one(built):
    client = TestClient(create_app(built, Access(TOKEN)), "http://shop.example")
    schema = client.get("/openapi.json").json()
    assert schema["security"] == [{"token": []}] and len(schema["paths"]) > 15
    for path, methods in schema["paths"].items():
        for given in ("", f"Bearer {TOKEN}x", f"Basic {TOKEN}", "Bearer é".encode()):
            assert client.request(next(iter(methods)), path, headers={"Authorization": given}).status_code == 401
    assert client.get("/api/status", headers={"Authorization": f"Bearer {TOKEN}"}).json()["snapshot"]


def test_oversized_requests_are_refused_as_json(reader):
    headers = {"Content-Type": "application/json"}
    declared = reader.post("/api/write", content=b" " * (BODY_BYTES + 1), headers=headers)
    streamed = reader.post("/api/write", content=iter([b" " * BODY_BYTES, b" "]), headers=headers)
    queried = reader.get("/api/recall", params={"tag": "a" * QUERY_BYTES})
    assert [answer.status_code for answer in (declared, streamed, queried)] == [413, 413, 414]
    assert all(answer.json()["error"] for answer in (declared, streamed, queried))


def test_the_storefronts_token_reaches_only_what_is_published(built):
    client = TestClient(
        create_app(built, Access(TOKEN, f"shop-{TOKEN}")), headers={"Authorization": f"Bearer shop-{TOKEN}"}
    )
    routes = [
        (method, path) for path, methods in client.get("/openapi.json").json()["paths"].items() for method in methods
    ]
    assert [route for route in routes if client.request(*route).status_code != 403] == [("get", "/api/published")]
    assert client.get("/api/published").json() == []


@pytest.mark.parametrize("token", [None, TOKEN])
def test_the_storefronts_token_needs_another_for_the_operator(token):
    with pytest.raises(InputError, match="limits nothing"):
        Access(token, TOKEN).check_exposure("127.0.0.1")
