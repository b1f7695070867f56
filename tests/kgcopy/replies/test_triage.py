import subprocess
import sys

import pytest

from kgcopy import Workspace
from kgcopy.guard.law import Law
from kgcopy.replies.canonical import is_bare
from kgcopy.replies.shipped import SENSITIVE, shipped_intents
from kgcopy.replies.triage import Triage, shipped_triage
from knowledge.text.normalizing import normalize

SENSITIVE_MESSAGES = {
    "这个孕妇能用吗": "health",
    "吃了你们的坚果过敏住院了": "health",
    "我要投诉12315": "law",
    "这是假货吗": "authenticity",
    "吹风机刚才冒出一股烟": "safety",
    "什么时候发货？发什么快递？对了，我在备孕": "health",
    "等了二十天了还没给我发，什么意思": "complaint",
}


@pytest.mark.parametrize(("message", "topic"), SENSITIVE_MESSAGES.items())
def test_a_sensitive_message_gets_only_a_holding_reply_trained_or_not(with_replies, tmp_path, message, topic):
    for workspace in (Workspace(tmp_path), with_replies):
        (row,) = workspace.suggest_replies(message, threshold=0)
        assert (row.needs_person, row.topic, row.intents) == (True, topic, [topic])


@pytest.mark.parametrize("message", ["孕妇裤有黑色的吗", "假发怎么洗", "空气炸锅多少瓦", "爆款卫衣还有货吗"])
def test_goods_that_only_sound_sensitive_raise_no_alarm(message):
    assert not shipped_triage().read(message).needs_person


def test_a_sensitive_turn_just_before_still_counts():
    assert shipped_triage().read("可以吧", earlier=["我有糖尿病"]).needs_person
    assert not shipped_triage().read("可以吧", earlier=["发顺丰行吗"]).needs_person


@pytest.mark.parametrize("message", ["洗了缩水吗", "这件还有货吗", "可以机洗吗", "今天能发吗", "帮我改下地址", "好吗"])
def test_no_bare_yes_or_no_answers_what_kgcopy_cannot_know(with_replies, message):
    assert any(is_bare(reply.reply) for reply in with_replies.response_set())
    assert not any(map(is_bare, with_replies.suggest_replies(message, threshold=0)[0].replies))


def test_what_is_bare():
    assert all(map(is_bare, ["好的", "亲，是的呢~", "不可以的", "有货的", "收到", "请您放心", "是正品哦", "抱歉呢"]))
    assert not any(map(is_bare, ["请稍等", "偏远地区不包邮", "不客气", "请问是什么问题呢", "您好"]))


def test_the_classifier_finds_sensitive_examples_that_it_has_not_seen():
    triage = Triage([intent._replace(examples=intent.examples[::2]) for intent in shipped_intents()])
    alarms = {True: [], False: []}
    for intent in shipped_intents():
        alarms[intent.about == SENSITIVE] += (triage.read(text).needs_person for text in intent.examples[1::2])
    assert sum(alarms[True]) > 0.85 * len(alarms[True]) and sum(alarms[False]) < 0.15 * len(alarms[False])


def test_no_shipped_reply_is_bare_or_unlawful():
    replies, law = [intent.reply.reply for intent in shipped_intents()], Law.load()
    assert not [reply for reply in replies if is_bare(reply) or law.breach(normalize(reply))]


def test_an_empty_workspace_answers_without_torch(tmp_path):
    code = (
        "import sys, kgcopy; (row,) = kgcopy.Workspace(sys.argv[1]).suggest_replies('什么时候发货');"
        "assert row.topic == '发货时间' and row.replies and 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "none"], check=True)
    assert not (tmp_path / "none").exists()


def test_a_shipped_reply_can_be_reworded_or_removed_before_any_training(tmp_path):
    workspace = Workspace(tmp_path / "new")
    reply = next(reply.reply for reply in workspace.response_set() if reply.intent == "发货时间")
    file = workspace.folder / "replies.csv"
    lines = [line for line in file.read_text("utf-8").splitlines() if "kgcopy:发票" not in line]
    file.write_text("\n".join(lines).replace(reply, "16点前付款当天发出"), "utf-8")
    shipping, invoice = workspace.suggest_replies(["什么时候发货", "可以开发票吗"])
    assert (shipping.replies[0], invoice.replies) == ("16点前付款当天发出", [])
