"""The words and attribute values that a writer knows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.writer.brief import ATTRIBUTES, Brief

PAD, UNKNOWN, START, END = range(4)
SPECIALS = ["<PAD>", "<UNKNOWN>", "<START>", "<END>"]  # real words are in lower case
SMALL_CORPUS = 2_000  # pairs; below this a word seen twice is worth learning
MOST_VALUES = 500
MOST_VECTORS = 60_000
MOST_STYLES = 48
FAITHFUL = ("faithful=no", "faithful=yes")


@dataclass(frozen=True)
class Vocabulary:
    """Words in three bands: writable ones, others with a learned embedding, and those known by their vector alone."""

    words: list[str]
    writable: int
    learned: int
    values: list[str]  # "aspect=a"; "aspect" alone stands for not given
    styles: list[str] = field(default_factory=list)  # the commonest title words whose type is style

    @cached_property
    def ids(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words) if row >= len(SPECIALS)}

    @cached_property
    def value_ids(self) -> dict[str, int]:
        return {value: row for row, value in enumerate(self.values)}

    def encode(self, words: Iterable[str]) -> list[int]:
        return [self.ids.get(word, UNKNOWN) for word in words]

    def encode_extended(self, words: Iterable[str], title: Sequence[str]) -> list[int]:
        """Return output ids: a title word that is not writable is numbered after those that are, by its position."""
        extra = {word: self.writable + position for position, word in reversed(list(enumerate(title)))}
        rows = ((word, self.ids.get(word, self.writable)) for word in words)
        return [row if row < self.writable else extra.get(word, UNKNOWN) for word, row in rows]

    def decode_extended(self, ids: Iterable[int], title: Sequence[str]) -> list[str]:
        return [self.words[row] if row < self.writable else title[row - self.writable] for row in ids]

    def encode_attributes(self, brief: Brief) -> list[int]:
        rows = [self.value_ids.get(f"{name}={getattr(brief, name)}", row) for row, name in enumerate(ATTRIBUTES)]
        return [*rows, self.value_ids[FAITHFUL[brief.faithful]]] if FAITHFUL[0] in self.value_ids else rows


def build_vocabulary(
    pairs: pa.Table, labelled: pa.Table, vector_words: Sequence[str], size: int, old: Vocabulary | None
) -> Vocabulary:
    """Count the words of `pairs` and the values of `labelled`. What `old` had stays in its band or moves up."""
    least = 2 if len(pairs) < SMALL_CORPUS else 3
    old = old or Vocabulary(SPECIALS, len(SPECIALS), len(SPECIALS), list(ATTRIBUTES))

    def frequent(column: str, most: int) -> list[str]:
        return most_common(pc.list_flatten(pairs[column]), least, most)

    words = dict.fromkeys([*old.words[: old.writable], *frequent("copy_words", size)])
    writable = len(words)
    read = [*frequent("title_words", size // 2), *frequent("knowledge_words", size // 8)]
    words |= dict.fromkeys([*old.words[: old.learned], *read])
    learned = len(words)
    words |= dict.fromkeys([*old.words, *vector_words[:MOST_VECTORS]])
    values = [f"{name}={value}" for name in ATTRIBUTES for value in most_common(labelled[name], least, MOST_VALUES)]
    values += FAITHFUL if "faithful_words" in pairs.column_names else ()
    styles = old.styles or [word for word in _styles(pairs, least) if word in words]
    return Vocabulary(list(words), writable, learned, list(dict.fromkeys([*old.values, *values])), styles)


def _styles(pairs: pa.Table, least: int) -> list[str]:
    if "title_types" not in pairs.column_names:
        return []
    is_style = pc.equal(pc.list_flatten(pairs["title_types"]), "style")
    return most_common(pc.list_flatten(pairs["title_words"]).filter(is_style), least, MOST_STYLES)


def most_common(column: pa.ChunkedArray, least: int, most: int) -> list[str]:
    counts = pa.Table.from_struct_array(pc.value_counts(column.drop_null())).filter(pc.field("counts") >= least)
    return counts.sort_by([("counts", "descending"), ("values", "ascending")])["values"][:most].to_pylist()
