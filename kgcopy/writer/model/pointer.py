"""The pointer-generator's encoder and decoder (See et al., ACL 2017). Neither limits the length of its input."""

import torch
from torch import Tensor, nn

from kgcopy.writer.config import Shape
from kgcopy.writer.model.batches import Batch
from kgcopy.writer.model.layers import FeedForward, attention_mask
from kgcopy.writer.model.vocabulary import PAD


class PointerEncoder(nn.Module):
    """A BiLSTM. Its directions are two modules, since packed sequences miss the CPU's fused kernel."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.forwards = nn.LSTM(shape.width, shape.width // 2, batch_first=True)
        self.backwards = nn.LSTM(shape.width, shape.width // 2, batch_first=True)
        self.out = nn.Linear(shape.width, shape.width, bias=False)
        self.norm = nn.LayerNorm(shape.width)

    def forward(self, title: Tensor, knowledge: Tensor, batch: Batch) -> Tensor:
        return self.read(title, batch.title != PAD)

    def read(self, title: Tensor, in_title: Tensor) -> Tensor:
        places = torch.arange(title.shape[1], device=title.device)
        mirror = torch.where(in_title, in_title.sum(1, keepdim=True) - 1 - places, places)[..., None]
        backwards = self.backwards(title.take_along_dim(mirror, 1))[0].take_along_dim(mirror, 1)
        return self.norm(title + self.out(torch.cat([self.forwards(title)[0], backwards], -1)))


class PointerDecoder(nn.Module):
    """An LSTM with additive attention that sees its coverage: how much attention each word has had so far.

    The attention's result is not fed back into the LSTM, so training runs the LSTM over all steps in one call.
    """

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.hidden, self.depth = shape.width * 3 // 2, shape.width // 4
        self.lstm = nn.LSTM(shape.width, self.hidden, batch_first=True)
        self.query = nn.Linear(self.hidden, self.depth, bias=False)
        self.key = nn.Linear(shape.width, self.depth, bias=False)
        self.coverage = nn.Parameter(torch.zeros(self.depth), requires_grad=shape.coverage)
        self.score = nn.Parameter(torch.randn(self.depth) * self.depth**-0.5)
        self.merge = nn.Linear(self.hidden + shape.width, shape.width, bias=False)
        self.feed_forward = FeedForward(shape)
        self.norm = nn.LayerNorm(shape.width)

    def prepare(self, memory: Tensor, batch: Batch) -> Tensor:
        """Return (batch, title, doubled keys and values)."""
        return torch.cat([2 * self.key(memory).float(), memory.float()], -1)

    def new_cache(self, prepared: Tensor, beams: int, steps: int) -> Tensor:
        """Return room for the LSTM's two states and the coverage: (steps, batch, beams, ...)."""
        batch, title, _ = prepared.shape
        return prepared.new_empty(steps, batch, beams, 2 * self.hidden + title)

    def forward(self, inputs: Tensor, prepared: Tensor, in_title: Tensor, cache: Tensor | None = None) -> Tensor:
        """inputs is (batch, steps, width), or (batch, beams, width) at the last step of `cache`."""
        keys, values, mask = (
            prepared[:, None, :, : self.depth],
            prepared[..., self.depth :],
            attention_mask(in_title[:, None]),
        )
        hidden, attention = self._follow(inputs, keys, mask) if cache is None else self._step(inputs, keys, mask, cache)
        return self.norm(self.feed_forward(inputs + self.merge(torch.cat([hidden, attention @ values], -1))))

    def _follow(self, inputs: Tensor, keys: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        hidden, coverage, steps = self.lstm(inputs)[0], torch.zeros_like(mask), []
        for query in self.query(hidden).float().split(1, 1):
            steps.append(self._attend(query, keys, mask, coverage))
            coverage = coverage + steps[-1]
        return hidden, torch.cat(steps, 1)

    def _step(self, inputs: Tensor, keys: Tensor, mask: Tensor, cache: Tensor) -> tuple[Tensor, Tensor]:
        before = cache[-2] if len(cache) > 1 else torch.zeros_like(cache[0])
        *state, coverage = before.split([self.hidden, self.hidden, mask.shape[-1]], -1)
        state = self.lstm(inputs.flatten(0, 1)[:, None], [part.flatten(0, 1)[None].contiguous() for part in state])[1]
        hidden, cell = (part[0].unflatten(0, inputs.shape[:2]) for part in state)
        attention = self._attend(self.query(hidden), keys, mask, coverage)
        cache[-1] = torch.cat([hidden, cell, coverage + attention], -1)
        return hidden, attention

    def _attend(self, queries: Tensor, keys: Tensor, mask: Tensor, coverage: Tensor) -> Tensor:
        """queries (batch, rows, depth); keys (batch, 1, title, depth); coverage and the result (batch, rows, title)."""
        # tanh(x) = 2 sigmoid(2x) - 1, and the softmax ignores the 1. On a CPU, sigmoid is several times faster.
        doubled = torch.add(keys, queries[:, :, None], alpha=2).addcmul_(coverage.log1p()[..., None], 2 * self.coverage)
        return ((doubled.sigmoid_() * (2 * self.score)).sum(-1) + mask).softmax(-1)
