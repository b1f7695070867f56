"""The output layer of every preset: it writes a word or copies one, and says which title word led to it."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDEST_GATE = 0.9999  # one that rounds to 1 would forbid every word but the title's


class Lexicon(NamedTuple):
    """The words that a softmax runs over: all the writable ones, or a sample of them in training."""

    embeddings: Tensor  # (words, width)
    bias: Tensor  # (words,)
    columns: Tensor  # (writable,) where each writable word is among them


class Pointing(NamedTuple):
    attention: Tensor  # (batch, steps, title)
    gate: Tensor  # (batch, steps, 1) the probability of copying


class CopyHead(nn.Module):
    def __init__(self, width: int, copying: bool) -> None:
        super().__init__()
        self.query = nn.Linear(width, width, bias=False)
        self.gates = nn.Linear(width, 3)
        self.project = nn.Linear(width, width, bias=False)
        self.associate = nn.Linear(width, width, bias=False)
        self.scale, self.widest = width**-0.5, WIDEST_GATE * copying

    def point(self, states: Tensor, memory: Tensor, written: Tensor, bias: Tensor) -> Pointing:
        """`written` (batch, steps, title) marks the title words that the copy already has. `bias` bars the padding."""
        gate, fatigue, trust = self.gates(states).float().chunk(3, -1)
        scores = (self.query(states) @ memory.transpose(1, 2)).float() * self.scale
        scores = scores + fatigue * written + bias
        best_fit = scores.logsumexp(-1, keepdim=True)  # a title word that fits well is likelier to be copied
        return Pointing(scores.softmax(-1), torch.sigmoid(gate + trust.sigmoid() * best_fit - 3) * self.widest)

    def logits(self, states: Tensor, lexicon: Lexicon, own: Sequence[Tensor] = ()) -> Tensor:
        """`own` has more words for each title: embeddings (batch, width, words) and bias (batch, 1, words)."""
        queries = self.project(states) * self.scale
        logits = functional.linear(queries, lexicon.embeddings, lexicon.bias)
        return torch.cat([logits, queries @ own[0] + own[1]], -1) if own else logits

    def call_up(self, keywords: Tensor, lexicon: Lexicon) -> Tensor:
        """Return (keywords, words): the logits of the words that each embedded keyword calls up."""
        return functional.linear(self.associate(keywords) * self.scale, lexicon.embeddings, lexicon.bias)

    def associations(self, keywords: Tensor, title: Tensor, words: Tensor, bias: Tensor, lexicon: Lexicon) -> Tensor:
        """Return (batch, steps, title): how likely each title word, out of context, is to call up each copy word.

        keywords (distinct, width) are the title words' embeddings, and title (batch, title) their rows.
        words (batch, steps, width) and bias (batch, steps) belong to the copy.
        """
        queries = self.associate(keywords) * self.scale
        totals = functional.linear(queries, lexicon.embeddings, lexicon.bias).float().logsumexp(-1, keepdim=True)
        scores = (words @ functional.embedding(title, queries).mT).float() + bias[..., None]
        return (scores - functional.embedding(title, totals).mT).clamp(-30, 0).exp()


def coverage_loss(pointing: Pointing, in_copy: Tensor) -> Tensor:
    """Charge for copying from a title word that earlier steps have copied from (See et al. 2017).

    Only attention that copies counts: a title is shorter than its copy, so all its words are soon attended to.
    """
    copied = pointing.attention * pointing.gate * in_copy[..., None]
    return torch.minimum(copied, copied.cumsum(1) - copied).sum()
