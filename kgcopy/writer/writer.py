"""A trained writer: it writes copy for briefs, and reads copy that others wrote.

The search is imported when it is first used, as reading has no need of it or of Numba.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kgcopy.writer.brief import Brief, Copy
from kgcopy.writer.decoding.config import Decoding
from kgcopy.writer.decoding.engine import Engine
from kgcopy.writer.decoding.explaining import explain
from kgcopy.writer.decoding.shortlist import shortlist
from kgcopy.writer.decoding.steering import Steering, asked_leanings, expected_shares, leaning_table
from kgcopy.writer.hardware import pick_device
from kgcopy.writer.model.batches import COPY_WORDS, Batch, collate
from kgcopy.writer.model.storage import Blueprint, load_writer
from kgcopy.writer.model.vocabulary import PAD
from kgcopy.writer.onnx.compiling import has_fast_engine, make_engine

if TYPE_CHECKING:
    from kgcopy.writer.decoding.constraints import Constraint
    from kgcopy.writer.decoding.stepper import Stepper

Item = TypeVar("Item")
Pair = tuple[Brief, Sequence[str]]

WINDOW = 1_024  # items held at once, and sorted by length into batches
WRITING_BATCH = {"cpu": 32, "cuda": 1_024}
READING_BATCH = {"cpu": 32, "cuda": 256}
LENGTH_BAND = 24  # characters; copies within one end at about the same step
PASSAGE_WORDS = COPY_WORDS - 1


class Writer:
    def __init__(self, blueprint: Blueprint, weights: dict[str, Tensor], device: torch.device) -> None:
        self.blueprint, self.vocabulary, self.device = blueprint, blueprint.vocabulary, device
        self.network = blueprint.build()
        self.network.load_state_dict(weights)
        self.network.to(device).eval().requires_grad_(False)
        self.lexicon = self.network.words.lexicon()
        writable = self.vocabulary.words[: self.vocabulary.writable]
        self.characters = torch.tensor([len(word) for word in writable], device=device)

    @cached_property
    def leanings(self) -> Tensor:
        return leaning_table(self.blueprint).to(self.device)

    @cached_property
    def engine(self) -> Engine:
        """Scores every word, with no rounding to 8 bits."""
        return make_engine(self.blueprint, self.network, self.characters, is_fast=False)

    @cached_property
    def fast_engine(self) -> Engine:
        if not has_fast_engine(self.blueprint):
            return self.engine
        return make_engine(self.blueprint, self.network, self.characters, is_fast=True)

    @classmethod
    def load(cls, folder: Path, device: str = "auto") -> Self:
        return cls(*load_writer(folder), pick_device(device))

    def write(
        self, briefs: Iterable[Brief], decoding: Decoding, constraints: Sequence[Constraint] = ()
    ) -> Iterator[Copy]:
        """Yield the best copy for each brief, in order. It has no words if the `constraints` leave none."""
        return _in_batches(
            (self._with_length(brief, decoding) for brief in briefs),
            _place_by_length,
            WRITING_BATCH[self.device.type],
            lambda batch: self._write(batch, decoding, constraints),
        )

    def read(self, briefs: Iterable[Brief], copies: Iterable[Sequence[str]], scored: bool = True) -> Iterator[Copy]:
        """Yield each of the `copies` with the attention that the writer pays to the title as it follows the words.

        Without `scored`, reading takes half the time and every score is NaN.
        """
        return _in_batches(
            zip(briefs, copies, strict=True),
            lambda pair: len(pair[1]),
            READING_BATCH[self.device.type],
            lambda batch: self._read(batch, scored),
        )

    def stepper(self, briefs: Sequence[Brief], beams: int, steps: int) -> Stepper:
        from kgcopy.writer.decoding.stepper import Stepper

        batch = self._collate([(brief, ()) for brief in briefs])
        return Stepper(self.engine, batch, beams, steps)

    def write_batch(self, briefs: list[Brief], decoding: Decoding, constraints: Sequence[Constraint]) -> list[Copy]:
        """`write`, such that a constraint can tell the briefs apart by the stepper's `rows`."""
        if not constraints:
            return list(self.write(briefs, decoding))
        return self._write([self._with_length(brief, decoding) for brief in briefs], decoding, constraints)

    def _with_length(self, brief: Brief, decoding: Decoding) -> Brief:
        if brief.length or not decoding.steered:
            return brief
        return replace(brief, length=self.blueprint.usual_length(brief))

    @torch.inference_mode()
    def _write(self, briefs: list[Brief], decoding: Decoding, constraints: Sequence[Constraint]) -> list[Copy]:
        from kgcopy.writer.decoding.beam import search
        from kgcopy.writer.decoding.constraints import Rules
        from kgcopy.writer.decoding.stepper import Stepper

        batch = self._collate([(brief, ()) for brief in briefs])
        engine = self.engine if decoding.exact or constraints else self.fast_engine
        called, keywords = engine.call_up(batch)
        leans = decoding.steered and any(brief.aspect or brief.kind for brief in briefs)
        leanings = asked_leanings(batch, self.leanings) if leans else None
        keeps_lengths = decoding.steered and bool(self.blueprint.lengths)
        steering = Steering(batch, expected_shares(batch, called, keywords), leanings, keeps_lengths)
        is_short = engine.shared < self.vocabulary.writable
        columns = shortlist(batch, self.characters, steering.promise()) if is_short else None
        stepper = Stepper(engine, batch, decoding.beam, min(decoding.max_words + 1, COPY_WORDS), columns)
        if selection := stepper.context.selection:
            steering = steering._replace(odds=selection.odds)
        history, scores = search(stepper, decoding, constraints, Rules(stepper, decoding, steering))

        targets, attention = stepper.retrace(history[:, 0])
        weights = explain(batch._replace(targets=targets), attention, called, keywords).cpu().numpy()
        written = (
            self.vocabulary.decode_extended((word for word in ids if word != PAD), brief.title)
            for brief, ids in zip(briefs, targets.tolist(), strict=True)
        )
        return list(map(_copy, briefs, written, weights, scores[:, 0].tolist()))

    def _read(self, pairs: Sequence[Pair], scored: bool) -> list[Copy]:
        """Copy longer than the network can follow is read in passages, each as if it were the start."""
        passages = [
            [(brief, words[start : start + PASSAGE_WORDS]) for start in range(0, len(words) or 1, PASSAGE_WORDS)]
            for brief, words in pairs
        ]
        flat = (passage for group in passages for passage in group)
        size = WRITING_BATCH[self.device.type]
        read = _in_batches(flat, lambda pair: len(pair[1]), size, lambda batch: self._read_passages(batch, scored))
        return [_join(list(islice(read, len(group)))) for group in passages]

    @torch.inference_mode()
    def _read_passages(self, pairs: Sequence[Pair], scored: bool) -> list[Copy]:
        batch = self._collate(pairs)
        states, pointing = self.network.follow(batch)
        weights = self.network.explain(batch, pointing, self.lexicon).cpu().numpy()
        totals = [np.nan] * len(pairs)
        if scored:
            totals = self.network.log_likelihoods(batch, states, pointing, self.lexicon).sum(1).tolist()
        return [
            _copy(brief, list(words), padded, total / (len(words) + 1))
            for (brief, words), padded, total in zip(pairs, weights, totals, strict=True)
        ]

    def _collate(self, pairs: Sequence[Pair]) -> Batch:
        # A matrix of one row is multiplied in another order, so a title of one word is padded even when alone.
        # Under autocast every batch is, since bfloat16 kernels are compiled for each shape.
        rounded = all(len(brief.title) == 1 for brief, _ in pairs) or torch.is_autocast_enabled(self.device.type)
        return collate([self.blueprint.encode(*pair) for pair in pairs], self.device, rounded)


