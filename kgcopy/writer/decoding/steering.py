"""What steers free copy: what counting found in the corpus, the head's associations, or chance."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from kgcopy.writer.brief import ATTRIBUTES
from kgcopy.writer.decoding.shortlist import Columns
from kgcopy.writer.model.batches import Batch
from kgcopy.writer.model.storage import Blueprint
from kgcopy.writer.model.vocabulary import END, PAD

if TYPE_CHECKING:
    from kgcopy.writer.decoding.stepper import Stepper

TEMPERATURE, NUCLEUS = 0.95, 0.7  # as ChatGLM-6B samples for its published score
CANDIDATES = 50
EXPECTATION = 2.5
SUMMARY_EXPECTATION, SELECTED = 4.0, 1.5  # a selector's chances are surer than associations, and count for more
WORDS_A_CHARACTER = 0.65
LEAST_LENGTH = 0.9  # of the length asked for
LEANING = 2.0
STRONGEST = 1.5  # no word is pushed harder, lest it be written where it makes no sense


class Steering(NamedTuple):
    """A word is rewarded by the chance that an expert would use it once more, its count being Poisson.

    This is minimum Bayes risk on single words. Without it, beam search is drawn to set phrases, whose later words cost
    nothing and which are seldom true of the product. The words of the aspect and the kind that were asked for are
    favoured too, each until it is written.
    """

    batch: Batch
    shares: Tensor  # (batch, writable words) of an expert's copy for the title
    leanings: Tensor | None  # (batch, writable words)
    keeps_lengths: bool  # all but leaning need a corpus large enough to have given usual lengths
    odds: Tensor | None = None  # (batch, title) a content selector's, as logarithms

    @property
    def strength(self) -> float:
        return (EXPECTATION if self.odds is None else SUMMARY_EXPECTATION) * self.keeps_lengths

    def promise(self) -> Tensor:
        """Return (batch, writable words): the higher, the likelier a word is to be written."""
        return self.shares if self.leanings is None else self.shares * self.leanings.exp()

    def on(self, columns: Columns) -> list[NDArray[np.float32]]:
        """Return each column's expected count and leaning, (batch, columns), and each title's fewest characters."""
        batch, positions = self.batch, self.batch.title.shape[1]

        def of_columns(table: Tensor) -> Tensor:
            return functional.pad(table.gather(1, columns.outputs[:, :-positions]), (0, positions))

        expected = of_columns(self.shares) * (batch.length * WORDS_A_CHARACTER)
        if self.odds is None:  # copy takes up each word of a title
            expected.scatter_add_(1, columns.pointers, (batch.title != PAD).float())
        else:  # a summary takes up few of a text's, and more reward for common words only gets it padded with them
            counts = SELECTED * functional.softplus(self.odds) * (batch.title != PAD)
            expected += torch.zeros_like(expected).scatter_reduce_(1, columns.pointers, counts, "amax")
            expected.clamp_(max=1)
        leanings = torch.zeros_like(expected) if self.leanings is None else of_columns(self.leanings)
        least = batch.length[:, 0] * (LEAST_LENGTH * self.keeps_lengths)
        return [part.numpy(force=True) for part in (expected, leanings, least)]


def asked_leanings(batch: Batch, table: Tensor) -> Tensor:
    return table[batch.attributes[:, [ATTRIBUTES.index("aspect"), ATTRIBUTES.index("kind")]]].sum(1)


def expected_shares(batch: Batch, called: Tensor, keywords: Tensor) -> Tensor:
    """Average what the title's words call up. `keywords` (batch, title) are their rows in `called`."""
    in_title = (batch.title != PAD).float()
    return functional.embedding_bag(keywords, called, mode="sum", per_sample_weights=in_title / in_title.sum(1, True))


def leaning_table(blueprint: Blueprint) -> Tensor:
    """Return (attribute values, writable words). Values other than aspects and kinds lean to nothing."""
    vocabulary = blueprint.vocabulary
    table = torch.zeros(len(vocabulary.values), vocabulary.writable)
    for value in blueprint.leanings.keys() & vocabulary.value_ids.keys():
        words = blueprint.leanings[value]
        rows, leanings = torch.tensor(vocabulary.encode(words), dtype=torch.long), torch.tensor(list(words.values()))
        writable = (rows > END) & (rows < vocabulary.writable)
        table[vocabulary.value_ids[value], rows[writable]] = leanings[writable].clamp(max=STRONGEST)
    return LEANING * table


def draw_word(stepper: Stepper, probabilities: Tensor, generator: torch.Generator) -> None:
    """Leave each beam one word, drawn from the likeliest. With a beam of 1, this is nucleus sampling."""
    tempered = probabilities.flatten(0, 1) ** (1 / TEMPERATURE)
    weights, words = tempered.topk(min(CANDIDATES, tempered.shape[1]))
    weights = weights * (weights.cumsum(1) - weights < NUCLEUS * tempered.sum(1, keepdim=True))
    drawn = words.gather(1, torch.multinomial(weights + 1e-30, 1, generator=generator)).view(
        *probabilities.shape[:2], 1
    )
    chances = probabilities.gather(2, drawn)
    probabilities.zero_().scatter_(2, drawn, chances)
