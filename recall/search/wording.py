"""Cutting a tag into known names, and setting apart what it rules out."""

import re
from functools import cache
from itertools import accumulate

from knowledge.text.denial import find_denials
from knowledge.text.normalizing import any_of
from knowledge.text.segmenter import Segmenter
from recall.search.concepts import ATTRIBUTE, GOODS, NEED, Concepts
from warehouse.resources import shipped_toml

LONGEST_NAME = 12  # characters
ABSENT = ("无", "零", "0")
MOST_ALTERNATIVES = 6
# What a way to cut a tag costs for each piece, and for each cut inside one of the segmenter's words.
KNOWN, UNKNOWN, INSIDE = 1.0, 1.5, 0.4
LONGER = 1.0  # for each character of an unknown word past the third: the segmenter learns phrases such as 男生宿舍 too


class Wording:
    def __init__(self, segmenter: Segmenter, concepts: Concepts) -> None:
        self._segmenter, self._concepts, words = segmenter, concepts, shipped_toml(__package__, "words.toml")
        self.synonyms: dict[str, str] = words["synonyms"]
        self.kinds: dict[str, list[str]] = {name: [name] for name in concepts.kind_names}
        self.kinds |= {name: kinds.split() for names, kinds in words["kinds"].items() for name in names.split()}
        self._conjunctions = set(words["conjunctions"].split())
        self.widening, self._vague = set(words["widening"].split()), set(words["vague"].split())
        self._fillers = set(words["fillers"].split()) | self._conjunctions | self.widening

    def is_known(self, piece: str) -> bool:
        return piece in self._concepts.rows or piece in self.kinds or piece in self._fillers or piece in self.synonyms

    def telling(self, pieces: list[str]) -> list[str]:
        """Drop the fillers, and a vague word beside a need that says more: 周末露营 asks for what 露营 does."""
        pieces = [piece for piece in pieces if piece not in self._fillers]
        precise = [piece for piece in pieces if piece not in self._vague]
        if len(precise) < len(pieces) and any(it and it.role == NEED for it in map(self._concepts.find, precise)):
            return precise
        return pieces

    def cut(self, text: str) -> list[str]:
        """Cut a tag into as few known names as cover it. The segmenter's words fill the gaps."""
        if self.is_known(text):
            return [text]
        words = [word.replace(" ", "") for word in self._segmenter.cut(text)]
        words = [word for word in words if word in self._conjunctions or any(map(str.isalnum, word))]
        letters, edges = "".join(words), [0, *accumulate(map(len, words))]
        best: dict[int, tuple[float, list[str]]] = {0: (0.0, [])}
        for start in range(len(letters)):
            if start not in best:
                continue
            word_end = next(edge for edge in edges if edge > start)
            for end in {*range(start + 1, min(start + LONGEST_NAME, len(letters)) + 1), word_end}:
                piece = letters[start:end]
                is_known = self.is_known(piece) and (end in edges or not piece[-1].isascii())
                if is_known or end == word_end:
                    cost = (
                        best[start][0]
                        + (KNOWN if is_known else UNKNOWN + LONGER * max(len(piece) - 3, 0))
                        + INSIDE * (end not in edges)
                    )
                    cost += INSIDE * (len(piece) == 1 and not (start in edges and end in edges))
                    if end not in best or cost < best[end][0]:
                        best[end] = cost, [*best[start][1], piece]
        return best[len(letters)][1]

    def unpack(self, piece: str) -> list[str]:
        """Split a name of goods such as 加绒卫衣 into the word that must hold and the plain goods."""
        whole = self._concepts.find(piece) if len(piece) > 3 else None
        for at in range(2, len(piece) - 1) if whole and whole.role == GOODS and len(whole.listed) == 1 else ():
            first, second = self._concepts.find(piece[:at]), self._concepts.find(piece[at:])
            if first and second and first.role != GOODS and second.role == GOODS:
                return [piece[:at], piece[at:]]
        return [piece]

    def kind_ending(self, name: str) -> str | None:
        """Return the word for a kind of goods that a longer name ends with. Of single characters only verbs count."""
        endings = (name[at:] for at in range(2, len(name)) if at < len(name) - 1 or name[at] in "穿吃喝")
        return next((ending for ending in endings if ending in self.kinds), None)

    def alternatives(self, pieces: list[str]) -> list[list[str]]:
        """Turn 送女友的口红和香水 into one list of pieces for each of the two goods."""
        joints = [at for at in range(1, len(pieces) - 1) if pieces[at] in self._conjunctions]
        if not joints:
            return [pieces]
        before, after = pieces[: joints[0] - 1], pieces[joints[-1] + 2 :]
        starts, ends = [joints[0] - 1, *(at + 1 for at in joints)], [*joints, joints[-1] + 2]
        options = [pieces[start:end] for start, end in zip(starts, ends, strict=True)]
        return [[*before, *option, *after] for option in options if self.telling(option)][:MOST_ALTERNATIVES] or [
            pieces
        ]

    def take_exclusions(self, text: str) -> tuple[str, list[str]]:
        """Return the tag without what it rules out, and those things."""
        ruled_out: list[str] = []
        start = 0
        while cue := _cues().search(text, start):
            before, after, start = text[: cue.start()], text[cue.end() :], cue.end()
            if name := self._name_over(text, cue):  # 不累脚 is a need and 无线鼠标 goods, but 无糖 also rules out 糖
                is_absence = name[0] in ABSENT and self._concepts[self._concepts.rows[name]].role == ATTRIBUTE
                ruled_out += [name[1:]] * is_absence
                continue
            if cue.lastgroup == "excepting":
                things = self.telling(self.cut(re.split(r"[\s,;(]", before)[-1]))[-1:]
                before = before.removesuffix("".join(things))
            else:
                things, after = self._governed(text, cue)
            ruled_out += things
            is_stated = cue[0] in ABSENT  # titles say 无糖, where they keep silent on 不加绒
            is_all = cue.lastgroup == "negating" and not self.telling(
                self.cut(f"{before} {after}")
            )  # 不掉色 says it all
            if not (is_stated or is_all) and (things or cue.lastgroup == "excepting"):
                text, start = f"{before} {after}", len(before)
        return text, list(dict.fromkeys(ruled_out))

    def _governed(self, text: str, cue: re.Match[str]) -> tuple[list[str], str]:
        """Return the things that follow a cue, and the text after them. A lone 不 governs one, and 不要 a list."""
        rest, count = text[cue.end() :], 1
        if cue.lastgroup == "negating" and all(denial.cue_start != cue.start() for denial in find_denials(text)):
            return [], rest
        pieces = self.cut(rest)
        if pieces and (cue.lastgroup == "negating" or (len(pieces) == 1 and not cue.start())):
            pieces = self.unpack(pieces[0])
        while cue.lastgroup == "excluding" and len(pieces) > count + 1 and pieces[count] in self._conjunctions:
            count += 2
        taken = re.match(r"\W*".join(["", *map(re.escape, pieces[:count])]) + "类?(?:[以之]外)?", rest)
        return (self.telling(pieces[:count]), rest[taken.end() :]) if taken else ([], rest)

    def _name_over(self, text: str, cue: re.Match[str]) -> str | None:
        """Return the longest known name that holds a cue and goes on after it. Only goods may start before it."""
        firsts, lasts = range(max(cue.start() - 3, 0), cue.start() + 1), range(cue.end() + 1, cue.end() + 6)
        spans = [(text[first:last], first) for first in firsts for last in lasts if last <= len(text)]
        known = [(concept, span, first) for span, first in spans if (concept := self._concepts.find(span))]
        names = [span for concept, span, first in known if first == cue.start() or concept.role == GOODS]
        return None if cue.lastgroup == "excluding" else max(names, key=len, default=None)


@cache
def _cues() -> re.Pattern[str]:
    words = shipped_toml(__package__, "words.toml")
    return re.compile("|".join(f"(?P<{name}>{any_of(words[name])})" for name in ("excluding", "excepting", "negating")))