def _place_by_length(brief: Brief) -> tuple[int, int]:
    """Titles lengthen through one band and shorten through the next, so a batch across the two has little padding."""
    band = (brief.length or 0) // LENGTH_BAND
    return band, -len(brief.title) if band % 2 else len(brief.title)


def _copy(brief: Brief, words: list[str], weights: NDArray[np.float32], score: float) -> Copy:
    attention = np.zeros((len(words), len(brief.title)), np.float32)  # title words past the limit get none
    attention[:, : weights.shape[1]] = weights[: len(words), : len(brief.title)]
    return Copy(words, attention, score)


def _join(passages: list[Copy]) -> Copy:
    score = np.average([copy.score for copy in passages], weights=[len(copy.words) + 1 for copy in passages])
    words = [word for copy in passages for word in copy.words]
    return Copy(words, np.concatenate([copy.attention for copy in passages]), float(score))


def _in_batches(
    items: Iterable[Item], length: Callable[[Item], Any], size: int, work: Callable[[list[Item]], list[Copy]]
) -> Iterator[Copy]:
    """Run `work` on batches of items alike in length, and yield the results in the items' order."""
    items = iter(items)
    while window := list(islice(items, WINDOW)):
        order = sorted(range(len(window)), key=lambda row: length(window[row]))
        batches = ([window[row] for row in order[start : start + size]] for start in range(0, len(order), size))
        results = [copy for batch in batches for copy in work(batch)]
        yield from (results[row] for row in np.argsort(order))
