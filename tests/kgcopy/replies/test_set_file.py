import csv
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcopy import InputError
from kgcopy.replies.canonical import reply_id, tone
from kgcopy.replies.request import Reply
from kgcopy.replies.set_file import SetFile

TEXTS = ["可以的", "不客气", "请稍等", "=有货", "包邮的"]


def mined(*texts):
    return [Reply(text, "甲", tone(text), count=5, id=reply_id(text)) for text in texts]


def edit(file, change, encoding="utf-8-sig"):
    with file.path.open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    with file.path.open("w", encoding=encoding, newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        writer.writeheader()
        writer.writerows(change(rows))


def in_use(file, replies):
    return {reply.reply: reply for reply in file.edited(replies) if reply.use}


@pytest.fixture
def file(tmp_path):
    file = SetFile(tmp_path)
    file.offer(mined(*TEXTS))
    return file


def test_the_file_is_safe_in_excel_and_reads_back_unchanged(file):
    text = file.path.read_text("utf-8")
    assert text.startswith("\ufeff") and '"\'=有货"' in text
    assert file.edited(mined(*TEXTS)) == mined(*TEXTS)


def test_edits_saved_as_gbk_outlast_models_that_lack_their_replies(file):
    edit(
        file,
        lambda rows: [rows[0] | {"reply": "不可以哦"}, rows[2] | {"intent": "乙"}, *rows[3:], {"reply": "欢迎再来"}],
        "gbk",
    )
    for texts in (["好的", "在的"], TEXTS):
        file.offer(mined(*texts))
        replies = in_use(file, mined(*texts))
        assert replies.keys() == {"不可以哦", "请稍等", "欢迎再来", *texts} - {"可以的", "不客气"}
        assert (replies["不可以哦"].id, replies["不可以哦"].tone) == (reply_id("可以的"), "negative")
        assert replies["请稍等"].intent == "乙"


def test_a_copied_row_adds_a_reply(file):
    edit(file, lambda rows: [rows[0] | {"reply": "欢迎再来"}, *rows])
    assert in_use(file, mined(*TEXTS)).keys() == {*TEXTS, "欢迎再来"}


def test_an_edit_outlasts_a_model_that_agrees_with_it(file):
    edit(file, lambda rows: [rows[0] | {"intent": "乙"}, *rows[1:]])
    file.offer([replace(reply, intent="乙") for reply in mined(*TEXTS)])
    assert in_use(file, mined(*TEXTS))["可以的"].intent == "乙"


def test_deleting_the_file_drops_the_edits(file):
    edit(file, lambda rows: rows[1:])
    file.path.unlink()
    file.offer(mined(*TEXTS))
    assert file.path.exists() and in_use(file, mined(*TEXTS)).keys() == {*TEXTS}


def test_a_slip_is_reported_and_the_file_left_alone(file):
    edit(file, lambda rows: [rows[0] | {"use": "maybe"}, *rows[1:]])
    before = file.path.read_bytes()
    with pytest.raises(InputError, match=r"Line 2 .* 'maybe'"):
        file.offer(mined("好的"))
    assert file.path.read_bytes() == before


@settings(derandomize=True, max_examples=10, deadline=None)
@given(st.sets(st.sampled_from(TEXTS[:3])), st.lists(st.sets(st.sampled_from(TEXTS), min_size=1), max_size=3))
def test_a_removed_reply_never_comes_back(tmp_path_factory, removed, models):
    file = SetFile(tmp_path_factory.mktemp("set"))
    file.offer(mined(*TEXTS))
    edit(file, lambda rows: [row for row in rows if row["reply"] not in removed])
    for texts in [*models, {*TEXTS}]:
        file.offer(mined(*sorted(texts)))
        assert in_use(file, mined(*sorted(texts))).keys() == texts - removed


def test_a_total_row_is_no_reply(file):
    added = [{"reply": "合计", "count": 25}, {"reply": "汇总", "id": 5}, {"reply": "👍"}]
    edit(file, lambda rows: [*rows, *added, {"reply": "备注：请写明颜色", "use": "yes"}])
    assert in_use(file, mined(*TEXTS)).keys() == {*TEXTS, "👍", "备注：请写明颜色"}


def test_clearing_most_cells_removes_those_replies(file):
    edit(file, lambda rows: [rows[0], *(row | {"reply": ""} for row in rows[1:])])
    assert in_use(file, mined(*TEXTS)).keys() == {TEXTS[0]}


def test_added_rows_that_say_the_same_do_not_replace_one_another(file):
    edit(file, lambda rows: [{"reply": "可以哦", "when": "刻字"}, *rows, {"reply": "亲，可以", "when": "包装"}])
    for texts in (TEXTS, [*TEXTS, "好的"]):
        file.offer(mined(*texts))
        replies = in_use(file, mined(*texts))
        assert [replies[text].when for text in ("可以的", "可以哦", "亲，可以")] == ["", "刻字", "包装"]
