import numpy as np
import pyarrow as pa
import pytest

from kgcopy import InputError
from kgcopy.guard.law import Law
from kgcopy.replies.chats import EXCHANGES
from kgcopy.replies.context import lines_of
from kgcopy.replies.intents import find_intents
from kgcopy.replies.learning import learn
from kgcopy.replies.ngrams import text_vectors

LAW = Law.load()
USUAL = [("有货吗", "有的"), ("有货吗", "有的哦"), ("还有货吗", "有的"), *[("谢谢", "不客气")] * 3]


def exchanges(pairs, session=None):
    rows = [{"session": session, "context": message, "replies": [reply]} for message, reply in pairs]
    return pa.Table.from_pylist(rows, EXCHANGES)


def test_the_set_has_the_commonest_wording_of_what_several_conversations_have():
    unfit, one_buyer = [("电话多少", "请打13800000000")] * 9, exchanges([("在哪", "放门口鞋柜上")] * 9, "a")
    learned = learn(pa.concat_tables([exchanges(USUAL + unfit), one_buyer]), least=3, law=LAW)
    assert {(reply.reply, reply.count) for reply in learned.replies} == {("有的", 3), ("不客气", 3)}
    assert (learned.withheld, learned.coverage) == ({"personal": 1}, 0.25)


def test_too_few_replies_are_an_error():
    with pytest.raises(InputError, match="--least"):
        learn(exchanges(USUAL), least=4, law=LAW)


def test_the_matcher_learns_which_reply_and_whether_any():
    rare = [(f"这个怎么安装{word}", f"先装{word}") for word in "甲乙丙丁戊己庚辛"]
    learned = learn(exchanges(USUAL + rare + USUAL), least=3, law=LAW)
    triggers, chances = learned.matcher.predict([["有货吗"], ["谢谢"], ["怎么安装"]])
    assert [learned.replies[best].reply for best in chances[:2].argmax(1)] == ["有的", "不客气"]
    assert triggers[2] < 0.5 < triggers[:2].min()
    assert np.allclose(chances.sum(1), 1)


def test_a_log_that_the_set_covers_whole_always_triggers():
    matcher = learn(exchanges(USUAL), least=3, law=LAW).matcher
    assert matcher.predict([["谢谢"]])[0] > matcher.threshold


def test_intents_spread_from_seeds_and_the_unreached_found_their_own():
    replies = [
        "稍等片刻",
        "是可以的呀",
        "不可以的呀",
        "锅底导磁，电磁炉适用",
        "锅底是导磁的，适用电磁炉",
        "茶叶要密封避光",
    ]
    intents = find_intents(replies, text_vectors("甲乙丙丁戊己"))
    assert intents == ["请稍等", "可以", "不可以", replies[3], replies[3], replies[5]]


def test_replies_to_like_messages_are_drawn_together():
    replies = ["用软布擦拭表面", "用清水冲洗表面"]
    assert len({*find_intents(replies, text_vectors(["怎么清洁", "怎么清洁"]))}) == 1
    assert len({*find_intents(replies, text_vectors(["怎么清洁", "有划痕"]))}) == 2


def test_no_model_reads_a_number_or_a_link():
    assert lines_of("看https://example.com/a?b=1\n\n电话13800000000,单号SF123") == ["单号0", "电话0", "看§"]


def test_a_log_in_which_no_agent_answers_is_an_error():
    with pytest.raises(InputError, match="0 exchanges"):
        learn(exchanges([]), least=1, law=LAW)


def test_the_writer_is_given_no_word_that_few_buyers_wrote():
    told = [(f"我叫张伟\n住望江花园\n{message}", reply) for message, reply in USUAL]
    repeated = exchanges([("谢谢，我是李娜", "不客气")] * 5, "a")
    texts = "".join(learn(pa.concat_tables([exchanges(told), repeated]), least=3, law=LAW).texts["text"].to_pylist())
    assert "谢谢" in texts and not any(word in texts for word in ("张伟", "望江", "李娜"))


def test_a_message_of_rare_words_alone_still_gives_the_writer_something_to_read():
    texts = learn(exchanges([*USUAL, ("王小明", "有的")]), least=3, law=LAW).texts["text"].to_pylist()
    assert len(texts) == 7 and all(text.strip() and "王" not in text for text in texts)
