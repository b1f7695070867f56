"""Why a frequent reply must not be offered to other buyers."""

import re

import rjieba

from kgcopy.guard.law import Law
from kgcopy.replies.patterns import patterns
from knowledge.text.normalizing import normalize

LONGEST = 100  # characters; an agent cannot check more at a glance
NAMES, PLACES = ("nr", "nrt", "nrfg"), ("ns",)  # jieba's parts of speech


def fault(reply: str, law: Law) -> str | None:
    """Return the reason to withhold a tidied reply, if there is one."""
    text = normalize(reply)
    if len(text) > LONGEST:
        return "long"
    if patterns("withheld")["rude"].search(re.sub(r"(?<!\w\w)\W+|\W+(?!\w\w)", "", text)):  # 脑.残, spelt apart
        return "rude"
    if reason := next((reason for reason, pattern in patterns("withheld").items() if pattern.search(text)), None):
        return reason
    if law.breach(patterns("harmless")["advice"].sub("", text)):
        return "forbidden"
    tagged = rjieba.tag(text)
    has_code = re.search(r"[a-z\d]", patterns("harmless")["figures"].sub("", text))
    if has_code or any(_is_name(word, part, text) for word, part in tagged):
        return "personal"
    return "fragment" if _is_label(text, tagged) else None


def _is_name(word: str, part: str, text: str) -> bool:
    if len(word) < 2 or patterns("harmless")["words"].fullmatch(word):
        return False
    if part in PLACES:
        return word not in patterns("harmless")["origin"].findall(text)
    return part in NAMES and bool(patterns("parts")["surname"].match(word))


def _is_label(text: str, tagged: list[tuple[str, str]]) -> bool:
    """Agents paste labels from their screens, such as 订单状态: they end in a noun and address nobody."""
    return bool(patterns("wording")["label"].fullmatch(text)) and tagged[-1][1] == "n"
