import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge.linking.names import name_key
from recall.curation.decision_file import DecisionFile
from recall.curation.decisions import Decision
from warehouse.errors import InputError

BAN = '{"action": "ban", "word": "睡衣"}'


@pytest.fixture
def file(tmp_path):
    (tmp_path / "curation").mkdir()
    return DecisionFile(tmp_path)


def add(file, **fields):
    return file.add(lambda _: [Decision(**fields)], "小美")[0]


def test_a_decision_is_one_readable_line_with_author_and_date(file):
    added = add(file, action="ban", tag="通勤", word="睡衣")
    assert file.path.read_text("utf-8").splitlines()[-1] == (
        f'{{"number": 1, "date": "{added.date}", "author": "小美", "action": "ban", "tag": "通勤", "word": "睡衣"}}'
    )
    assert file.table().to_pylist() == [vars(added)]


def test_the_file_is_read_again_only_when_it_changes(file):
    add(file, action="approve", tag="通勤")
    first = file.curation()
    assert file.curation() is first
    file.path.write_text(BAN, "utf-8")
    assert [ban.word for ban in file.curation().bans] == ["睡衣"]


def test_hand_edits_keep_their_comments_and_their_numbers(file):
    file.path.write_bytes(
        f'\ufeff# 法务要求\r\n\r\n{BAN}\r\n{{"action": "ban", "product": 620000000000000001}}'.encode()
    )
    before = file.curation().decisions
    assert add(file, action="approve", tag="通勤").number == 3
    assert file.curation().decisions[:2] == before
    assert before[1].product == "620000000000000001"
    assert file.path.read_text("utf-8").startswith("# 法务要求\n\n")


@pytest.mark.parametrize(
    "line",
    [
        BAN[:-3].encode(),
        BAN.encode("gbk"),
        b"[]",
        b'{"action": "bann", "word": "a"}',
        b'{"action": "ban", "word": "a", "tga": "b"}',
        b'{"action": "ban", "word": "a", "word": "b"}',
        b'{"action": "ban", "word": "a", "category": "b"}',
        b'{"action": "ban", "word": ["a"]}',
        b'{"action": "ban", "word": "\\u200b"}',
        b'{"action": "ban", "word": "\\ud800"}',
        b'{"action": "ban", "product": 6.2e17}',
        b'{"action": "ban", "word": "a", "undone": false}',
        b'{"action": "approve", "tag": "a", "word": "b"}',
        b'{"action": "pin", "tag": "a", "product": "b"}',
        b'{"action": "pin", "tag": "a", "product": "b", "position": 0}',
        b'{"action": "ban", "word": "a", "scope": "list"}',
        b'{"action": "rule", "tag": "a", "min_price": 9, "max_price": 1}',
        b'{"action": "rule", "tag": "a", "categories": "b"}',
        b'{"action": "campaign", "campaign": "a", "tags": ["b"], "ends": "20270120"}',
    ],
)
def test_a_damaged_line_is_named_and_nothing_is_written_over_it(file, line):
    content = b"\n".join([BAN.encode(), line])
    file.path.write_bytes(content)
    for use in (file.curation, lambda: add(file, action="approve", tag="通勤"), lambda: file.undo(None, None)):
        with pytest.raises(InputError, match=r"Line 2 of .*decisions\.jsonl"):
            use()
    assert file.path.read_bytes() == content


def test_undo_takes_the_last_command_or_any_by_number(file):
    file.add(lambda _: [Decision(action="approve", tag=tag) for tag in ("通勤", "度假")], "小美")
    add(file, action="ban", word="睡衣")
    add(file, action="reject", tag="通勤")
    with pytest.raises(InputError, match="阿强 has no decision"):
        file.undo(None, "阿强")
    assert [it.number for it in file.undo(None, "小美")] == [3]
    assert file.curation().find("通勤").status == "approved"
    assert [it.undone_by for it in file.undo(1, "阿强")] == ["阿强", "阿强"]
    assert (file.curation().tags(), len(file.curation().bans)) == ([], 1)
    with pytest.raises(InputError, match=r"numbered 1 .* by 阿强"):
        file.undo(1, None)
    assert add(file, action="approve", tag="通勤").number == 4


def test_undoing_a_rename_keeps_what_was_decided_under_the_new_name(file):
    add(file, action="rename", tag="通勤", into="上班穿")
    add(file, action="ban", tag="上班穿", word="睡衣")
    add(file, action="merge", tag="上班", into="上班穿")
    file.undo(1, None)
    [tag] = file.curation().tags()
    assert (tag.name, tag.aliases, len(tag.bans)) == ("通勤", ["上班"], 1)


def test_writers_at_once_lose_nothing(file, tmp_path):
    script = (
        "import pathlib, sys; from recall.curation.decision_file import Decision, DecisionFile\n"
        "for n in range(20): DecisionFile(pathlib.Path(sys.argv[1])).add("
        "lambda _: [Decision(action='ban', word=f'{sys.argv[2]}{n}')], None)"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, tmp_path, name]) for name in "ab"]
    assert [writer.wait() for writer in writers] == [0, 0]
    bans = file.curation().bans
    assert [ban.number for ban in bans] == list(range(1, 41))
    assert len({ban.word for ban in bans}) == 40


@settings(derandomize=True, max_examples=60)
@given(st.text(min_size=1, max_size=30).filter(lambda text: text.strip() and name_key(text)))
def test_any_word_survives_its_line(word):
    decision = Decision(action="ban", word=word)
    [line] = decision.line().encode().splitlines()
    assert Decision.from_line(line.decode()) == decision


def test_what_already_stands_is_not_recorded_again_unless_it_was_overruled(file):
    steps = [("approve", 1), ("approve", 1), ("reject", 2), ("approve", 3)]
    assert [(action, add(file, action=action, tag="通勤").number) for action, _ in steps] == steps
    assert [add(file, action="rename", tag="通勤", into="上班穿").number for _ in range(2)] == [4, 4]
    assert [add(file, action="ban", tag=tag, word="睡衣").number for tag in ("通勤", "上班穿", None)] == [5, 5, 6]
    assert add(file, action="ban", tag="通勤", word="睡衣", scope="list").number == 7
    assert [add(file, action="pin", tag="通勤", product=it, position=1).number for it in "aaba"] == [8, 8, 9, 10]


def test_an_approval_that_a_merge_overruled_can_be_given_again(file):
    add(file, action="reject", tag="遮肉")
    add(file, action="approve", tag="藏肉")
    add(file, action="merge", tag="藏肉", into="遮肉")
    add(file, action="approve", tag="藏肉")
    assert file.curation().find("遮肉").status == "approved"


def test_decisions_of_format_1_go_on_holding_for_lists_and_later_ones_are_apart(file):
    file.path.write_text(
        '{"action": "ban", "tag": "积木", "word": "盗版"}\n{"action": "approve", "tag": "积木"}', "utf-8"
    )
    file.share_with_lists()
    add(file, action="reject", tag="积木", scope="list")
    shelf, listed = file.curation().find("积木"), file.curation().lists.find("积木")
    assert [(it.status, len(it.bans)) for it in (shelf, listed)] == [("approved", 1), ("rejected", 1)]
