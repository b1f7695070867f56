"""A conversation so far, as the models read it."""

import re
from collections.abc import Sequence
from itertools import islice

from kgcopy.replies.patterns import patterns
from knowledge.text.normalizing import normalize

LINES_READ = 8
LINE_CHARACTERS = 60
CHARACTERS_READ = 2_000
SOURCE_CHARACTERS = 64

_BREAK = re.compile(r"[,\r\n]")  # some logs join messages with commas, so every log is read that way
_LINK = re.compile(r"(?:https?://|www\.)[!-~]+|[!-~]+@[!-~]+")
_FIGURE = re.compile(r"\[(?:orderid_\d+|数字x)\]|[a-z_]*\d[\da-z_.-]*")
_MASK = re.compile(r"\[(\w+)x\]")


def lines_of(context: str) -> list[str]:
    """Return the last messages, normalised, latest first. No model sees a number, a code or a link."""
    lines = (_scrubbed(line[-4 * LINE_CHARACTERS :]) for line in reversed(_BREAK.split(context[-CHARACTERS_READ:])))
    return [line[-LINE_CHARACTERS:] for line in islice(filter(None, lines), LINES_READ)]


def _scrubbed(line: str) -> str:
    text = _LINK.sub("§", normalize(patterns("wording")["emoticon"].sub("☺", line)))
    return _MASK.sub(r"\1", _FIGURE.sub("0", text))


def source_of(lines: Sequence[str]) -> str:
    """Return what the writer reads."""
    return "|".join(line[-SOURCE_CHARACTERS // 2 :] for line in lines)[:SOURCE_CHARACTERS].strip() or "|"
