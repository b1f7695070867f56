"""The words that each title of a batch may use, as the columns of its predictions."""

from typing import NamedTuple

import torch
from torch import Tensor

from kgcopy.writer.model.batches import Batch

COMMON = 768  # the words that every shortlist has
OWN = 64  # those that a title adds, at least as many as it has words


class Columns(NamedTuple):
    """The words that all titles share, then each title's own, then its positions. Output ids rise along a row."""

    outputs: Tensor  # (batch, columns) output ids
    ids: Tensor  # (batch, columns) word ids
    characters: Tensor  # (batch, columns)
    pointers: Tensor  # (batch, title) the column that copying each title word gives
    own: Tensor  # (batch, own) word ids


def every_word(batch: Batch, characters: Tensor) -> Columns:
    """Each column is its own output id."""
    return _columns(batch, characters, len(characters), batch.title[:, :0])


def shortlist(batch: Batch, characters: Tensor, promise: Tensor) -> Columns:
    """Return the commonest words, the title's, and the others of most `promise` (batch, writable words)."""
    is_writable = batch.pointers < len(characters)
    ranked = promise.scatter(1, batch.pointers * is_writable, torch.inf)[:, COMMON:]
    return _columns(batch, characters, COMMON, COMMON + ranked.topk(OWN, sorted=False).indices.sort().values)


def _columns(batch: Batch, characters: Tensor, shared: int, own: Tensor) -> Columns:
    def counting(count: int) -> Tensor:
        return torch.arange(count, device=own.device).expand(len(own), -1)

    writable = torch.cat([counting(shared), own], 1)
    outputs = torch.cat([writable, len(characters) + counting(batch.title.shape[1])], 1)
    ids, lengths = torch.cat([writable, batch.title], 1), torch.cat([characters[writable], batch.title_characters], 1)
    return Columns(outputs, ids, lengths, torch.searchsorted(outputs, batch.pointers), own)
