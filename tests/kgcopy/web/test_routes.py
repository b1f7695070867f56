import json
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcopy.runtime.models import SAMPLE
from kgcopy.web.live import Live


def ids(client, tag):
    return [match["id"] for match in client.get("/api/recall", params={"tag": tag}).json()["matches"]]


def test_answers_are_the_workspaces_own(reader, built, stocked):
    shelf = built.recall(stocked[0])
    best = shelf.matches[0]
    filters = {"category": [best.category], "max_price": best.price, "top": 3}
    expected = [
        ("recall", {"tag": shelf.tag}, shelf),
        ("recall", {"tag": shelf.tag, "raw": True}, built.recall(shelf.tag, raw=True)),
        ("recall", {"like": best.id}, built.recall(like=best.id)),
        (
            "recall",
            {"tag": shelf.tag, **filters},
            built.recall(shelf.tag, 3, categories=best.category, max_price=best.price),
        ),
        ("tags", {"top": 5}, built.tags(5)),
        ("product-tags", {"id": best.id}, built.tags_of(best.id)),
        ("link", {"title": "纯棉连衣裙"}, built.link("纯棉连衣裙")),
        ("review", {}, built.review()),
    ]
    for path, query, result in expected:
        assert result
        assert reader.get(f"/api/{path}", params=query).json() == json.loads(json.dumps(result, default=asdict))


def test_a_title_is_inspected(reader, built):
    answer = reader.post("/api/inspect", json={"titles": ["面霜孕妇禁用50g"]})
    assert answer.json() == json.loads(json.dumps(built.inspect("面霜孕妇禁用50g"), default=asdict))


def test_an_empty_shelf_is_no_error(reader):
    answer = reader.get("/api/recall", params={"tag": "露营", "min_price": 10**9})
    assert (answer.status_code, answer.json()["matches"]) == (200, [])
    assert "filters" in answer.json()["reason"]


def test_categories_come_largest_first_with_their_parents(client, workspace, write_rows):
    paths = ["乐器 > 吉他", "乐器/吉他", "乐器/钢琴", "乐器/钢琴"]
    rows = [{"id": f"M{n}", "title": f"乐器{n}号", "category": it, "stock": n} for n, it in enumerate(paths[::-1])]
    workspace.refresh(catalog=write_rows("music.jsonl", rows))
    client.app.state.service.live = Live(workspace)
    found = [tuple(row.values()) for row in client.get("/api/categories?word=乐器").json()]
    assert found == [("乐器", 3), ("乐器/吉他", 2), ("乐器/钢琴", 1)]


def test_a_week_over_http(client, stocked):
    def post(path, **body):
        return client.post(f"/api/{path}", json={"author": "小美", **body}).json()

    tag = stocked[0]
    post("decisions/campaign", name="年货节", tags=[tag])
    assert (client.get("/api/market?campaign=年货节").status_code, client.get("/api/published").json()) == (200, [])
    revision = client.get("/api/status").json()["revision"]
    assert post("publish", campaign="年货节")["shelves"] == 1
    assert client.get("/api/status").json()["revision"] != revision
    first = client.get("/api/published").json()[0]["products"][0]["id"]
    ban = {"tag": tag, "products": [first], "scope": "shelf"}
    assert post("decisions/ban/preview", **ban)["shelves"][0]["dropped"][0]["id"] == first
    assert (
        post("decisions/ban", **ban) == post("decisions/ban", **ban) == client.get(f"/api/decisions?tag={tag}").json()
    )
    changes = client.get("/api/review?campaign=年货节").json()["products"]
    assert [it["reason_zh"] for it in changes if it["id"] == first] == ["已被屏蔽"]
    post("decisions/rule", tag=tag, per_type=2, author="阿强")
    assert [(it["action"], it["undone_by"]) for it in post("decisions/undo")] == [("ban", "小美")]
    assert post("decisions/ban", words=["qzxwv"])["code"] == "no_such_word"
    refusal = post("decisions/pin", tag=tag, product=first, position=0)
    assert (refusal["field"], refusal["error_zh"]) == ("position", "数值不能小于 1。")


def test_keyword_weights_agree_with_the_order_of_keywords_and_follow_a_new_name(client, workspace):
    tags = [tag for tag in workspace.tags(20) if len(tag.keywords) > 1]
    for tag in tags:
        keywords = client.get("/api/tag", params={"tag": tag.tag}).json()["keywords"]
        weights = [keyword["weight"] for keyword in keywords]
        assert [keyword["keyword"] for keyword in keywords] == tag.keywords
        assert weights == sorted(weights, reverse=True) and 0 < sum(weights) < 1.001
    workspace.rename(tags[-1].tag, "新名字")
    renamed = client.get("/api/tag", params={"tag": tags[-1].tag}).json()
    assert (renamed["tag"], renamed["keywords"]) == ("新名字", keywords)
    assert client.get("/api/tag", params={"tag": "没人写过"}).json()["known"] is None


def test_a_cached_shelf_never_outlives_a_decision(client, workspace, stocked):
    tag = stocked[0]
    before = ids(client, tag)
    assert "hit" in client.get("/api/recall", params={"tag": tag}).headers["Cache-Status"]

    (ban,) = client.post("/api/decisions/ban", json={"tag": tag, "products": before[:1], "author": "小林"}).json()
    assert ban["author"] == "小林" and before[0] not in ids(client, tag)
    client.post("/api/decisions/undo", json={"number": ban["number"]})
    assert ids(client, tag) == before
    workspace.pin(tag, before[3])  # as the command line would
    assert ids(client, tag)[0] == before[3]


