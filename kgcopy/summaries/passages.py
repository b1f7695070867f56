"""The parts of a text that can stand in a summary without changing what it says."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, chain, dropwhile, pairwise, takewhile

import rjieba

from kgcopy.guard.repair import has_role
from kgcopy.summaries.wording import is_furniture, marks_a_page, pattern
from kgcopy.writer.spelling import is_chinese
from knowledge.products.reader import glossary_reader, read_product
from knowledge.text.denial import find_denials
from knowledge.text.normalizing import normalize
from tagging.clauses import clause_fault, split_clauses

PAGE_MARKS = 2  # headings and labels that show a text to be a product page
PAGE_CLAUSES = 12  # with fewer, a text is no list of fragments
CLAUSES_A_STOP = 8  # prose has fewer
FRAGMENT_CHARACTERS = range(4, 31)  # a shorter one is a label or a point on a scale, such as 微弹
VERDICT_REACH = 8  # sentences after a rumour
UNMARKED_REACH = 3  # after an opening that does not say it is one
SHORTEST_THING = 6  # characters; 裙摆设计 is a heading
CLAUSE_CHARACTERS = range(8, 19)  # of one that says what a part or a material does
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
    is_blank: bool = False  # a page that says nothing, so that its title stands in

    def leans(self, number: int) -> bool:
        """Tell whether a sentence makes sense only after the one before it."""
        return number > 0 and not self.is_page and bool(pattern("refers").match(self.sentences[number][0]))


def outline(text: str, title: str = "") -> Outline:
    """A page that says nothing is given its title. A text that is all furniture or dateline stands as it is."""
    lines, is_list = with_denials(map(_without_bullet, text.splitlines())), _is_list(text, title)
    if is_list or sum(map(marks_a_page, lines)) >= PAGE_MARKS:
        read = _fragments if is_list else _descriptions
        passages = list(chain(*map(read, _without_asides(lines)))) or list(chain(*map(read, lines)))
        if is_list:
            sound = [kept for pieces in passages if (kept := list(takewhile(_reads_well, pieces)))]
            passages = sound if sound or has_words(title) else passages
        if passages or has_words(title):
            return Outline(passages or [[title]], True, is_list, not passages)
    prose = pattern("credit").sub("\n", "\n".join(lines))
    sentences = list(filter(has_words, map(_without_dateline, _sentences(prose))))
    pieces = [[sentence] if is_rumour else _pieces(sentence) for sentence, is_rumour in _with_answers(sentences)]
    return Outline(list(dropwhile(_is_opener, pieces)) or pieces or [[text]])


def with_denials(lines: Iterable[str]) -> list[str]:
    """Return the lines that are not blank, joined where a denial spans them: 防水 and 否, or 不含 and its list."""
    groups: list[list[str]] = []
    for line in filter(str.strip, lines):
        head = groups[-1][0][-LONGEST_PASSAGE:] if groups and not marks_a_page(line) else ""
        spans = (it.whole for it in find_denials(f"{head} {line[:LONGEST_PASSAGE]}"))
        if any(start < len(head) < end - 1 for start, end in spans):
            groups[-1].append(line)
        else:
            groups.append([line])
    return [" ".join(group) for group in groups]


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


def _with_answers(sentences: list[str]) -> Iterator[tuple[str, bool]]:
    """Yield each sentence, and whether it is a rumour. A rumour comes with its answer, and without what is between."""
    is_verdict = [bool(pattern("verdict").search(sentence)) for sentence in sentences]
    is_refuted = any(
        pattern("verdict").search(it) and re.search("[这该此]|上述", it) for it in sentences[1 : UNMARKED_REACH + 1]
    )
    number = 0
    while number < len(sentences):
        sentence, near = sentences[number], is_verdict[number : number + VERDICT_REACH + 1]
        is_rumour = bool(pattern("hearsay").search(sentence)) or (is_refuted and not number)
        step = (near.index(True) if any(near) else 1) if is_rumour else 0
        yield sentence + "".join(sentences[number + step : number + step + 1] if step else ()), is_rumour
        number += step + 1


def _pieces(sentence: str) -> list[str]:
    """Return its clauses, joined where one would mislead without the other."""
    inside = _inside(chain(_bracketed(sentence), (it.whole for it in find_denials(sentence))))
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


def _is_list(text: str, title: str) -> bool:
    if pattern("verdict").search(text):  # a rumour's clauses must not be taken apart
        return False
    clauses, stops = len(split_clauses(text)), text.count("。") if is_chinese(text) else len(_STOP.findall(text))
    if clauses < CLAUSES_A_STOP * stops or clauses >= PAGE_CLAUSES:
        return clauses >= CLAUSES_A_STOP * stops
    is_furnished = pattern("furniture").search(text) or len(pattern("attribute").findall(text)) > 2
    return not stops and bool(
        (is_furnished and (title or clauses >= PAGE_CLAUSES // 2))
        or (clauses >= PAGE_CLAUSES // 2 and read_product(title).is_sure)
    )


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


def _reads_well(fragment: str) -> bool:
    """Tell whether a fragment is whole, and names or praises a feature."""
    if not is_chinese(fragment):
        return True
    names, text = glossary_reader().names, normalize(bare(fragment))
    tagged = [
        each
        for word in names.segmenter.cut(text)
        for each in ([(word, "n")] if len(word) > 1 and word in names.senses else rjieba.tag(word, False))
    ]
    kinds = [{sense.kind for sense in names.senses.get(word, ()) if len(word) > 1} for word, _ in tagged]
    if _is_damaged(tagged) or pattern("aside_words").search(text) or len(pattern("attribute").findall(text)) > 1:
        return False
    if {"product"} in kinds:  # it repeats the title, or shows what else the model wears
        return False
    if pattern("thing").fullmatch(text) or pattern("made_with").fullmatch(text):
        return len(text) >= SHORTEST_THING
    has_part = any(some & {"part", "material"} for some in kinds)
    if has_part and len(text) in CLAUSE_CHARACTERS and pattern("benefit").search(text):
        return True
    merits = [bool(some & {"benefit", "function"}) for some in kinds]
    is_praise = (tagged[-1][1][0] == "a" or text[-2:-1] == "不" or merits[-1]) and tagged[-2:][0][0] != "的"
    return is_praise and (has_part or sum(merits) > 1 or any("benefit" in some for some in kinds))


def _is_damaged(tagged: list[tuple[str, str]]) -> bool:
    """Text read off pictures is often cut short or misread, which leaves lone characters. The tags are jieba's."""
    lone = [(word, part) if len(word) == 1 else None for word, part in tagged]
    if tagged[-2:][0][0] == "不":  # 透气不闷
        lone[-1] = None
    is_stray = [bool(it and it[1][0] not in "ucpdx") for it in lone]
    is_cut = tagged[0][1][0] in "cufkp" or any(it and it[1][0] not in "ad" for it in lone[:1])
    is_cut = is_cut or any(it and it[1] != "a" for it in lone[-1:])
    return is_cut or any(map(all, pairwise(is_stray))) or any(it and _is_rare(it[0]) for it in lone)


def _is_rare(character: str) -> bool:
    """GB 2312 lists the 3,755 commonest characters first."""
    return is_chinese(character) and not b"\xb0" <= character.encode("gb2312", "ignore") < b"\xd8"


def _describes(piece: str) -> bool:
    passage = bare(piece)
    return has_words(passage) and not (is_furniture(passage) or clause_fault(passage))
