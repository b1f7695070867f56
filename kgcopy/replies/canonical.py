"""One form for a reply that agents type in many ways, and whether it says yes or no."""

import hashlib
import html
import re
from functools import lru_cache

from kgcopy.replies.patterns import patterns
from knowledge.text.normalizing import join_words, normalize

POSITIVE, NEGATIVE, NEUTRAL = TONES = ("positive", "negative", "neutral")
BARE = 6  # characters of a gist

_GAP = re.compile(r"(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])")
_SPACE_BY_MARK = re.compile(r" ?([，。！？；：～]) ?")
_MARKS = re.compile(r"([，。！？～])[，。～]*\1*")
_STRAY = " ，、’‘'`～"


def tidy(reply: str) -> str:
    """Return a reply fit to show: no emoticons or stray marks, and Chinese punctuation."""
    text = " ".join(patterns("wording")["emoticon"].sub(" ", html.unescape(reply)).split())
    text = _SPACE_BY_MARK.sub(r"\1", _GAP.sub("，", join_words([text])))
    return _MARKS.sub(r"\1", text).strip(_STRAY).lstrip("。：；")


def gist(reply: str) -> str:
    """Return what is left of a reply without its courtesies, particles and punctuation. Equal gists say the same."""
    wording = patterns("wording")
    text = wording["address"].sub(" ", normalize(tidy(reply)))
    for word, synonyms in patterns("synonyms").items():
        text = synonyms.sub(word, text)
    bare = _letters(wording["filler"].sub("", wording["greeting"].sub("", text)))
    return bare or _letters(wording["filler"].sub("", text))  # a greeting alone is a reply


def reply_id(reply: str) -> str:
    return "r" + hashlib.sha256((gist(reply) or reply).encode()).hexdigest()[:10]


def tone(reply: str) -> str:
    rules, wording = patterns("tone"), patterns("wording")
    text = wording["greeting"].sub("", wording["address"].sub(" ", normalize(reply)))
    if rules["neutral"].search(text):
        return NEUTRAL
    if rules["negative"].search(rules["condition"].sub("", text).strip(" ,")):
        return NEGATIVE
    return POSITIVE if rules["positive"].search(text) else NEUTRAL


@lru_cache(4_096)
def is_bare(reply: str) -> bool:
    """Tell whether a reply is little more than a yes, a no, an okay or a word of comfort."""
    said = gist(reply)
    return len(said) <= BARE and (tone(reply) != NEUTRAL or bool(patterns("tone")["assent"].search(said)))


def is_question(message: str) -> bool:
    return bool(patterns("tone")["question"].search(normalize(message)))


def _letters(text: str) -> str:
    """A mark between digits stays, as 1-3天 is not 13天."""
    return re.sub(r"(?<!\d)[\W_]+|[\W_]+(?![\W_]*\d)", "", re.sub(r"(?<=\d)[~到至](?=\d)", "-", text))
