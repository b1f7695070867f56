"""The parts of a text that can stand in a summary without changing what it says."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, chain, dropwhile, pairwise, takewhile

from kgcopy.guard.repair import has_role
from kgcopy.summaries.denials import denied_spans, with_answers, with_denials
from kgcopy.summaries.wording import is_furniture, marks_a_page, pattern
from kgcopy.writer.spelling import is_chinese
from tagging.clauses import clause_fault, split_clauses

PAGE_MARKS = 2  # headings and labels that show a text to be a product page
PAGE_CLAUSES = 12  # with fewer, a text is no list of fragments
CLAUSES_A_STOP = 8  # prose has fewer
THIN_PAGE = 20  # characters that describe the product
FRAGMENT_CHARACTERS = range(4, 41)  # a shorter one is a label or a point on a scale, such as 微弹
LONGEST_PASSAGE = 600  # characters

_STOP = re.compile(
    r"""[。！？!?]+[”’」』）)"]*\s*|(?:\.{3,}|…+)(?=\s|$)\s*|(?<=[一-鿿])\.(?![\w.])\s*|(?<=[一-鿿])\.(?=[一-鿿])"""
    r"""|(?<!\b[A-Z])(?<!\b[A-Z][a-z])\.[”’")]*(?:\s+(?=[“"‘(]?[A-Z\d])|\s*$)"""  # not U.S. or Dr.
)
_LINE_BREAK = re.compile(r"\n(?!\s*[a-z])\s*")  # not where a line was wrapped
_BRACKETED = re.compile(r"“[^“”\n]{0,200}”|《[^《》\n]{0,60}》|[（(][^（()）\n]{0,100}[）)]|\"[^\"\n]{0,200}\"")


@dataclass(frozen=True)
class Outline:
    sentences: list[list[str]]  # the pieces of each; it may be cut off after any of them
    is_page: bool = False  # a product page, whose best passages may be anywhere
    is_list: bool = False  # of fragments, which stand in for its sentences

    def leans(self, number: int) -> bool:
        """Tell whether a sentence makes sense only after the one before it."""
        return number > 0 and not self.is_page and bool(pattern("refers").match(self.sentences[number][0]))


def outline(text: str, title: str = "") -> Outline:
    """A page that says little gets help from its title. A text that is all furniture or dateline stands as it is."""
    lines, is_list = with_denials(map(_without_bullet, text.splitlines())), _is_list(text)
    if is_list or sum(map(marks_a_page, lines)) >= PAGE_MARKS:
        read = _fragments if is_list else _descriptions
        passages = list(chain(*map(read, _without_asides(lines)))) or list(chain(*map(read, lines)))
        if has_words(title) and len("".join(chain(*passages))) < THIN_PAGE:
            passages.insert(0, [title])
        if passages:
            return Outline(passages, True, is_list)
    prose = pattern("credit").sub("\n", "\n".join(lines))
    sentences = list(filter(has_words, map(_without_dateline, _sentences(prose))))
    pieces = [[sentence] if is_rumour else _pieces(sentence) for sentence, is_rumour in with_answers(sentences)]
    return Outline(list(dropwhile(_is_opener, pieces)) or pieces or [[text]])


def openings(pieces: list[str]) -> list[str]:
    """Return each way to cut a sentence short, and the whole of it last, up to the longest that could be wanted."""
    found = []
    for opening in accumulate(pieces):
        found.append(opening)
        if len(opening) > LONGEST_PASSAGE:
            break
    return found


def bare(passage: str) -> str:
    return " ".join(passage.split()).lstrip(" ·•*/，,、。；;：:").rstrip(" ，,、。；;：:")


def with_pauses(text: str) -> str:
    """Mark where lines end, and where spaces part Chinese clauses: the segmenter drops both."""
    return re.sub(r"(?<=\w)[ \t]*\n\s*|(?<=[一-鿿])\s+(?=[一-鿿])", "，", text) if is_chinese(text) else text


