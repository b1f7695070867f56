"""What a Transformer decoder keeps of its earlier steps."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from kgcopy.writer.model.layers import KeysValues


class Past(NamedTuple):
    """A title's beams share one pool of slots, and each sees those of its ancestors. Nothing is ever reordered."""

    step: Tensor  # (1,)
    places: Tensor  # (batch, beams, 2) the title and the slot that each beam fills at this step
    mask: Tensor  # (batch, beams * heads in a group, slots)
    pools: list[KeysValues]  # for each layer, (batch, slots, groups * depth)

    def remember(self, layer: int, newest: KeysValues) -> KeysValues:
        keys, values = (
            _Fill.apply(pool, self.places, new) for pool, new in zip(self.pools[layer], newest, strict=True)
        )
        return keys, values


class _Fill(torch.autograd.Function):
    """`index_put_`, which is otherwise exported as a dozen operations."""

    @staticmethod
    def forward(context: Any, pool: Tensor, places: Tensor, values: Tensor) -> Tensor:
        context.mark_dirty(pool)
        return pool.index_put_(places.unbind(-1), values)

    @staticmethod
    def symbolic(graph: Any, pool: Any, places: Any, values: Any) -> Any:
        return graph.op("ScatterND", pool, places, values)
