"""Cleaning expert copy, so that the writer learns to describe products and not to run promotions."""

import html
import re
import unicodedata
from collections.abc import Iterator
from datetime import date

import pyarrow as pa

from tagging.clauses import clause_fault, ends_sentence, patterns, split_clauses
from warehouse.inputs import REJECTS, Sifted
from warehouse.progress import progress
from warehouse.reading.sifting import with_columns

FEWEST_LETTERS = 4  # a slogan such as 轻松脱模
FEWEST_LETTERS_LEFT = 8  # of a copy that lost clauses
LONGEST_COPY = 5_000  # characters

_MARKUP = re.compile(r"</?(?:a|b|i|p|br|em|div|span|strong|font|img|li|ul)(?:\s[^<>]*)?/?>", re.IGNORECASE)
_LABEL = re.compile(r"^(?:推荐理由[:：]?|(?:推荐语|小编推荐|产品介绍|商品介绍|卖点|亮点)[:：])\s*")
_MASKED_BRAND = re.compile(
    r"(?:来自)?BRAND(?:品牌|家)?的?(?=[这此本][款件条])|(?<=[这此本一][款件条])(?:来自于?|出自|精选自)?BRAND(?:品牌|家)?的?"
)
_EMPTY_BRACKETS = re.compile(r"[「【（(\[]\s*[」】）)\]]")
_STUTTERED_MARK = re.compile(r"([，。！？；、~～!])[，。！？；、~～!.…\s]+")
_TRAILING_OFF = re.compile(r"(?<!等)(?:\.{3}|…)$")
_NOT_LETTERS = re.compile(r"[\W_]+")
_MARKS = "，,、；;:： \n"


def clean_pairs(pairs: pa.Table) -> Sifted:
    """Return the pairs with their copy cleaned, and a reject for each clause or pair that was dropped."""
    titles, dates = pairs["title"].to_pylist(), pairs["date"].to_pylist()
    copies: dict[int, str] = {}
    dropped: list[tuple[int, str, str]] = []
    with progress("Cleaning copy", len(pairs), "pairs") as bar:
        for row, original in enumerate(pairs["copy"].to_pylist()):
            copy, faults = clean_copy(original or "") if _letters(titles[row] or "") else ("", [("no title", original)])
            dropped += [(row, reason, text) for reason, text in faults]
            if copy:
                copies[row] = copy
            bar.update()
    for row in list(_repeats(copies, titles, dates)):
        dropped.append((row, "duplicate", copies.pop(row)))

    kept = with_columns(pairs.take(pa.array(copies, pa.int64())), copy=pa.array(copies.values(), pa.string()))
    origins = pairs.select(["file", "line"]).to_pylist()
    rejects = [{"input": "pairs", **origins[row], "reason": reason, "text": text} for row, reason, text in dropped]
    return Sifted(kept, pa.Table.from_pylist(rejects, REJECTS))


def clean_copy(original: str) -> tuple[str, list[tuple[str, str]]]:
    """Return what is worth keeping of one copy (perhaps nothing), and the reason and text of each part dropped."""
    if len(original) > LONGEST_COPY:
        return "", [(f"over {LONGEST_COPY} characters", original)]
    text, faults = _tidy(original)
    sentences = list(_sentences(split_clauses(text)))
    copy = ""
    for sentence in sentences:
        reasons = _judge(sentence, cut_off=sentence is sentences[-1] and _is_cut_off(text))
        faults += [(reason, clause.strip()) for clause, reason in zip(sentence, reasons, strict=True) if reason]
        kept = "".join(clause for clause, reason in zip(sentence, reasons, strict=True) if not reason)
        copy += kept.rstrip(_MARKS) + "。" if kept and reasons[-1] else kept
    copy = copy.strip(_MARKS + "。").replace("\n", " ") + ("。" if copy.rstrip().endswith(tuple("。，,；;")) else "")
    if len(_letters(copy)) >= (FEWEST_LETTERS_LEFT if faults else FEWEST_LETTERS):
        return copy, faults
    return "", [*faults, ("too little left" if faults else "too short", original)]


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).lower()


def _tidy(original: str) -> tuple[str, list[tuple[str, str]]]:
    """Remove what can go without harm to its clause: markup, emoji, control characters, a masked brand."""
    text = _MARKUP.sub(" ", html.unescape(original))
    text = re.sub(r"[^\S\n]+", " ", text)
    odd = "".join(sorted(filter(_is_odd, set(text))))
    text = text.translate(dict.fromkeys(map(ord, odd)))
    faults = [("odd characters", odd)] if odd else []
    faults += [("placeholder", mask) for mask in _MASKED_BRAND.findall(text)]
    text = _EMPTY_BRACKETS.sub("", _MASKED_BRAND.sub("", text))
    return _STUTTERED_MARK.sub(r"\1", _LABEL.sub("", text.strip())), faults


def _is_odd(character: str) -> bool:
    kind = unicodedata.category(character)
    return (kind[0] == "C" or kind in ("So", "Sk", "Mn", "Me")) and character not in "\n°℃℉㎡\ufffd"


def _is_cut_off(text: str) -> bool:
    return bool(_TRAILING_OFF.search(text) or patterns("clause_links")["breaks off"].search(text))


def _sentences(clauses: list[str]) -> Iterator[list[str]]:
    start = 0
    for end, clause in enumerate(clauses, 1):
        if end == len(clauses) or ends_sentence(clause) or clauses[end].startswith("【"):
            yield clauses[start:end]
            start = end


def _judge(sentence: list[str], cut_off: bool) -> list[str | None]:
    """Return the reason to drop each clause of a sentence, or None to keep it."""
    reasons = [clause_fault(clause) for clause in sentence]
    selling = [reason for reason in reasons if reason in ("promotion", "price talk")]
    if 2 * len(selling) >= len(sentence):  # the other clauses are the terms of the offer
        return [reason or selling[0] for reason in reasons]
    if cut_off:
        reasons[-1] = reasons[-1] or "cut off"
    links = patterns("clause_links")
    for at in range(1, len(sentence)):
        if reasons[at - 1] and not reasons[at] and links["leans back"].search(sentence[at]):
            reasons[at] = "depends on a dropped clause"
    for at in reversed(range(len(sentence) - 1)):
        if reasons[at + 1] and not reasons[at] and links["leads on"].search(sentence[at]):
            reasons[at] = "depends on a dropped clause"
    return reasons


def _repeats(copies: dict[int, str], titles: list[str], dates: list[date | None]) -> Iterator[int]:
    """Yield the rows whose copy has been seen before, for the same title or on the same day (or with no day).

    The earliest stays, so exporting old copy again starts no trend. Copy that an editor took up again
    for another product on another day is a new choice, and counts.
    """
    seen: set[tuple[str, object]] = set()
    for row in sorted(copies, key=lambda row: dates[row] or date.max):
        copy = _letters(copies[row])
        keys = {(copy, _letters(titles[row])), (copy, dates[row])}
        if keys & seen:
            yield row
        seen |= keys | {(copy, None)}
