"""Keeping a decoder's earlier steps in line with the beams, as these branch and die."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from kgcopy.writer.model.kv_cache import Past
from kgcopy.writer.model.layers import KeysValues
from warehouse.machine_code import compiled

GROWTH = 16  # slots that a full pool gains
FEWEST_SLOTS = 128  # over all titles: growing would cost a small batch more than attending to empty slots does


class Pools:
    """For a Transformer. A slot is free again once no beam descends from it, so a pool is little longer than a copy."""

    def __init__(self, prepared: list[KeysValues], beams: int, sharing: int) -> None:
        titles = len(prepared[0][0])
        slots = self._growth = max(GROWTH, beams, FEWEST_SLOTS // 2 // titles)

        def empty(like: Tensor) -> Tensor:
            return like.new_zeros(titles, slots, like.shape[2])

        pools = [(empty(keys), empty(values)) for keys, values in prepared]
        self._hold(torch.tensor([-1]), torch.full((titles, beams * sharing, slots), -torch.inf), pools, beams)
        self._spare = slots
        self.inherit(np.zeros((titles, beams), np.int64))

    def keep(self, titles: Tensor) -> None:
        step, places, mask, pools = self.state
        chosen = titles.to(pools[0][0].device)
        kept = [(keys.index_select(0, chosen), values.index_select(0, chosen)) for keys, values in pools]
        self._hold(step, mask.index_select(0, titles), kept, places.shape[1])

    def inherit(self, parents: NDArray[np.int64]) -> None:
        if self._spare < parents.shape[1]:
            step, _, mask, pools = self.state
            longer = [(self._grown(keys), self._grown(values)) for keys, values in pools]
            self._hold(step, functional.pad(mask, (0, self._growth), value=-torch.inf), longer, parents.shape[1])
        self._spare = _take_slots(parents, *self._arrays)

    def _grown(self, pool: Tensor) -> Tensor:
        return functional.pad(pool, (0, 0, 0, self._growth))

    def _hold(self, step: Tensor, mask: Tensor, pools: list[KeysValues], beams: int) -> None:
        self.state = Past(step, torch.empty(len(mask), beams, 2, dtype=torch.int64), mask, pools)
        self._arrays = [part.numpy() for part in self.state[:3]]


class Recurrence:
    """For an LSTM, which reads the state of the step before and writes its own: (2, batch, beams, ...)."""

    def __init__(self, room: Tensor) -> None:
        self.state = room.zero_()

    def keep(self, titles: Tensor) -> None:
        self.state = self.state[:, titles.to(self.state.device)]

    def inherit(self, parents: NDArray[np.int64]) -> None:
        beams = torch.from_numpy(parents + parents.shape[1] * np.arange(len(parents))[:, None]).to(self.state.device)
        self.state[0] = functional.embedding(beams, self.state[1].flatten(0, 1))


@compiled
def _take_slots(parents: NDArray, step: NDArray, places: NDArray, mask: NDArray) -> int:
    """Let each beam see what its parent saw, and a free slot. Return the fewest slots that any title has left."""
    (titles, beams), slots = parents.shape, mask.shape[2]
    sharing, fewest = mask.shape[1] // beams, slots
    seen, anyone = np.empty((beams, slots), np.float32), np.empty(slots, np.float32)
    for title in range(titles):
        anyone[:] = -np.inf
        for beam in range(beams):
            inherited = mask[title, parents[title, beam] * sharing]
            for slot in range(slots):
                seen[beam, slot] = inherited[slot]
                anyone[slot] = max(anyone[slot], inherited[slot])
        free = 0
        for slot in range(slots):
            if anyone[slot] < 0:
                if free < beams:
                    seen[free, slot], places[title, free, 0], places[title, free, 1] = 0, title, slot
                free += 1
        for row in range(beams * sharing):
            shown, own = mask[title, row], seen[row // sharing]
            for slot in range(slots):
                shown[slot] = own[slot]
        fewest = min(fewest, free - beams)
    step[0] += 1
    return fewest
