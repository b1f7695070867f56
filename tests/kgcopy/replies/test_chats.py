import pytest

from kgcopy import InputError, ReadOptions
from kgcopy.replies.chats import read_chats, read_messages


@pytest.fixture
def read(tmp_path):
    def read(text, name="chats.csv", agents=(), reader=None, **options):
        (tmp_path / name).write_text(text, "utf-8")
        if reader:
            return reader(tmp_path / name, ReadOptions(**options)).to_pylist()
        rows = read_chats([tmp_path / name], agents, ReadOptions(**options)).to_pylist()
        return [(row["context"], row["replies"]) for row in rows]

    return read


def test_a_row_for_each_exchange(read):
    rows = read('上文,买家消息,客服回复\n你好,有货吗,"有的,亲\n请拍"\n,在吗,在的\n')
    assert rows == [("你好\n有货吗", ["有的,亲\n请拍"]), ("在吗", ["在的"])]


def test_jddc_joins_a_turns_messages_with_commas(read):
    rows = read('{"context": "在吗,在的,谢谢", "reply": "不客气，亲,还有问题吗?"}\n', "chats.jsonl")
    assert rows == [("在吗,在的,谢谢", ["不客气，亲", "还有问题吗?"])]


def test_commas_part_no_reply_of_agents_who_type_only_those(read):
    assert read('context,reply\n包邮吗,"包邮,新疆要补运费"\n') == [("包邮吗", ["包邮,新疆要补运费"])]


def test_a_reply_keeps_the_message_that_qualifies_it(read):
    rows = read("角色,内容\n买家,包邮吗\n客服,在的\n客服,包邮\n客服,偏远地区除外\n客服,可以退\n客服,但要留吊牌\n")
    assert rows == [("包邮吗", ["在的", "包邮，偏远地区除外", "可以退，但要留吊牌"])]


@pytest.mark.parametrize("header", ["买家,客服", "Q,A", "customer,agent"])
def test_columns_may_be_named_for_their_speakers(read, header):
    assert read(f"{header}\n在吗,在的\n") == [("在吗", ["在的"])]
    assert read(f"{header},角色,内容\n甲,乙,买家,在吗\n甲,乙,客服,在的\n") == [("在吗", ["在的"])]


@pytest.mark.parametrize("is_newest_first", [False, True])
@pytest.mark.parametrize(
    ("header", "times"),
    [
        ("时间", ["2024-03-01 10:00:01", "", "2024-03-01 10:01:00", "2024-03-01 10:01:30"]),
        ("时间", ["", "2024-03-01 10:00:09", "2024-03-01 10:01:00", "2024-03-01 10:01:30"]),
        ("时间", ["2024/3/1 10:00", "2024/3/1 10:00", "2024/3/1 10:01", "2024/3/1 10:01"]),
        ("时间", ["23:58:00", "23:58:30", "23:59:00", "00:00:10"]),
        ("日期,时间", ["2024-03-01,23:58", "2024-03-01,23:59", "2024-03-02,00:00", "2024-03-02,00:01"]),
        ("日期", ["2024-03-01", "2024-03-01", "2024-03-02", "2024-03-02"]),
    ],
)
def test_a_log_reads_the_same_from_either_end(read, header, times, is_newest_first):
    turns = ["买家,有货吗", "客服,有货", "买家,包邮吗", "客服,包邮"]
    lines = [f"s,{time},{turn}\n" for time, turn in zip(times, turns, strict=True)][:: -1 if is_newest_first else 1]
    rows = read(f"会话,{header},角色,内容\n{''.join(lines)}")
    assert rows == [("有货吗", ["有货"]), ("有货吗\n有货\n包邮吗", ["包邮"])]


def test_a_session_column_that_names_the_sender_is_reported(read):
    text = "user_id,role,content\nu1,买家,在吗\nkf,客服,在的\n"
    with pytest.raises(InputError, match="--column session="):
        read(text)
    assert read(text, columns={"session": ""}) == [("在吗", ["在的"])]


def test_earlier_turns_may_be_a_list(read):
    assert read('{"history": ["在吗", "在的"], "query": "谢谢", "response": "不客气"}\n', "c.jsonl") == [
        ("在吗\n在的\n谢谢", ["不客气"])
    ]


def test_turns_are_gathered_by_session_and_put_in_order_of_time(read):
    rows = read(
        "会话ID,时间,角色,内容\n"
        "a,2024-03-01 10:02,客服,有的\nb,2024-03-01 10:00,客服,欢迎\na,2024-03-01 10:00,买家,在吗\n"
        "b,2024-03-01 10:01,买家,包邮吗\na,2024-03-01 10:01,买家,有货吗\na,2024-03-01 10:03,系统,转接\n"
        "a,2024-03-01 10:04,客服,请拍\nb,2024-03-01 10:05,客服,包邮\nb,2024-03-01 10:06,买家,好\n"
    )
    assert rows == [("在吗\n有货吗", ["有的", "请拍"]), ("欢迎\n包邮吗", ["包邮"])]


def test_jddcs_own_log(read):
    text = "session_id\tuser_id\twaiter_send\tis_repeat\tcontent\ns\tu\t0\t0\t在吗\ns\tu\t1\t0\t在的\n"
    assert read(text, "chat.txt") == [("在吗", ["在的"])]


@pytest.mark.parametrize(("buyer", "agent"), [("tb123", "小鹿家:阿花"), ("1", "0")])
def test_unknown_speakers_are_asked_for(read, buyer, agent):
    text = f"session,sender,text\ns,{buyer},在吗\ns,{agent},在的\n"
    with pytest.raises(InputError, match="--agent"):
        read(text)
    assert read(text, agents=[agent[:3]]) == [("在吗", ["在的"])]


def test_other_columns_can_be_named(read):
    with pytest.raises(InputError, match=r"message=1 --column chats\.reply=2"):
        read("甲,乙\n在吗,在的\n")
    assert read("甲,乙\n在吗,在的\n", columns={"message": "甲", "reply": "乙"}) == [("在吗", ["在的"])]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("m.txt", "在吗,亲\n", ("1", "在吗,亲", "在吗,亲")),
        ("m.csv", "id,上文,消息\n007,你好,在吗\n", ("007", "在吗", "你好\n在吗")),
        ("m.jsonl", '{"context": "你好,在吗"}\n', ("1", "在吗", "你好,在吗")),
    ],
)
def test_messages_to_answer(read, name, text, expected):
    assert [tuple(row.values()) for row in read(text, name, reader=read_messages)] == [(*expected, None)]


def test_without_sessions_senders_and_receivers_tell_the_conversations_apart(read):
    rows = read("发送方,接收方,内容\n甲,客服,有货吗\n乙,客服,包邮吗\n客服,甲,有货\n售后,乙,包邮\n")
    assert rows == [("有货吗", ["有货"]), ("包邮吗", ["包邮"])]


def test_a_merged_session_cell_covers_its_rows(read):
    rows = read("会话,角色,内容\n1,买家,在吗\n,客服,在的\n2,买家,包邮吗\n,买家,\n,客服,包邮\n")
    assert rows == [("在吗", ["在的"]), ("包邮吗", ["包邮"])]


def test_most_messages_may_be_unanswered(read):
    assert read("问,答\n在吗,\n有货吗,\n,欢迎\n包邮吗,包邮\n") == [("包邮吗", ["包邮"])]


def test_a_blank_message_keeps_its_row(read):
    rows = read("id,留言\n1,\n2,在吗\n", reader=read_messages)
    assert [(row["id"], row["message"]) for row in rows] == [("1", ""), ("2", "在吗")]