def test_damaged_decisions_stop_shelves_until_mended(client, workspace, stocked):
    workspace.approve(stocked[0])
    assert ids(client, stocked[0])
    sound = workspace.decision_file.path.read_bytes()
    workspace.decision_file.path.write_bytes(sound + b"{oops\n")
    assert "damaged" in client.get("/api/recall", params={"tag": stocked[0]}).json()["error"]
    workspace.decision_file.path.write_bytes(sound)
    assert ids(client, stocked[0])


@pytest.mark.parametrize("suffix", ["json", "csv", "html", "xlsx"])
def test_the_market_downloads_as_the_command_line_writes_it(client, workspace, stocked, tmp_path, suffix):
    workspace.approve(stocked[:2])
    workspace.export_market(tmp_path / f"market.{suffix}", 6)
    answer = client.get("/api/market", params={"format": suffix, "top": 6})
    assert answer.content == (tmp_path / f"market.{suffix}").read_bytes()
    assert answer.headers["Content-Disposition"].startswith("attachment")


@pytest.mark.parametrize(
    ("path", "body", "status", "names"),
    [
        ("recall", None, 400, "tag"),
        ("recall?tag=" + "长" * 201, None, 422, "200"),
        ("recall?tag=a&top=201", None, 422, "top"),
        ("recall?tag=a&min_price=nan", None, 422, "min_price"),
        ("recall?tag=a&min_price=9&max_price=1", None, 400, "price"),
        ("recall?tag=a&categories=b", None, 422, "categories"),
        ("product-tags?id=nothing", None, 400, "nothing"),
        ("review?since=99", None, 400, "99"),
        ("market", None, 400, "approved"),
        ("attention?run_id=nothing&copy_id=0", None, 400, "nothing"),
        ("nothing", None, 404, "Not Found"),
        ("decisions/ban", '{"tags": "通勤", "words": ["睡衣"]}', 422, "tags"),
        ("decisions/approve", '{"tags": ["\\ud800"]}', 422, "tags"),
        ("decisions/approve", '{"\\ud800": 1}', 422, "body"),
        ("decisions/approve", '{"tags": [', 422, "JSON"),
        ("decisions/approve", "[" * 50_000, 400, "body"),
        ("write", json.dumps({"titles": ["裙"] * 21}), 422, "20"),
        ("write", '{"titles": ["裙"], "aspect": "无此角度"}', 400, "无此角度"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_gets_json_that_names_it(reader, path, body, status, names):
    method = "POST" if body else "GET"
    answer = reader.request(method, f"/api/{path}", content=body, headers={"Content-Type": "application/json"})
    assert answer.status_code == status
    assert names in answer.json()["error"]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text(max_size=30) | st.text("通勤露营 aZ9/%&#+\x00\u200b", max_size=12))
def test_any_text_is_answered_or_refused(reader, text):
    for path, name in [("recall", "tag"), ("tag", "tag"), ("link", "title"), ("product-tags", "id")]:
        answer = reader.get(f"/api/{path}", params={name: text})
        assert answer.status_code in (200, 400, 422)
        if path == "recall" and answer.status_code == 200:
            assert answer.json()["tag"] == text


def test_ranking_lists_are_the_workspaces_own(client, workspace):
    titles = client.get("/api/ranking-titles").json()
    assert titles == list(map(asdict, workspace.ranking_titles()))
    (first,) = workspace.rankings(top=3, lists=1)
    assert client.get("/api/ranking", params={"title": first.title, "top": 3}).json()["ranking"] == asdict(first)
    assert client.get("/api/ranking", params={"title": "没有的榜单"}).json() == {"ranking": None, "notices": []}
    exported = client.get("/api/rankings", params={"lists": 2}).json()
    assert [found["title"] for found in exported["lists"]] == [found["title"] for found in titles[:2]]
    assert client.get("/api/rankings", params={"top": 101}).status_code == 422


def test_a_text_is_summarised(client):
    text = "这款保温杯采用不锈钢内胆。杯盖一键弹开，单手就能喝水。" * 3
    (summary,) = client.post("/api/summarize", json={"texts": [text], "method": "lead", "length": 15}).json()
    assert summary["summary"] == "这款保温杯采用不锈钢内胆。"
    assert client.post("/api/summarize", json={"texts": [text], "method": "poem"}).status_code == 400


def test_replies_are_suggested_once_learned(client, workspace, eventually):
    answer = client.post("/api/replies", json={"message": "什么时候发货"})
    assert (answer.json()["topic"], answer.json()["trigger"]) == ("发货时间", 0)
    snapshot = workspace.train_replies(SAMPLE / "chats.csv", size="tiny", epochs=1)["snapshot"]
    eventually(lambda: client.get("/api/status").json()["snapshot"] == snapshot)
    suggested = client.post(
        "/api/replies", json={"message": "什么时候发货", "earlier": ["在吗"], "threshold": 0}
    ).json()
    assert suggested["replies"]
    assert suggested == asdict(workspace.suggest_replies("什么时候发货", earlier="在吗", threshold=0)[0])
