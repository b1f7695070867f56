"""Transformer layers whose heads share keys and values, so that the decoder's cache is small."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from kgcopy.writer.config import Shape

KeysValues = tuple[Tensor, Tensor]  # each (batch, keys, groups * depth)
Cache = Callable[[KeysValues], KeysValues]  # takes in a step's keys and values, and returns all so far


def attention_mask(allowed: Tensor) -> Tensor:
    """Return what to add to scores so that a softmax gives nothing to the places that are not `allowed`."""
    return torch.where(allowed, 0.0, -torch.inf)


class Dropout(nn.Module):
    """Dropout that cuts each random number into eight: on a CPU, drawing them is most of what torch's own costs."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.least = round(rate * 256)

    def forward(self, states: Tensor) -> Tensor:
        if not (self.training and self.least):
            return states
        draws = states.new_empty(states.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
        kept = draws.view(torch.uint8)[: states.numel()].view(states.shape).to(states.dtype)
        return states * kept.sub_(self.least - 1).clamp_(0, 1).mul_(256 / (256 - self.least))


class Attention(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.width, self.groups, self.depth = shape.width, shape.key_heads, shape.width // shape.heads
        self.query = nn.Linear(shape.width, shape.width, bias=False)
        self.key_value = nn.Linear(shape.width, 2 * self.groups * self.depth, bias=False)
        self.out = nn.Linear(shape.width, shape.width, bias=False)
        self.drop = Dropout(shape.dropout)

    def remember(self, states: Tensor) -> KeysValues:
        both, half = self.key_value(states), self.groups * self.depth  # `chunk` is exported as slow sequences
        return both[..., :half] * self.depth**-0.5, both[..., half:]

    def forward(self, states: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
        """states (batch, queries, width); mask (batch or 1, queries * heads in a group or 1, keys)."""
        scores = self._split(self.query(states)) @ self._split(keys, shared=True).transpose(-1, -2)
        mixed = (scores + mask.to(scores.dtype)).softmax(-1) @ self._split(values, shared=True)
        if self.groups > 1:
            mixed = mixed.reshape(self.groups, states.shape[0], -1, self.width // self.groups).permute(1, 2, 0, 3)
        return self.drop(self.out(mixed.reshape(mixed.shape[0], -1, self.width)))

    def _split(self, states: Tensor, shared: bool = False) -> Tensor:
        """Return (groups, batch, rows * heads in a group, depth), without the first axis if there is one group."""
        if self.groups == 1:
            return states if shared else states.reshape(states.shape[0], -1, self.depth)
        grouped = states.reshape(states.shape[0], states.shape[1], self.groups, -1).permute(2, 0, 1, 3)
        return grouped.reshape(self.groups, states.shape[0], -1, self.depth)


class FeedForward(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(shape.width)
        self.up = nn.Linear(shape.width, shape.hidden, bias=False)
        self.down = nn.Linear(shape.hidden, shape.width, bias=False)
        self.drop = Dropout(shape.dropout)

    def forward(self, states: Tensor) -> Tensor:
        return states + self.drop(self.down(functional.relu(self.up(self.norm(states)))))


class EncoderLayer(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(shape.width)
        self.attention = Attention(shape)
        self.feed_forward = FeedForward(shape)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        normed = self.norm(states)
        return self.feed_forward(states + self.attention(normed, *self.attention.remember(normed), mask))


class Encoder(nn.Module):
    def __init__(self, shape: Shape, layers: int, longest: int) -> None:
        super().__init__()
        self.positions = nn.Parameter(torch.randn(longest, shape.width) * 0.1)
        self.layers = nn.ModuleList(EncoderLayer(shape) for _ in range(layers))
        self.norm = nn.LayerNorm(shape.width)

    def forward(self, words: Tensor, present: Tensor) -> Tensor:
        states, mask = words + self.positions[: words.shape[1]].to(words.dtype), attention_mask(present[:, None])
        for layer in self.layers:
            states = layer(states, mask)
        return self.norm(states)


class DecoderLayer(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.own_norm, self.cross_norm = nn.LayerNorm(shape.width), nn.LayerNorm(shape.width)
        self.own, self.cross = Attention(shape), Attention(shape)
        self.feed_forward = FeedForward(shape)

    def forward(
        self, states: Tensor, mask: Tensor, title: KeysValues, title_mask: Tensor, cache: Cache | None
    ) -> Tensor:
        """Without a cache, `states` runs over the steps of one copy; with one, over the beams of one step."""
        normed = self.own_norm(states)
        own = self.own.remember(normed)
        states = states + self.own(normed, *(cache(own) if cache else own), mask)
        return self.feed_forward(states + self.cross(self.cross_norm(states), *title, title_mask))
