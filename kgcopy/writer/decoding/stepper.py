"""The network, one word at a time, for several beams a title.

The beams' small state is in the host's memory, where compiled loops update it in place and the network reads it.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kgcopy.writer.decoding.caches import Pools, Recurrence
from kgcopy.writer.decoding.engine import Engine
from kgcopy.writer.decoding.passes import Own, Prediction
from kgcopy.writer.decoding.shortlist import Columns, every_word
from kgcopy.writer.model.batches import Batch
from kgcopy.writer.model.kobe import KobeDecoder
from kgcopy.writer.model.network import Progress
from kgcopy.writer.model.vocabulary import PAD, START
from warehouse.machine_code import compiled

WORD, PARENT = range(2)


class Beams(NamedTuple):
    """The titles still being written. The last four are a `Progress`."""

    rows: NDArray[np.int64]  # (titles,) where each is in the batch
    history: NDArray[np.int64]  # (titles, beams, steps, 2) each step's WORD, and the PARENT beam that predicted it
    previous: NDArray[np.int64]
    written: NDArray[np.bool_]
    styled: NDArray[np.bool_]
    characters: NDArray[np.int64]


class Stepper:
    """Holds what each beam has written. Words are `columns`; without a shortlist these are the output ids."""

    def __init__(self, engine: Engine, batch: Batch, beams: int, steps: int, shortlist: Columns | None = None) -> None:
        self.batch, self.characters, self.device = batch, engine.characters, batch.title.device
        self.columns = columns = shortlist or every_word(batch, engine.characters)
        self.context, self._runner = engine.encode(batch), engine.step
        self._own: Own = engine.embed(columns.own) if shortlist else ()
        decoder, prepared = engine.network.decoder, self.context.prepared
        self._cache: Pools | Recurrence = (
            Pools(prepared, beams, decoder.sharing)
            if isinstance(decoder, KobeDecoder)
            else Recurrence(decoder.new_cache(prepared, beams, 2))
        )
        self.ids, self.lengths, self.pointers, self._style = (
            part.cpu().numpy() for part in (columns.ids, columns.characters, columns.pointers, batch.style)
        )
        titles, positions = batch.title.shape
        self.step, self.steps = 0, steps
        self.beams = Beams(
            np.arange(titles),
            np.full((titles, beams, steps, 2), PAD),
            np.full((titles, beams), START),
            np.zeros((titles, beams, positions), np.bool_),
            np.zeros((titles, beams, batch.style.shape[1]), np.bool_),
            np.zeros((titles, beams), np.int64),
        )
        self._attention = np.zeros((steps, titles, beams, positions), np.float32)  # of every beam that there has been
        self._bound: tuple[object, Callable[[], Prediction]] | None = None
        self._seen: tuple[Prediction | None, list[NDArray[np.float32]]] = None, []

    @property
    def rows(self) -> Tensor:
        """The briefs still being written."""
        return torch.from_numpy(self.beams.rows).to(self.device)

    @property
    def words(self) -> Tensor:
        """(titles, beams, steps so far)"""
        return torch.tensor(self.beams.history[:, :, : self.step, WORD], device=self.device)

    @property
    def progress(self) -> Progress:
        return Progress(*(torch.tensor(part, device=self.device) for part in self.beams[2:]))

    def predict(self) -> Tensor:
        """Return (titles, beams, columns): the probability of each next word."""
        return torch.from_numpy(self.probabilities()).to(self.device)

    def advance(self, titles: Tensor, parents: Tensor, words: Tensor) -> None:
        """Keep only `titles`, and let each of their beams be one of the `parents` followed by one of the `words`."""
        if len(titles) < len(self.beams.rows):
            self.keep(titles.cpu().numpy())
        self.extend(*(part.contiguous().cpu().numpy() for part in (parents, words)))

    def probabilities(self) -> NDArray[np.float32]:
        """`predict`, on the host."""
        if self._bound is None or self._bound[0] is not self._cache.state:
            progress = Progress(*map(torch.from_numpy, self.beams[2:]))
            self._bound = self._cache.state, self._runner.bind(self.context, progress, self._own, self._cache.state)
        if (prediction := self._bound[1]()) is not self._seen[0]:  # a graph fills the same tensors at every step
            self._seen = prediction, [part.numpy(force=True) for part in prediction[:3]]
        written, attention, gate = self._seen[1]
        return _mix(written, attention, gate, self.beams.rows, self.pointers, self._attention[self.step])

    def keep(self, titles: NDArray[np.int64]) -> None:
        chosen = torch.from_numpy(titles).to(self.device)
        self.beams = Beams._make(part[titles] for part in self.beams)
        self.context, self._own = self.context.take(chosen), tuple(part.index_select(0, chosen) for part in self._own)
        self._cache.keep(torch.from_numpy(titles))

    def extend(self, parents: NDArray[np.int64], words: NDArray[np.int64]) -> None:
        _extend(parents, words, self.step, self.ids, self.lengths, self.pointers, self._style, *self.beams)
        self._cache.inherit(parents)
        self.step += 1

    def retrace(self, history: NDArray[np.int64]) -> tuple[Tensor, Tensor]:
        """Return the output ids and the attention along one beam of each brief, given as (briefs, steps, 2)."""
        words, parents = history[:, : self.step, WORD], history[:, : self.step, PARENT]
        attention = self._attention[np.arange(self.step), np.arange(len(history))[:, None], parents]
        outputs = self.columns.outputs.gather(1, torch.tensor(words, device=self.device))
        return outputs, torch.from_numpy(attention).to(self.device)


@compiled
def _mix(
    written: NDArray, attention: NDArray, gate: NDArray, rows: NDArray, pointers: NDArray, log: NDArray
) -> NDArray[np.float32]:
    """Add the chances of writing a word and of copying it, and `log` the attention."""
    (titles, beams, words), positions = written.shape, attention.shape[2]
    mixed = np.empty((titles, beams, words + positions), np.float32)
    for title, row in enumerate(rows):
        for beam in range(beams):
            total, own, copying = mixed[title, beam], written[title, beam], gate[title, beam, 0]
            writing = np.float32(1) - copying
            for word in range(words):
                total[word] = own[word] * writing
            total[words:] = 0
            for position in range(positions):
                total[pointers[row, position]] += attention[title, beam, position] * copying
                log[row, beam, position] = attention[title, beam, position]
    return mixed


@compiled
def _extend(
    parents: NDArray,
    words: NDArray,
    step: int,
    ids: NDArray,
    lengths: NDArray,
    pointers: NDArray,
    style: NDArray,
    rows: NDArray,
    history: NDArray,
    previous: NDArray,
    written: NDArray,
    styled: NDArray,
    characters: NDArray,
) -> None:
    """Update the `Beams`, which are the last six."""
    titles, beams = parents.shape
    _inherit(history.reshape(titles, beams, -1), parents, 2 * step)
    _inherit(characters.reshape(titles, beams, 1), parents, 1)
    _inherit(written, parents, written.shape[2])
    _inherit(styled, parents, styled.shape[2])
    for title, row in enumerate(rows):
        for beam, word in enumerate(words[title]):
            history[title, beam, step, WORD], history[title, beam, step, PARENT] = word, parents[title, beam]
            previous[title, beam] = ids[row, word]
            characters[title, beam] += lengths[row, word]
            for position in range(written.shape[2]):
                written[title, beam, position] |= pointers[row, position] == word
            for position in range(styled.shape[2]):
                styled[title, beam, position] |= style[row, position] == ids[row, word]


@compiled
def _inherit(state: NDArray, parents: NDArray, count: int) -> None:
    """Give each beam the first `count` entries of its parent's `state` (titles, beams, entries)."""
    titles, beams = parents.shape
    inherited = np.empty((beams, count), state.dtype)
    for title in range(titles):
        for beam in range(beams):
            source, target = state[title, parents[title, beam]], inherited[beam]
            for entry in range(count):
                target[entry] = source[entry]
        for beam in range(beams):
            source, target = inherited[beam], state[title, beam]
            for entry in range(count):
                target[entry] = source[entry]
