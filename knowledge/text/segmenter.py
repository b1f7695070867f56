"""Cutting text into words."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from ahocorasick_rs import AhoCorasick

from knowledge.text.normalizing import normalize

if TYPE_CHECKING:
    import pyarrow as pa
    from rjieba import Jieba

LEAST_FREQUENCY = 1000  # jieba counted news; in a shop, the shop's words are common
TEXTS_AT_ONCE = 1000

_CHINESE = re.compile(r"[\u4e00-\u9fff]+")
_LETTER = "a-z0-9ß-öø-ɏά-ώа-џ"
# Runs that jieba would break up: 1.5, 4:3, usb3.0, café.
_FRAGILE_RUN = re.compile(
    rf"[{_LETTER}](?<![{_LETTER}].)[a-z0-9]*+(?:(?<=\d)[.:]\d[a-z0-9]*+|[ß-öø-ɏά-ώа-џ][{_LETTER}]*+)+"
)
_INSIDE_RUN = re.compile(r"(?<=[a-z])[a-z]|(?<=\d)(?:\d|\.\d)|(?<=\d\.)\d")

SEGMENTER_FILE = "words.json"  # its own words, as a build's lexicon and a writer of texts both keep them


class Segmenter:
    """jieba's segmentation, with words that its dictionary lacks. Each instance has a dictionary of its own."""

    def __init__(self, words: Iterable[str] = ()) -> None:
        self.words = frozenset(filter(None, map(normalize, words)))
        self._jieba = _jieba_class()()
        self._added = {word for word in self.words if not self._jieba.has_word(word)}
        mixed = []
        for word in sorted(self.words, key=lambda word: (len(word), word)):  # a word must outweigh its parts
            if _CHINESE.fullmatch(word):
                self._jieba.add_word(word, max(self._jieba.suggest_freq(word), LEAST_FREQUENCY), None)
            elif not (word.isascii() and word.isalnum()):  # a plain Latin run is never cut anyway
                mixed.append(word)
        # jieba would split "air max" at its space, and find 2件套 in 12件套.
        self._mixed_words = AhoCorasick(mixed)

    def is_everyday(self, word: str) -> bool:
        """Whether jieba's own dictionary has the word, as it has 小熊 and no invented brand."""
        return word not in self._added and self._jieba.has_word(word)

    def place_names(self, text: str) -> Iterator[tuple[int, int]]:
        """Yield the spans of a normalised text that jieba's dictionary takes for places or foreign names."""
        start = 0
        for word, part in self._jieba.tag(text, False):
            if part in ("ns", "nrt") and len(word) > 1:
                yield start, start + len(word)
            start += len(word)

    def cut(self, text: str) -> list[str]:
        """Return the normalised words of `text`, with its punctuation and without its spaces."""
        return [word for word in self._pieces(normalize(text)) if word != " "]

    def cut_all(self, texts: Iterable[str]) -> pa.ListArray:
        """Return what `cut` would for each text."""
        import numpy as np
        import pyarrow as pa
        import pyarrow.compute as pc

        lines, batches = map(normalize, texts), [pa.array([], pa.list_(pa.string()))]
        while batch := list(islice(lines, TEXTS_AT_ONCE)):
            pieces = pa.array(self._pieces("\n".join(batch) + "\n"), pa.string())
            is_end = pc.equal(pieces, "\n").to_numpy(zero_copy_only=False)
            is_word = ~is_end & pc.not_equal(pieces, " ").to_numpy(zero_copy_only=False)
            offsets = np.append(0, np.cumsum(is_word)[is_end]).astype(np.int32)
            batches.append(pa.ListArray.from_arrays(offsets, pieces.filter(is_word)))
        return pa.concat_arrays(batches)

    def word_lengths(self, normalized: str) -> Iterator[int]:
        """Yield the length of each word of a normalised text, where a space or a line's end is a word too."""
        return map(len, self._pieces(normalized))

    def _pieces(self, text: str) -> list[str]:
        pieces: list[str] = []
        done = 0
        for start, end in sorted(self._whole_spans(text), key=lambda span: (span[0], -span[1])):
            if start >= done:
                pieces += self._jieba.cut(text[done:start], False)
                pieces.append(text[start:end])
                done = end
        pieces += self._jieba.cut(text[done:], False)
        return pieces

    def _whole_spans(self, text: str) -> Iterator[tuple[int, int]]:
        for run in _FRAGILE_RUN.finditer(text):
            yield run.span()
        for _, start, end in self._mixed_words.find_matches_as_indexes(text, overlapping=True):
            if not (_INSIDE_RUN.match(text, start) or _INSIDE_RUN.match(text, end)):
                yield start, end


@cache
def _jieba_class() -> type[Jieba]:
    """Load rjieba's extension alone: importing the package spends 0.1 s on a shared dictionary that we never use."""
    package = find_spec("rjieba")
    spec = package and PathFinder.find_spec("rjieba.rjieba", package.submodule_search_locations)
    if spec is None or spec.loader is None:
        raise ModuleNotFoundError("No module named 'rjieba'")
    extension = module_from_spec(spec)
    spec.loader.exec_module(extension)
    return extension.Jieba


def save_segmenter_words(folder: Path, words: Iterable[str]) -> None:
    (folder / SEGMENTER_FILE).write_text(json.dumps(sorted(words), ensure_ascii=False), encoding="utf-8")


def open_segmenter(folder: Path) -> Segmenter:
    return Segmenter(json.loads((folder / SEGMENTER_FILE).read_bytes()))
