"""Free decoding: the network writes what it likes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from kgcopy.writer.brief import Brief, Copy
from kgcopy.writer.decoding.config import Decoding
from kgcopy.writer.writer import Writer

if TYPE_CHECKING:
    from kgcopy.writer.decoding.constraints import Constraint
    from kgcopy.writer.decoding.stepper import Stepper

SAID_BEFORE = math.exp(-1.5)  # the factor on a word that an earlier alternative has
STYLE_BONUS = math.exp(3)  # the factor on a style word until it is written


def write_freely(
    writer: Writer, briefs: Sequence[Brief], n: int, factors: Tensor | None = None, decoding: Decoding | None = None
) -> list[list[Copy]]:
    """Return `n` copies for each brief. `factors` (briefs, writable words) scale the words' probabilities."""
    turns: list[list[Copy]] = []
    for turn in range(n):
        if turn:
            factors = torch.ones(len(briefs), writer.vocabulary.writable) if factors is None else factors
            for row, copy in enumerate(turns[-1]):
                factors[row, _writable(writer, [word for word in copy.words if len(word) > 1])] *= SAID_BEFORE
        rules: list[Constraint] = [] if factors is None else [partial(_scale, factors=factors.to(writer.device))]
        varied = [replace(brief, variation=turn) for brief in briefs]
        rules += [_favour_style] if briefs[0].style else []
        turns.append(writer.write_batch(varied, decoding or Decoding(), rules))
    return [list(copies) for copies in zip(*turns, strict=True)]


def _writable(writer: Writer, words: Sequence[str]) -> list[int]:
    return [row for row in writer.vocabulary.encode(words) if row < writer.vocabulary.writable]


def _scale(stepper: Stepper, probabilities: Tensor, factors: Tensor) -> None:
    probabilities[..., : factors.shape[1]] *= factors[stepper.rows, None]


def _favour_style(stepper: Stepper, probabilities: Tensor) -> None:
    style = stepper.context.style[:, None].expand_as(stepper.progress.styled)
    is_due = ~stepper.progress.styled & (style < len(stepper.characters))
    probabilities.scatter_reduce_(2, style * is_due, torch.where(is_due, STYLE_BONUS, 1.0), "prod")
