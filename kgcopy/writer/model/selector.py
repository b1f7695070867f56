"""What the `summary` preset adds to `pointer`: a guess at the words that a summary keeps, and a bent for whole phrases.

A few thousand pairs are too few for an LSTM to find either by itself, among hundreds of words.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from kgcopy.writer.model.batches import Batch
from kgcopy.writer.model.vocabulary import PAD

CUES = 6
TRAILS = (2.0, 2.0, 1.0, 1.0, 0.0, 0.0, 0.0)  # what each of `trails` adds to a word's score, before training
USUAL_ODDS = -2.0  # as a logarithm, that a summary has a word of its text


class Selection(NamedTuple):
    """Each is (batch, title)."""

    words: Tensor  # ids
    odds: Tensor  # as a logarithm, that the summary has the word
    cohesion: Tensor  # what the word gains when the one before it has just been written


class Selector(nn.Module):
    """A content selector (Gehrmann et al. 2018) that shares the encoder, and biases copying where theirs masks it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.cues = nn.Parameter(torch.randn(CUES, width) * 0.1)
        self.judge, self.follow = nn.Linear(width, 2), nn.Linear(width, len(TRAILS))
        self.trust = nn.Parameter(torch.ones(()))
        for layer, bias in ((self.judge, (USUAL_ODDS, 0.0)), (self.follow, TRAILS)):
            layer.weight.data *= 0.1
            layer.bias.data = torch.tensor(bias)

    def embed(self, batch: Batch) -> Tensor:
        return cues(batch) @ self.cues

    def select(self, batch: Batch, memory: Tensor) -> Selection:
        return Selection(batch.title, *self.judge(memory).float().unbind(-1))

    def bias(self, selection: Selection, states: Tensor, previous: Tensor, written: Tensor) -> Tensor:
        """Return (batch, steps, title), to be added to the copy head's scores."""
        found, weights = trails(selection.words, previous, written), self.follow(states).float()
        salience = self.trust * (functional.logsigmoid(selection.odds) - USUAL_ODDS)
        return (found * weights[:, :, None]).sum(-1) + found[..., 0] * selection.cohesion[:, None] + salience[:, None]


def selection_loss(selection: Selection, is_kept: Tensor) -> Tensor:
    in_text = (selection.words != PAD).float()
    return functional.binary_cross_entropy_with_logits(selection.odds, is_kept.float(), in_text, reduction="sum")


def cues(batch: Batch) -> Tensor:
    """Return (batch, title, CUES): what can be told of a word without knowing it. Each is scaled to about 1."""
    in_text, places = batch.title != PAD, torch.arange(batch.title.shape[1], device=batch.title.device)
    twins = (batch.pointers[:, :, None] == batch.pointers[:, None]) & in_text[:, None]
    in_heading = places < batch.heading
    found = (
        twins.sum(-1).clamp(min=1).log(),
        in_heading.float(),
        (twins & in_heading[:, None]).any(-1).float(),
        ((places - batch.heading).clamp(min=0) / 8).log1p() / 2,
        batch.title_characters.clamp(max=4) / 2 - 1,
        (in_text.sum(1, keepdim=True) / 100).log().expand_as(in_text),
    )
    return torch.stack(found, -1)


def trails(words: Tensor, previous: Tensor, written: Tensor) -> Tensor:
    """Return (batch, steps, title, TRAILS): how each word of the text stands to those that have been written.

    The first three say that it would carry on a run of one, two or three words. All unknown words have one id, so
    `written` narrows down which of them was the last.
    """
    last = (words[:, None] == previous[..., None]) & written
    one = _after(last, 1)
    two = one & _after(written, 2)
    runs = one, two, two & _after(written, 3)
    return torch.stack([*runs, _after(last, 2), _after(written, 1), _after(written, 2), one & written], -1).float()


def _after(marks: Tensor, places: int) -> Tensor:
    return functional.pad(marks, (places, 0))[..., :-places]
