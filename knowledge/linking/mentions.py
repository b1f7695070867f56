"""Finding where names occur in segmented titles."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from ahocorasick_rs import AhoCorasick
from numpy.typing import NDArray

from knowledge.text.finding import code_points, find_all

Positions = NDArray[np.int64]
Mask = NDArray[np.bool_]


class Titles:
    """Segmented titles laid end to end as one text without spaces, so that one search covers them all."""

    def __init__(self, words: pa.ListArray) -> None:
        if isinstance(words, pa.ChunkedArray):
            words = words.combine_chunks()
        flat = words.flatten()
        self.text: str = pc.binary_join(pa.ListArray.from_arrays([0, len(flat)], flat), "")[0].as_py()
        if " " in self.text:
            flat, self.text = pc.replace_substring(flat, " ", ""), self.text.replace(" ", "")
        self.row_of_word = pc.list_parent_indices(words).to_numpy()
        self.first_word = np.searchsorted(self.row_of_word, np.arange(len(words) + 1))
        lengths = pc.utf8_length(flat).to_numpy()
        self.word_edges = np.concatenate([[0], lengths.cumsum()])
        self.word_at = np.arange(len(flat)).repeat(lengths)

    def find(self, finder: AhoCorasick) -> tuple[Positions, Positions, Positions]:
        """Return the name, first character and end of each occurrence that lies within one title."""
        name, start, end = find_all(finder, self.text)
        within = self.row_at(start) == self.row_at(end - 1)
        return name[within], start[within], end[within]

    def row_at(self, characters: Positions) -> Positions:
        return self.row_of_word[self.word_at[characters]]

    def respects_words(self, start: Positions, end: Positions, is_new: Mask) -> Mask:
        """Which spans read as a name: 苹果 does in the word 苹果手机, but not in 苹果绿, nor 约会 in 简约/会议.

        A name that `is_new` to the segmenter may have lost a character to its neighbour, as 森沐原 has in 森/沐/原木.
        """
        first, last = self.word_at[start], self.word_at[end - 1]
        before, after = start - self.word_edges[first], self.word_edges[last + 1] - end
        is_long, at_an_edge = end - start > 2, (before == 0) | (after == 0)
        part_of_word = (first == last) & (is_long | (at_an_edge & (end - start == 2) & (before + after >= 2)))
        across_words = (first != last) & is_new & ((before == 0) | is_long)

        codes = code_points(self.text + "\0")
        is_letter, is_digit = (codes >= ord("a")) & (codes <= ord("z")), (codes >= ord("0")) & (codes <= ord("9"))

        def cuts_a_run(at: Positions) -> Mask:
            return (is_letter[at - 1] & is_letter[at]) | (is_digit[at - 1] & (is_digit[at] | ~is_long))

        is_model_code = ~is_long & is_letter[start]  # the lg of lg55
        cuts = ((before > 0) & cuts_a_run(start)) | ((after > 0) & cuts_a_run(end)) | is_model_code
        return (before + after == 0) | ((part_of_word | across_words) & ~cuts)
