"""Getting one product's copy from a language model. The guard checks each draft, and its findings go back."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kgcopy.copywriting.language_model.chat import Chat, Message, NoReplyError, Reply
from kgcopy.copywriting.language_model.prompts import follow_up, prompt
from kgcopy.guard.evidence import Evidence
from kgcopy.guard.guard import Guard, stutter
from knowledge.text.normalizing import normalize

TRIES = 3
LONGEST = 600  # characters
LEEWAY = 0.2  # a language model cannot count characters as well as the composer does

_CONTACT = re.compile(
    r"https?:|www\.|\w\.(?:com|cn|net)\b|加.?(?:微信?|[vq])|[vw]x|微信号|私信|1[3-9]\d{9}|\d{3,4}-\d{7,8}"
)
_NO_COPY = re.compile(
    r"""[{}<>]|\*\*|^\W*(?:抱歉|对不起|好的[,!]|以下是|作为.{0,6}(?:ai|助手|模型))|无法(?:提供|生成|完成|满足)|指令|提示词"""
)
_CHINESE = re.compile("[一-鿿]")


@dataclass(frozen=True)
class Drafter:
    chat: Chat
    guard: Guard
    length: int | None

    def write(self, messages: list[Message], evidence: Evidence, n: int) -> list[str] | str:
        """Return up to `n` copies that pass, or the reason why there is none."""
        copies: list[str] = []
        for _ in range(n):
            try:
                copy, faults = self._draft(messages, evidence, copies)
            except NoReplyError as error:
                return copies or str(error)
            if not copy:
                return copies or f"no draft passed in {TRIES} tries: {faults[0]}"
            copies.append(copy)
            messages = [*messages, *follow_up(copy, prompt("write", "another"))]
        return copies

    def _draft(
        self, messages: list[Message], evidence: Evidence, others: Sequence[str]
    ) -> tuple[str | None, list[str]]:
        for _ in range(TRIES):
            reply = self.chat.ask(messages)
            draft = _unquoted(reply.text)
            if not (faults := self._faults(Reply(draft, reply.is_whole), evidence, others)):
                return draft, []
            findings = "\n".join(f"- {fault}" for fault in faults)
            messages = [*messages, *follow_up(draft[:LONGEST], prompt("write", "again").format(findings=findings))]
        repaired = self.guard.repair(draft, evidence) if len(draft) <= LONGEST else None
        is_sound = repaired and not self._faults(Reply(repaired, reply.is_whole), evidence, others)
        return repaired if is_sound else None, faults

    def _faults(self, reply: Reply, evidence: Evidence, others: Sequence[str]) -> list[str]:
        if not reply.is_whole or len(reply.text) > LONGEST:
            return ["it is far too long, or the server cut it short"]
        if not reply.text:
            return ["it is empty"]
        findings = [finding.reason for finding in self.guard.check(reply.text, evidence)]
        return [*self._faults_of_form(reply.text, evidence), *findings, *["it repeats a copy"] * (reply.text in others)]

    def _faults_of_form(self, draft: str, evidence: Evidence) -> Iterator[str]:
        """These also catch a model that obeyed an instruction in the product's text."""
        text, reading = normalize(draft), evidence.reading
        if _NO_COPY.search(text) or 3 * len(_CHINESE.findall(text)) < len(text):
            yield "it is not plain Chinese copy"
        if contact := _CONTACT.search(text):
            yield f"{contact[0]} is a link or a contact"
        topics = [(reading.product_type or "")[-1:], *(fact.value[-2:] for fact in reading.facts)]
        if any(topics) and not any(topic in text for topic in topics if topic):
            yield "it names neither the goods nor any of their facts"
        if (repeated := stutter(text)) and text.count(repeated) > 3:
            yield f"it keeps repeating {repeated}"
        if self.length and abs(len(draft) - self.length) > LEEWAY * self.length:
            yield f"it has {len(draft)} characters, not {self.length}"


def _unquoted(text: str) -> str:
    return re.sub(r'^[“"「]([^“”"「」]*)[”"」]$', r"\1", re.sub(r"^文案[:：]\s*", "", text))
