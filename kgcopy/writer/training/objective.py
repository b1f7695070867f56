"""What training minimises."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from kgcopy.writer.model.batches import Batch, Example
from kgcopy.writer.model.copy_head import Lexicon
from kgcopy.writer.model.network import TINY, Network
from kgcopy.writer.model.vocabulary import END, PAD

ALIGNMENT_WEIGHT = 0.3
SHARPNESS = 0.3  # at 1, plain Model 1, a word as common as 新款 takes all the credit for whatever is left unexplained


def word_counts(examples: Sequence[Example], writable: int) -> Tensor:
    """Return how often each writable word is to be written, plus one."""
    counts = np.bincount(np.concatenate([example.targets for example in examples]), minlength=writable)
    return torch.from_numpy(counts[:writable] + 1).float()


def sample_lexicon(network: Network, batch: Batch, counts: Tensor, size: int) -> Lexicon:
    """Return the batch's own words and a sample of the rest, `size` in all unless the batch needs more.

    This is priority sampling (Duffield et al. 2007): its weights keep the softmax's total unbiased.
    """
    weights = counts**0.75
    weights[batch.targets * (batch.targets < len(counts))] = weights[PAD] = torch.inf
    size = max(size, int(weights.isinf().sum()) * 5 // 4)
    if size >= len(counts):
        return network.words.lexicon()
    priorities, ranked = (weights / torch.rand_like(weights).clamp(min=TINY)).topk(size + 1)
    sample = ranked[:-1].sort().values
    return network.words.lexicon(sample, (priorities[-1] / weights[sample]).clamp(min=1).log())


def training_loss(network: Network, batch: Batch, lexicon: Lexicon) -> Tensor:
    """Return the summed negative log-likelihood of the copies, plus two terms that make attention answer for words.

    The first is IBM Model 1, tempered: the title's words, equally weighted, must call up each copy word. It alone
    trains the associations, so that they owe nothing to the decoder's habits. The second asks the copy head to attend
    to the title words that do call the word up.
    """
    states, pointing, own_loss = network.rehearse(batch)
    associations = network.associations(batch, lexicon)
    tempered = (associations + TINY) ** SHARPNESS * (batch.title != PAD)[:, None]
    by_chance = tempered.sum(-1).log() / SHARPNESS
    by_attention = ((associations.detach() * pointing.attention).sum(-1) + TINY).log()
    alignment = (by_chance + by_attention) * ((batch.copy > END) & (batch.copy < len(lexicon.columns)))
    return own_loss - (network.log_likelihoods(batch, states, pointing, lexicon) + ALIGNMENT_WEIGHT * alignment).sum()
