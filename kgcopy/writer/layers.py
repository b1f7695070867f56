"""Transformer layers whose heads share keys and values, so that the decoder's cache is small."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from kgcopy.writer.config import Shape


def barrier(allowed: Tensor) -> Tensor:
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
        self.groups, self.heads, self.depth = (
            shape.key_heads,
            shape.heads // shape.key_heads,
            shape.width // shape.heads,
        )
        self.query = nn.Linear(shape.width, shape.width, bias=False)
        self.key_value = nn.Linear(shape.width, 2 * self.groups * self.depth, bias=False)
        self.out = nn.Linear(shape.width, shape.width, bias=False)
        self.drop = Dropout(shape.dropout)

    def forward(self, states: Tensor, keys_values: Tensor, mask: Tensor | None) -> Tensor:
        """states (batch, queries, width); keys_values (batch, keys, ·); mask (batch or 1, queries or 1, keys)."""
        batch, count, _ = states.shape
        queries = self.query(states).view(batch, count, self.groups, self.heads, self.depth).transpose(1, 2)
        keys, values = keys_values.unflatten(2, (2, self.groups, self.depth)).permute(2, 0, 3, 1, 4)
        scores = (queries.flatten(2, 3) @ (keys * self.depth**-0.5).mT).unflatten(2, (count, self.heads))
        if mask is not None:
            scores = scores + mask[:, None, :, None].to(scores.dtype)  # (batch, groups, queries, heads, keys)
        mixed = scores.softmax(-1).flatten(2, 3) @ values
        return self.drop(self.out(mixed.unflatten(2, (count, self.heads)).transpose(1, 2).flatten(2)))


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
        return self.feed_forward(states + self.attention(normed, self.attention.key_value(normed), mask))


class Encoder(nn.Module):
    def __init__(self, shape: Shape, layers: int, longest: int) -> None:
        super().__init__()
        self.positions = nn.Parameter(torch.randn(longest, shape.width) * 0.1)
        self.layers = nn.ModuleList(EncoderLayer(shape) for _ in range(layers))
        self.norm = nn.LayerNorm(shape.width)

    def forward(self, words: Tensor, present: Tensor) -> Tensor:
        states, mask = words + self.positions[: words.shape[1]].to(words.dtype), barrier(present[:, None])
        for layer in self.layers:
            states = layer(states, mask)
        return self.norm(states)


class DecoderLayer(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.own_norm, self.cross_norm = nn.LayerNorm(shape.width), nn.LayerNorm(shape.width)
        self.own, self.cross = Attention(shape), Attention(shape)
        self.feed_forward = FeedForward(shape)

    def forward(self, states: Tensor, memory: Tensor, title_mask: Tensor, cache: Tensor | None) -> Tensor:
        """Without a cache, `states` runs over the steps of one copy; with one, over the beams of one step.

        cache (batch, beams, steps so far, ·) has its last step filled in here. Beams share the title's `memory`.
        """
        normed = self.own_norm(states)
        keys_values = self.own.key_value(normed)
        if cache is None:
            causal = torch.ones(1, states.shape[1], states.shape[1], dtype=torch.bool, device=states.device).tril()
            states = states + self.own(normed, keys_values, barrier(causal))
        else:
            cache[:, :, -1] = keys_values
            states = states + self.own(normed.flatten(0, 1)[:, None], cache.flatten(0, 1), None).view_as(states)
        return self.feed_forward(states + self.cross(self.cross_norm(states), memory, title_mask))
