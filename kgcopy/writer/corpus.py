"""Pairs as training examples."""

import zlib
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch

from kgcopy.writer.batches import Batch, Example, encode
from kgcopy.writer.brief import ATTRIBUTES, Brief
from kgcopy.writer.storage import Blueprint
from kgcopy.writer.vocabulary import END, PAD, UNKNOWN

VALIDATION_SHARE = 0.03
VALIDATION_PAIRS = 500
LEAST_VALIDATION_PAIRS = 10  # fewer say nothing about when to stop
HIDE_ATTRIBUTES = 0.3
HIDE_ATTRIBUTE = 0.2
HIDE_KNOWLEDGE = 0.1
HIDE_TITLE_WORD = 0.03
SHOW_LENGTH = 0.5
SHOW_STYLE = 0.25


def split_by_title(pairs: pa.Table) -> tuple[pa.Table, pa.Table]:
    """Return training and validation pairs. A title's hash decides, so more pairs move no title into validation."""
    hashes = np.array([zlib.crc32(title.encode()) for title in pc.binary_join(pairs["title_words"], "").to_pylist()])
    held = hashes < 2**32 * min(VALIDATION_SHARE, VALIDATION_PAIRS / len(pairs))
    if not LEAST_VALIDATION_PAIRS <= held.sum() <= len(pairs) / 2:
        held[:] = False
    return pairs.filter(~held), pairs.filter(held)


def encode_pairs(pairs: pa.Table, blueprint: Blueprint) -> list[Example]:
    return [encode(*pair, blueprint.vocabulary, blueprint.shape.knowledge_words) for pair in _briefs(pairs, blueprint)]


def with_controls(example: Example, rng: np.random.Generator) -> Example:
    """Give the example, at random, its copy's own length and one or two of its words as the style."""
    if rng.random() < SHOW_LENGTH and example.targets[-1] == END:
        example = replace(example, length=example.characters.sum(keepdims=True))
    if rng.random() < SHOW_STYLE:
        words = example.copy[(example.characters > 1) & (example.copy != UNKNOWN)]
        if len(words):
            example = replace(example, style=np.unique(rng.choice(words, rng.integers(1, 3))))
    return example


def with_gaps(batch: Batch) -> Batch:
    """Hide inputs at random, so that each is optional and a title word can be copied without being known."""

    def chance(probability: float, *shape: int) -> torch.Tensor:
        return torch.rand(len(batch.title), *shape, device=batch.title.device) < probability

    hidden = chance(HIDE_ATTRIBUTES, 1) | chance(HIDE_ATTRIBUTE, len(ATTRIBUTES))
    knowledge = batch.knowledge.clone()
    knowledge[:, 1:].masked_fill_(chance(HIDE_KNOWLEDGE, 1), PAD)
    return batch._replace(
        attributes=torch.where(hidden, torch.arange(len(ATTRIBUTES), device=hidden.device), batch.attributes),
        knowledge=knowledge,
        title=batch.title.masked_fill(chance(HIDE_TITLE_WORD, batch.title.shape[1]) & (batch.title != PAD), UNKNOWN),
    )


def _briefs(pairs: pa.Table, blueprint: Blueprint) -> Iterator[tuple[Brief, list[str]]]:
    for rows in pairs.select(["title_words", "copy_words", "knowledge_words", *ATTRIBUTES]).to_batches(2_000):
        for row in rows.to_pylist():
            title, copy, knowledge = row.pop("title_words"), row.pop("copy_words"), row.pop("knowledge_words")
            yield Brief(title, (blueprint.knowledge and knowledge) or (), **row), copy