def has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def _sentences(text: str) -> list[str]:
    stops = {found.end() for found in _STOP.finditer(text)} - _inside(_bracketed(text))
    ends = {end for end in stops if not pattern("abbreviation").search(text[max(end - 10, 0) : end])}
    ends |= {found.end() for found in _LINE_BREAK.finditer(text)}
    return [text[start:end] for start, end in pairwise(sorted({0, *ends, len(text)}))]


def _pieces(sentence: str) -> list[str]:
    """Return its clauses, joined where one would mislead without the other."""
    inside = _inside(chain(_bracketed(sentence), denied_spans(sentence)))
    groups, place, last = list[list[str]](), 0, ""
    for clause in split_clauses(sentence):
        if groups and (place in inside or _hang_together(last, clause)):
            groups[-1].append(clause)
        else:
            groups.append([clause])
        place, last = place + len(clause), clause
    return ["".join(group) for group in groups]


def _hang_together(first: str, second: str) -> bool:
    leads_on = has_role([first], "leads on") or pattern("reports").search(first)
    return bool(leads_on or not has_words(first) or pattern("qualifies").search(second))


def _bracketed(text: str) -> Iterator[tuple[int, int]]:
    return (found.span() for found in _BRACKETED.finditer(text))


def _inside(spans: Iterable[tuple[int, int]]) -> set[int]:
    return {place for start, end in spans for place in range(start + 1, end)}


def _is_opener(pieces: list[str]) -> bool:
    sentence = "".join(pieces)
    return bool(pattern("opener").match(sentence) or (pattern("heading").match(sentence) and sentence.endswith("\n")))


def _without_dateline(sentence: str) -> str:
    sentence = sentence.lstrip()
    for _ in range(3):  # an agency, then its reporters
        if found := pattern("dateline").match(sentence):
            sentence = sentence[found.end() :]
    return sentence


def _is_list(text: str) -> bool:
    if pattern("verdict").search(text):  # a rumour's clauses must not be taken apart
        return False
    clauses, stops = len(split_clauses(text)), len(_STOP.findall(text))
    is_furnished = not stops and pattern("furniture").search(text)
    return clauses >= max(PAGE_CLAUSES // 2 if is_furnished else PAGE_CLAUSES, CLAUSES_A_STOP * stops)


def _without_bullet(passage: str) -> str:
    return pattern("bullet").sub("", passage)


def _without_asides(lines: list[str]) -> Iterator[str]:
    """Leave out the brand's story, terms of sale and the like, each up to the next heading."""
    is_aside = False
    for line in lines:
        is_heading = pattern("heading").match(line) or line.lstrip().startswith("【")
        is_aside = bool(pattern("aside").match(line)) or (is_aside and not is_heading)
        if not is_aside:
            yield line


def _fragments(line: str) -> list[list[str]]:
    """A fragment such as 更显腿长 goes with the one before it, or goes."""
    groups: list[list[str]] = []
    for piece in map(_without_bullet, _pieces(line)):
        if groups and has_role([piece], "leans back"):
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return [kept for group in groups if (kept := list(takewhile(_is_fragment, group)))]


def _descriptions(line: str) -> list[list[str]]:
    return [kept for sentence in _sentences(line) if (kept := list(takewhile(_describes, _pieces(sentence))))]


def _is_fragment(piece: str) -> bool:
    fragment = bare(piece)
    size = len(fragment.split()) * 2 if fragment.isascii() else len(fragment)
    is_torn = pattern("torn").search(_BRACKETED.sub("_", fragment)) or has_role([fragment], "breaks off")
    return size in FRAGMENT_CHARACTERS and not is_torn and _describes(piece)


def _describes(piece: str) -> bool:
    passage = bare(piece)
    return has_words(passage) and not (is_furniture(passage) or clause_fault(passage))
