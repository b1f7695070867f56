"""Which title words led to each word that the fast engine wrote."""

from torch import Tensor

from kgcopy.writer.model.batches import Batch
from kgcopy.writer.model.network import TINY, posterior, with_self_association


def explain(batch: Batch, attention: Tensor, called: Tensor, keywords: Tensor) -> Tensor:
    """`Network.explain`, from what `Engine.call_up` gave. That leaves out the words that can only be copied."""
    targets = batch.targets[..., None]
    is_writable = targets < called.shape[1]
    associations = called.take(keywords[:, None] * called.shape[1] + targets * is_writable) * is_writable
    return posterior(attention, with_self_association(associations + TINY, batch))
