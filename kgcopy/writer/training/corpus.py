"""Pairs as training examples."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch

from kgcopy.writer.brief import ATTRIBUTES, Brief
from kgcopy.writer.model.batches import Batch, Example, Ids
from kgcopy.writer.model.storage import Blueprint
from kgcopy.writer.model.vocabulary import END, PAD, UNKNOWN

HIDE_ATTRIBUTES = 0.3
HIDE_ATTRIBUTE = 0.2
HIDE_KNOWLEDGE = 0.1
HIDE_TITLE_WORD = 0.03
SHOW_LENGTH = 0.5
SHOW_STYLE = 0.25
SHOW_NAMED_STYLE = 0.6
FAITHFUL_SHARE = 0.25
EXCERPT_SHARE = 0.1  # of the number of pairs, in each epoch


@dataclass(frozen=True)
class Curriculum:
    """The pairs, then their faithful versions, then excerpts. Each epoch reads every pair in one of its versions."""

    examples: list[Example]
    faithful: Ids  # for each pair, the row of its faithful version, or its own
    excerpts: int

    @classmethod
    def of(cls, pairs: pa.Table, excerpts: pa.Table, blueprint: Blueprint) -> Self:
        examples, faithful = encode_pairs(pairs, blueprint), np.arange(len(pairs), dtype=np.int32)
        if "faithful_words" in pairs.column_names:
            rows = np.flatnonzero(pc.list_value_length(pairs["faithful_words"]).fill_null(0))
            faithful[rows] = len(pairs) + np.arange(len(rows))
            examples += encode_pairs(pairs.take(rows), blueprint, faithful=True)
        return cls(examples + encode_pairs(excerpts, blueprint), faithful, len(excerpts))

    def epoch(self, rng: np.random.Generator) -> np.ndarray:
        count = len(self.faithful)
        pairs = np.where(rng.random(count) < FAITHFUL_SHARE, self.faithful, np.arange(count))
        return np.append(pairs, len(self.examples) - 1 - rng.permutation(self.excerpts)[: int(count * EXCERPT_SHARE)])


def encode_pairs(pairs: pa.Table, blueprint: Blueprint, faithful: bool = False) -> list[Example]:
    names = {"title_words": "title", "knowledge_words": "knowledge", "title_types": "types", "heading": "heading"}
    names |= {"faithful_words" if faithful else "copy_words": "copy"} | {name: name for name in ATTRIBUTES}
    given = [name for name in names if name in pairs.column_names]
    examples = []
    for rows in pairs.select(given).rename_columns([names[name] for name in given]).to_batches(2_000):
        for row in rows.to_pylist():
            copy, row["knowledge"] = row.pop("copy"), row["knowledge"] or ()
            examples.append(blueprint.encode(Brief(**row, faithful=faithful), copy))
    return examples


def with_controls(example: Example, rng: np.random.Generator, styles: Ids) -> Example:
    """Give the example, at random, its copy's own length, and as its style the `styles` or other words that it uses."""
    if rng.random() < SHOW_LENGTH and example.targets[-1] == END:
        example = replace(example, length=example.characters.sum(keepdims=True))
    if len(styles) and len(named := np.intersect1d(example.copy, styles)) and rng.random() < SHOW_NAMED_STYLE:
        example = replace(example, style=np.unique(rng.choice(named, 2)))
    elif rng.random() < SHOW_STYLE:
        words = example.copy[(example.characters > 1) & (example.copy != UNKNOWN)]
        if len(words):
            example = replace(example, style=np.unique(rng.choice(words, rng.integers(1, 3))))
    return example


def with_gaps(batch: Batch) -> Batch:
    """Hide inputs at random, so that each is optional and a title word can be copied without being known."""

    def chance(probability: float, *shape: int) -> torch.Tensor:
        return torch.rand(len(batch.title), *shape, device=batch.title.device) < probability

    hidden = chance(HIDE_ATTRIBUTES, 1) | chance(HIDE_ATTRIBUTE, len(ATTRIBUTES))
    attributes, knowledge = batch.attributes.clone(), batch.knowledge.clone()
    given = attributes[:, : len(ATTRIBUTES)]
    given.copy_(torch.where(hidden, torch.arange(len(ATTRIBUTES), device=hidden.device), given))
    knowledge[:, 1:].masked_fill_(chance(HIDE_KNOWLEDGE, 1), PAD)
    return batch._replace(
        attributes=attributes,
        knowledge=knowledge,
        title=batch.title.masked_fill(chance(HIDE_TITLE_WORD, batch.title.shape[1]) & (batch.title != PAD), UNKNOWN),
    )
