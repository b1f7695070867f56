import csv
from unittest.mock import Mock

import pytest
from fastapi.testclient import TestClient

from kgcopy.runtime import tasks
from kgcopy.web.app import create_app


def test_suggestions_fit_and_vary(cli, with_replies):
    result = cli(with_replies, "replies", "suggest", "啥时候发货", "谢谢啦", "--earlier", "在吗", "--json")
    assert [row["message"] for row in result.rows] == ["啥时候发货", "谢谢啦"]
    assert "48小时" in "".join(result.rows[0]["replies"]) and result.rows[1]["replies"][0] == "不客气"
    assert all(len(set(row["intents"])) == len(row["replies"]) <= 3 and not row["reason"] for row in result.rows)


@pytest.mark.parametrize(
    ("message", "threshold", "reason"),
    [("证明黎曼猜想", None, "unlike"), ("asdfgh", None, "unlike"), (" ", 0, "blank")],
)
def test_declining_says_why(with_replies, message, threshold, reason):
    (row,) = with_replies.suggest_replies(message, threshold=threshold)
    assert not row.replies and reason in row.reason


def test_a_high_threshold_leaves_the_shipped_reply_alone(with_replies):
    assert with_replies.suggest_replies("谢谢", threshold=1)[0].intents == ["道谢"]


def test_the_samples_private_replies_are_not_in_the_set(with_replies):
    text = " ".join(reply.reply for reply in with_replies.response_set() if reply.count)
    assert "不客气" in text and not any(detail in text for detail in ("138", "王经理", "已经", "明天", "5元"))


def test_a_file_gives_what_typing_does(cli, with_replies, write_rows, tmp_path):
    rows = [{"id": "007", "message": "有货吗"}, {"id": "8", "message": "=" * 2_001}]
    source, out = write_rows("in.jsonl", rows), tmp_path / "out.csv"
    assert cli(with_replies, "replies", "suggest", "--input", source, "--out", out).code == 0
    first, second = csv.DictReader(out.read_text("utf-8-sig").splitlines())
    assert (first["id"].strip(), first["reply_1"]) == ("007", with_replies.suggest_replies("有货吗")[0].replies[0])
    assert second["message"].startswith("'=") and "2,000" in second["reason"]


def test_many_messages_resume_from_shards_that_hold_none_of_them(shop, monkeypatch, caplog):
    messages = ["啥时候发货", "谢谢啦", "我是王小明", " ", "有货吗"] * 2
    expected = shop.suggest_replies(messages[:5]) * 2
    monkeypatch.setattr(tasks, "FEW", 0)
    monkeypatch.setitem(tasks.PART, "cpu", 2)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(tasks, "_unpacked", Mock(side_effect=KeyboardInterrupt))
        shop.suggest_replies(messages)
    left = [file.read_bytes() for file in shop.folder.glob("runs/*/shards/0*/*.arrows")]
    assert left and "啥时候".encode() not in b"".join(left)
    with caplog.at_level("INFO", "kgcopy"):
        assert shop.suggest_replies(messages) == expected
    assert "Resuming" in caplog.text and not any((shop.folder / "runs").iterdir())


def test_the_server_suggests_without_a_build(with_replies):
    with TestClient(create_app(with_replies), "http://127.0.0.1:8000") as client:
        assert client.post("/api/replies", json={"message": "谢谢"}).json()["replies"][0] == "不客气"
        assert "Nothing has been built" in client.get("/api/recall", params={"tag": "露营"}).json()["error"]


def test_edits_take_effect_at_once(shop):
    def replies(message):
        return shop.suggest_replies(message)[0].replies

    assert replies("谢谢")[0] == "不客气" and "免费" not in replies("支持刻字吗")[0]
    file = shop.folder / "replies.csv"
    lines = [line for line in file.read_text("utf-8").splitlines() if "48小时" not in line]
    added = ["刻字免费，下单时备注即可,,,刻字、雕刻", "会员积分可以抵现", "乐意效劳,求评价"]
    file.write_text("\n".join([*lines, *added]).replace('"不客气","不客气"', '"别客气","客套"'), "utf-8")
    (thanks,) = shop.suggest_replies("谢谢")
    assert (thanks.replies[0], thanks.intents[0]) == ("别客气", "客套")
    assert "48小时" not in "".join(replies("什么时候发货"))
    assert replies("支持刻字吗")[0] == "刻字免费，下单时备注即可"
    assert replies("会员积分怎么用")[0] == "会员积分可以抵现"
    assert "刻字" not in "".join(replies("有货吗"))


def test_retraining_and_rollback_keep_edits(cli, shop, write_rows):
    file = shop.folder / "replies.csv"
    file.write_text(file.read_text("utf-8").replace('"不客气","不客气"', '"别客气","不客气"'), "utf-8")
    rows = [{"message": "谢谢", "reply": "不客气"}, {"message": "怎么洗", "reply": "建议手洗"}] * 4
    result = cli(shop, "replies", "train", "--chats", write_rows("new.jsonl", rows), "--epochs", 1, "--json")
    assert result.rows[0]["replies"] == 2
    assert {row["reply"] for row in cli(shop, "replies", "list", "--json").rows if row["count"]} == {
        "别客气",
        "建议手洗",
    }
    shop.rollback()
    replies = {reply.reply for reply in shop.response_set()}
    assert {"别客气", "请您放心"} <= replies and not {"不客气", "建议手洗"} & replies


@pytest.mark.parametrize(
    "arguments",
    [["suggest"], ["suggest", "好" * 2_001], ["suggest", "好", "--threshold", "nan"], ["suggest", __file__], ["demo"]],
)
def test_bad_requests(cli, with_replies, arguments):
    assert cli(with_replies, "replies", *arguments).code == 2
