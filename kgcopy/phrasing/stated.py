"""The clauses of a product's details that can go into its copy as they stand."""

import re
from collections.abc import Iterator

from kgcopy.phrasing import forms
from knowledge.text.denial import find_denials
from knowledge.text.normalizing import normalize
from tagging.clauses import clause_fault

MOST_CLAUSES = 7  # to a sentence, where someone wrote it; text read off a page's pictures has no full stops
MOST_SENTENCES = 12
LONGEST_CLAUSE = 22

_SENTENCE_END = re.compile(r"[。；;！!\n|]+|(?<=[一-鿿])\.(?!\d)")
_PAUSE = re.compile(r"，|,(?!\d{3})|(?<=[一-鿿])[ \t\u3000]+(?=[一-鿿])")
_NUMBERING = re.compile(r"^\W*(?:\d[.、)）](?!\d))?\s*|【[^】]*】")
_WORDS = re.compile(r"[\w.·%+°℃㎡/×~、 -]{3,}")


def is_page_text(details: str) -> bool:
    clauses, sentences = len(_PAUSE.findall(details)), max(len(re.findall("[。\n]", details)), 1)
    return clauses >= MOST_CLAUSES * (1 if forms.pattern("page_headings").search(details) else sentences)


def stated_clauses(details: str) -> Iterator[str]:
    """Yield each selling point in the seller's words. A clause that explains the one before stays with it."""
    for sentence in _SENTENCE_END.split(details)[:MOST_SENTENCES]:
        points: list[str] = []
        for clause in filter(None, (_NUMBERING.sub("", each).strip() for each in _PAUSE.split(sentence))):
            if not _is_fit(clause):
                break  # what follows may be about the same gift or rival
            if points and forms.pattern("leans_back").match(clause):
                points[-1] += f"，{clause}"
            else:
                points.append(clause)
        yield from (point for point in points if not forms.pattern("leads_on").search(point.split("，")[-1]))


def _is_fit(clause: str) -> bool:
    text = normalize(clause)
    if len(text) > LONGEST_CLAUSE or not _WORDS.fullmatch(clause) or not re.search("[一-鿿]{2}", text):
        return False
    denials = (
        denial for denial in find_denials(text) if not forms.pattern("welcome_denials").match(text, denial.cue_start)
    )
    return not (forms.pattern("unfit").search(text) or any(denials) or clause_fault(text))
