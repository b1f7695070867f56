"""The network, one word at a time, for several beams a title."""

import torch
from torch import Tensor
from torch.nn import functional

from kgcopy.writer.batches import Batch
from kgcopy.writer.copy_head import Lexicon
from kgcopy.writer.network import Context, Network, Progress
from kgcopy.writer.vocabulary import START


class Stepper:
    """Holds what each beam has written. Words are output ids: the writable words, then the title's positions."""

    def __init__(
        self, network: Network, lexicon: Lexicon, characters: Tensor, batch: Batch, beams: int, steps: int
    ) -> None:
        self.network, self.lexicon, self.characters, self.batch = network, lexicon, characters, batch
        self.context = network.encode(batch)
        self.cache = network.decoder.new_cache(self.context.prepared, beams, steps)
        self.rows = torch.arange(len(batch.title), device=batch.title.device)  # the briefs still being written
        self.words = batch.title.new_empty(len(self.rows), beams, 0)
        previous = batch.title.new_full((len(self.rows), beams), START)
        written, styled = (previous[..., None] == ids[:, None] for ids in (batch.title, batch.style))
        self.progress = Progress(previous, written, styled, torch.zeros_like(previous))

    def predict(self) -> Tensor:
        """Return (titles, beams, output ids): the probability of each next word."""
        states, (attention, gate) = self.network.decode(
            self.context, self.progress, self.cache[: self.words.shape[2] + 1]
        )
        written = self.network.head.logits(states, self.lexicon).softmax(-1).mul_(1 - gate)
        pointers = self.context.pointers[:, None].expand_as(attention)
        return functional.pad(written, (0, pointers.shape[2])).scatter_add_(2, pointers, attention * gate)

    def advance(self, titles: Tensor, parents: Tensor, words: Tensor) -> None:
        """Keep only `titles`, and let each of their beams be one of the `parents` followed by one of the `words`."""
        if len(titles) < len(self.rows):
            self.rows, self.context = self.rows[titles], Context(*(part[titles] for part in self.context))
        beams = (titles[:, None] * parents.shape[1] + parents).flatten()

        def inherit(state: Tensor) -> Tensor:
            return state.flatten(0, 1).index_select(0, beams).unflatten(0, parents.shape)

        self.words = torch.cat([inherit(self.words), words[..., None]], 2)
        filled = self.cache[: self.words.shape[2]].flatten(1, 2).index_select(1, beams)
        self.cache = self.cache[:, : len(titles)]
        self.cache[: len(filled)] = filled.unflatten(1, parents.shape)
        previous = self._look_up(words, self.lexicon.columns, self.batch.title)
        self.progress = Progress(
            previous,
            inherit(self.progress.written) | (words[..., None] == self.context.pointers[:, None]),
            inherit(self.progress.styled) | (previous[..., None] == self.context.style[:, None]),
            inherit(self.progress.characters) + self.count_characters(words),
        )

    def count_characters(self, words: Tensor) -> Tensor:
        """Return the length of each of the (titles, ...) `words`."""
        return self._look_up(words, self.characters, self.batch.title_characters)

    def _look_up(self, words: Tensor, of_writable: Tensor, of_title: Tensor) -> Tensor:
        positions = words - len(of_writable)
        copied = of_title[self.rows].gather(1, positions.clamp(min=0).flatten(1)).view_as(words)
        return torch.where(positions < 0, of_writable[words * (positions < 0)], copied)
