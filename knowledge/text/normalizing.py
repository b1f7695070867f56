"""One spelling for text that people type in many ways, and the way back to text fit to publish."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache

_ESCAPE = re.compile(r"&#?\w{1,32};", re.ASCII)  # without its semicolon, "&not" in "black&notch" is no escape
_INVISIBLE = re.compile("[\u034f\u115f\u1160\u3164\uffa0\ufe00-\ufe0f\ufffc\ufffd\U000e0100-\U000e01ef]")
_UNUSUAL = re.compile("[^ -~\u4e00-\u9fff]+")  # all else needs no folding but of its case
_FULL_WIDTH = str.maketrans(",;:!?()~", "，；：！？（）～")
_WITHIN_NUMBER = re.compile(r"(?<=\d)：(?=\d)|(?<![\d.])\d{1,3}(?:，\d{3})+(?![\da-zA-Z])")
_FULL_STOP = re.compile(r"(?<=[\u4e00-\u9fff）”])\.(?!\d)|(?<=[a-zA-Z])\.(?=[\u4e00-\u9fff])|\.$")
_SHAPE_LETTER = re.compile(r"(?<![a-zA-Z0-9.'/])[a-z](?=[\u4e00-\u9fff])")  # T恤, V领, A字


class _FoldedCharacters(dict[int, str]):
    """A table for `str.translate` that fills as it is used: several times quicker than NFKC on each text."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character.isspace():
            folded = " "
        elif unicodedata.category(character) in ("Cc", "Cf", "Cs") or _INVISIBLE.match(character):
            folded = ""
        elif character == "™":  # NFKC would glue "tm" to the brand
            folded = character
        else:
            folded = unicodedata.normalize("NFKC", character).lower()
        self[code] = folded
        return folded


_FOLDED = _FoldedCharacters()


def normalize(text: str) -> str:
    """Fold width, case, traditional characters and spaces; undo HTML escapes; drop invisible characters."""
    while True:
        folded = unicodedata.normalize("NFC", _UNUSUAL.sub(_fold, _unescape(text)).lower())
        simplified = simplify(folded)
        if simplified == folded and not ("&" in folded and _unescape(folded) != folded):
            return " ".join(folded.split())
        text = simplified


def normalize_with_places(text: str) -> tuple[str, Sequence[int]]:
    """Return a normalised text, with the place in `text` that each of its characters came from.

    Spaces are kept, and a line's end becomes a full stop, so that no word is found across two lines.
    """
    folded = text.translate(_FOLDED)
    if len(folded) == len(text) and "&" not in folded and "\n" not in text and text.isprintable():
        places: Sequence[int] = range(len(text))
    else:
        found = [(it.start(), it[0]) for it in re.finditer(rf"{_ESCAPE.pattern}|.", text, re.ASCII | re.DOTALL)]
        pieces = [(at, "。" if piece == "\n" else _unescape(piece).translate(_FOLDED)) for at, piece in found]
        folded, places = "".join(piece for _, piece in pieces), [at for at, piece in pieces for _ in piece]
    simplified = simplify(folded)
    return simplified if len(simplified) == len(folded) else folded, places


def spelling(word: str, original: str) -> str:
    """Return the normalised `word` as `original` spells it (iphone -> iPhone), or `word` if it is not there."""
    if word in original and not word.islower():
        return word
    lowered = original.lower()
    if word.isascii() and lowered.count(word) == 1 and len(lowered) == len(original) and "&" not in original:
        return original[lowered.index(word) :][: len(word)]  # only the case differs
    source = unicodedata.normalize("NFC", _unescape(original))
    pieces = list(map(_FOLDED.__getitem__, map(ord, source)))
    joined = "".join(pieces)
    is_aligned = len(joined) == len(source) and all(pieces)  # as nearly every title is
    owners = range(len(source)) if is_aligned else [position for position, piece in enumerate(pieces) for _ in piece]
    folded = simplify(joined)
    if not word.strip() or len(folded) != len(owners):
        return word
    if folded.count(word) == 1:  # the usual case, which needs no pattern compiled
        return source[owners[folded.index(word)] : owners[folded.index(word) + len(word) - 1] + 1]
    letters = " *".join(map(re.escape, word.replace(" ", "")))
    found = re.search(f"(?<![a-z]){letters}(?![a-z])", folded) or re.search(letters, folded)
    return source[owners[found.start()] : owners[found.end() - 1] + 1] if found else word


def join_words(words: Iterable[str]) -> str:
    """Join words into Chinese text: full-width punctuation, with spaces only between Latin words."""
    parts: list[str] = []
    for word in filter(None, words):
        if parts and _is_latin(parts[-1][-1]) and _is_latin(word[0]):
            parts.append(" ")
        parts.append(word)
    text = "".join(parts).replace("°c", "℃").translate(_FULL_WIDTH)
    text = _WITHIN_NUMBER.sub(lambda number: number[0].replace("：", ":").replace("，", ","), text)
    text = _FULL_STOP.sub("。", re.sub(r"\.{3,}", "……", text))
    return _SHAPE_LETTER.sub(lambda letter: letter[0].upper(), text)


def _fold(run: re.Match[str]) -> str:
    return run[0].translate(_FOLDED)


def _is_latin(character: str) -> bool:
    return character.isalnum() and character < "\u0530"  # Greek and Cyrillic too


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda escape: html.unescape(escape[0]), text) if "&" in text else text


def simplify(text: str) -> str:
    """Convert only text that holds a character unknown to simplified Chinese, so that 乾丰 stays 乾丰."""
    common = text.encode("gb2312", "replace")  # a question mark stands for each character that it lacks
    if b"?" not in common or not any(map(_is_traditional, set(text).difference(common.decode("gb2312")))):
        return text
    return _converter()(text)


@cache
def _is_traditional(character: str) -> bool:
    return character >= "\u3400" and _converter()(character) != character


@cache
def _converter() -> Callable[[str], str]:
    from opencc import OpenCC

    return OpenCC("t2s").convert


def any_of(patterns: str) -> str:
    """Join a word list's regular expressions, which are parted by white space."""
    return f"(?:{'|'.join(patterns.split())})"
