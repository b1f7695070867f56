"""Briefs and copies as padded tensors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kgcopy.writer.brief import Brief
from kgcopy.writer.config import TITLE_WORDS
from kgcopy.writer.model.vocabulary import END, PAD, START, Vocabulary
from kgcopy.writer.word_types import encode_types
from warehouse.errors import InputError

COPY_WORDS = 128
STYLE_WORDS = 4
WIDTHS = np.array([4, 16, 24, 32, 40, 48, 56, 64, 72, 80, 96, 112, 128, 160, 200, 256, 320, 400])
FIXED_WIDTH = ("attributes", "length", "variation", "heading", "is_headline")

Ids = NDArray[np.int32]


@dataclass(frozen=True, slots=True)
class Example:
    """One row of a `Batch`."""

    title: Ids
    pointers: Ids
    title_characters: Ids
    types: Ids
    knowledge: Ids
    attributes: Ids
    style: Ids
    length: Ids
    variation: Ids
    heading: Ids
    is_headline: Ids
    copy: Ids
    targets: Ids
    characters: Ids


class Batch(NamedTuple):
    title: Tensor  # (batch, title) word ids
    pointers: Tensor  # (batch, title) the output id that copying each title word gives
    title_characters: Tensor  # (batch, title)
    types: Tensor  # (batch, title)
    knowledge: Tensor  # (batch, knowledge) word ids, led by START so that no row is empty
    attributes: Tensor  # (batch, attributes)
    style: Tensor  # (batch, style) word ids
    length: Tensor  # (batch, 1) the characters asked for, or 0
    variation: Tensor  # (batch, 1)
    heading: Tensor  # (batch, 1)
    is_headline: Tensor  # (batch, 1) whether a short title is asked for
    copy: Tensor  # (batch, steps) word ids, closed by END
    targets: Tensor  # (batch, steps) output ids, closed by END
    characters: Tensor  # (batch, steps)


def encode(
    brief: Brief, copy: Sequence[str], vocabulary: Vocabulary, knowledge_words: int, title_words: int
) -> Example:
    if not brief.title:
        raise InputError("Cannot write about a title that has no words. Give the product's title.")
    title = brief.title[:title_words]
    columns = (
        vocabulary.encode(title),
        vocabulary.encode_extended(title, title),
        [len(word) for word in title],
        encode_types(brief.types, len(title)),
        [START, *vocabulary.encode(brief.knowledge[: knowledge_words - 1])],
        vocabulary.encode_attributes(brief),
        vocabulary.encode(brief.style[:STYLE_WORDS]) or [PAD],
        [brief.length or 0],
        [brief.variation],
        [min(brief.heading, len(title))],
        [brief.kind == "short_title"],
        [*vocabulary.encode(copy), END][:COPY_WORDS],  # a copy that is cut short teaches no ending
        [*vocabulary.encode_extended(copy, title), END][:COPY_WORDS],
        [*map(len, copy), 0][:COPY_WORDS],
    )
    return Example(*(np.array(column, np.int32) for column in columns))


def collate(examples: Sequence[Example], device: torch.device, rounded: bool = False) -> Batch:
    """With `rounded`, batches come in few shapes: bfloat16 kernels are compiled anew for each shape they meet."""

    def pad(name: str) -> Tensor:
        rows = [getattr(example, name) for example in examples]
        if name in FIXED_WIDTH or (len(set(map(len, rows))) == 1 and not rounded):
            return torch.from_numpy(np.array(rows, np.int64)).to(device)
        lengths = np.array([len(row) for row in rows])
        width = (_round_up(lengths) if rounded else lengths).max()
        padded = np.full((len(rows), width), PAD, np.int64)
        padded[np.arange(width) < lengths[:, None]] = np.concatenate(rows)
        return torch.from_numpy(padded).to(device)

    return Batch(*map(pad, Batch._fields))


def bucket(lengths: NDArray[np.integer], batch_words: int, rng: np.random.Generator) -> list[NDArray[np.intp]]:
    """Return the rows of each batch of one epoch: alike in length, and otherwise drawn from the whole corpus."""
    widths = _round_up(lengths)
    order = np.lexsort([rng.random(len(lengths)), -widths])
    batches, start = [], 0
    while start < len(order):
        count = max(batch_words // (widths[order[start]] + TITLE_WORDS // 4), 1)  # a short copy still has a title
        batches.append(order[start : start + count])
        start += count
    return [batches[row] for row in rng.permutation(len(batches))]


def _round_up(lengths: NDArray[np.integer]) -> NDArray[np.integer]:
    return WIDTHS[np.searchsorted(WIDTHS, lengths)]
