"""Judging given copy quickly: about how likely its words are, and which title words led to them."""

import torch
from torch import Tensor

from kgcopy.writer.decoding.engine import Engine
from kgcopy.writer.model.batches import Batch
from kgcopy.writer.model.copy_head import Pointing
from kgcopy.writer.model.network import TINY, log_mixture, posterior, with_self_association


def follow(engine: Engine, batch: Batch, firsts: Tensor, owners: Tensor) -> tuple[Tensor, Tensor]:
    """Return each word's log-probability (batch, steps) and attention (batch, steps, title).

    Several rows may be of one title: `firsts` has a row for each title, and `owners` each row's title. The softmax is
    over the engine's shared words and the copy's own.
    """
    titles, targets = Batch(*(part.index_select(0, firsts) for part in batch)), batch.targets
    is_writable, is_shared = targets < len(engine.characters), targets < engine.shared
    first_uses = (targets[:, :, None] == targets[:, None]).byte().argmax(-1)
    is_own = is_writable & ~is_shared & (first_uses == torch.arange(targets.shape[1], device=targets.device))
    embeddings, bias = engine.embed(targets * is_own)
    own = embeddings, bias.masked_fill(~is_own[:, None], -torch.inf)
    written, attention, gate, _ = engine.follow(batch, engine.encode(titles).take(owners), own)
    chances = written.gather(2, torch.where(is_shared, targets, engine.shared + first_uses)[..., None])[..., 0]
    logs = log_mixture(batch, chances * is_writable, Pointing(attention, gate))
    called, keywords = engine.call_up(titles)
    return logs, explain(batch, attention, called, keywords[owners])


def explain(batch: Batch, attention: Tensor, called: Tensor, keywords: Tensor) -> Tensor:
    """`Network.explain`, from what `Engine.call_up` gave. That leaves out the words that can only be copied."""
    targets = batch.targets[..., None]
    is_writable = targets < called.shape[1]
    associations = called.take(keywords[:, None] * called.shape[1] + targets * is_writable) * is_writable
    return posterior(attention, with_self_association(associations + TINY, batch))
