"""Finding what a text names only to deny it or to warn against it: 不含香精, 0蔗糖, 防水:否, 孕妇禁用."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from knowledge.text.normalizing import any_of
from warehouse.resources import shipped_toml

BARE_CUES = "不无非"  # each denies the word right after it
REACH = 24  # characters before a cue in which its subject is looked for

_AND = r"(?:[、/]|以?及|[和与或]者?)"
_STOP = r"[，,。；;！!？?）)】\n]"
_ITEM = rf"(?:(?!{_AND}|[不无])\w){{1,8}}"
_LIST = re.compile(rf"(?:{_ITEM}{_AND})+{_ITEM}|{_ITEM}(?={_STOP})|\w")
_SHORT_CLAUSE = re.compile(r"\w{1,5}(?!\w)")
_REST_OF_CLAUSE = re.compile(r"[^，,。；;！!？?）)】\s]{1,20}")
_REST_OF_SENTENCE = re.compile(r"[\s:：#=]+((?:(?![\s,，]\w{1,8}[:：])[^。；;！!*|\n])+)")
_LABEL = re.compile(r"[^\s，,。；;:：#=*|、（(【]{1,12}\Z")
_LABEL_AND_SPACE = re.compile(r"(?:[^\s，,。；;:：]{1,12}[ \t\u3000:：]{1,4})?[^\s，,。；;:：]{1,12}\Z")
_SUBJECT = re.compile(r"\w{1,8}\Z")
_LAST_WORD = re.compile(r"\w{1,2}\Z")


class Denial(NamedTuple):
    """A word is denied if it starts in `start:end`.

    Chinese marks no word's end, so where a cue governs one word, as in 不加绒卫衣, the span holds its first character.
    """

    start: int
    end: int
    cue: str
    cue_start: int
    is_warning: bool  # 孕妇禁用 and 请勿机洗, as against 不含香精

    @property
    def whole(self) -> tuple[int, int]:
        """The span of the cue together with what it denies."""
        return min(self.start, self.cue_start), max(self.end, self.cue_start + len(self.cue))


def find_denials(text: str) -> list[Denial]:
    """Return the denials of any text, raw or normalised, in the order of their cues. None crosses a line's end."""
    return [
        Denial(start, end, found[0], found.start(), is_warning)
        for found in _cues().finditer(text)
        for start, end, is_warning in _scopes(text, found)
    ]


def is_denied(denials: Iterable[Denial], start: int) -> bool:
    """Whether the word that starts here is denied or warned against."""
    return any(denial.start <= start < denial.end for denial in denials)


def _scopes(text: str, cue: re.Match[str]) -> Iterator[tuple[int, int, bool]]:
    form, (start, end) = cue.lastgroup, cue.span()
    before = max(0, start - REACH)
    if form == "answer":
        found = _LABEL.search(text, before, start)
    elif form == "spaced_answer":
        found = _LABEL_AND_SPACE.search(text, max(before, text.rfind("\n", before, start) + 1), start)
    elif form == "warned":
        found = _people().search(text, before, start) or _subject(text, start)
        if not found:  # 不可食用 with no subject warns against its own verb
            yield end - min(2, end - start - 1), end, True
    elif form == "left_out":
        found = _subject(text, start)
    elif form == "warning_label" or (form in ("listing", "warning") and _REST_OF_SENTENCE.match(text, end)):
        rest = _REST_OF_SENTENCE.match(text, end)
        if rest and not re.fullmatch(_listed("strict_answers"), rest[1].strip()):
            yield *rest.span(1), form != "listing"
        return
    elif form == "warning":
        found = _REST_OF_CLAUSE.match(text, end)
    elif form == "listing":
        found = _SHORT_CLAUSE.match(text, end) if cue[0] == "没有" else None
        found = found or _LIST.match(text, end)
    else:
        if form == "bare" and text[end : end + 1].isalnum():
            yield end, end + 1, False
        return
    if found:
        yield *found.span(), form in ("warned", "warning") or bool(re.search("[禁慎忌勿]用|不宜", cue[0]))


def _subject(text: str, cue: int) -> re.Match[str] | None:
    """Return a short clause that ends at `cue`, or the last word of a longer one."""
    found = _SUBJECT.search(text, max(0, cue - REACH), cue)
    is_whole = found and found.end() - found.start() <= 4
    return found if is_whole else _LAST_WORD.search(text, max(0, cue - 2), cue)


def _listed(name: str) -> str:
    return any_of(shipped_toml(__package__, "denial.toml")[name])


@cache
def _people() -> re.Pattern[str]:
    return re.compile(rf"(?:{_listed('people')}(?:{_AND}|[,，的等])?)+[均都应请需]?\Z")


@cache
def _cues() -> re.Pattern[str]:
    strict, ends = _listed("strict_answers"), r"[ \t]*(?:[，,。；;*|（()）\n]|$)"
    answer = rf"{strict}(?![\w.])|{_listed('answers')}(?={ends}|\s)"
    not_heading = rf"(?!(?<={_listed('headings')})[:：#=][ \t]*(?:不[可能带含适]|不支持|未)\w\w)"
    forms = {
        "none": _listed("not_denials"),
        "warning_label": rf"{_listed('warning_labels')}(?=[ \t]*[:：#=])",
        "answer": rf"{not_heading}[:：#=?？][ \t]*(?:{answer}|(?<![?？])(?=[;；]|\Z))",
        "spaced_answer": rf"[ \t\u3000|]+{strict}(?={ends})",
        "warned": rf"{_listed('warned')}(?![于作做来在])",
        "left_out": _listed("left_out"),
        "listing": rf"{_listed('listing')}{_listed('fillers')}?",
        "warning": _listed("warning"),
        "bare": _listed("bare"),
    }
    # Looking ahead for a first character makes the scan several times quicker.
    first = r"(?=[不无免未非没0零暂并绝拒告杜请切勿禁严远避对忌慎谨遵需须另除仅性:：#=?？ \t\u3000|])"
    return re.compile(f"{first}(?:{'|'.join(f'(?P<{name}>{form})' for name, form in forms.items())})", re.IGNORECASE)
