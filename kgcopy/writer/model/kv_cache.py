"""What a Transformer decoder keeps of its earlier steps."""

from typing import NamedTuple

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
        keys, values = (_fill(pool, self.places, new) for pool, new in zip(self.pools[layer], newest, strict=True))
        self.pools[layer] = keys, values  # an exported graph has no tensors to change in place
        return keys, values


def _fill(pool: Tensor, places: Tensor, values: Tensor) -> Tensor:
    if torch.compiler.is_exporting():  # `index_put_` would be exported as a dozen operations
        return torch.onnx.ops.symbolic("ScatterND", (pool, places, values), dtype=pool.dtype, shape=pool.shape)
    return pool.index_put_(places.unbind(-1), values)
