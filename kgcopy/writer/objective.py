"""What training minimises."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from kgcopy.writer.batches import Batch, Example
from kgcopy.writer.copy_head import Lexicon
from kgcopy.writer.network import TINY, Network
from kgcopy.writer.vocabulary import END, PAD

SAMPLED_WORDS = 768
ALIGNMENT_WEIGHT = 0.3


def word_counts(examples: Sequence[Example], writable: int) -> Tensor:
    """Return how often each writable word is to be written, plus one."""
    counts = np.bincount(np.concatenate([example.targets for example in examples]), minlength=writable)
    return torch.from_numpy(counts[:writable] + 1).float()


def sample_lexicon(network: Network, batch: Batch, counts: Tensor) -> Lexicon:
    """Return the batch's own words and a sample of the rest, weighted so that the softmax's total stays unbiased."""
    own = torch.zeros_like(counts, dtype=torch.bool)
    own[batch.targets * (batch.targets < len(counts))] = own[PAD] = True
    weights = counts**0.75 * ~own
    chances = (SAMPLED_WORDS * weights / weights.sum().clamp(min=1)).clamp(max=1).masked_fill(own, 1)
    sample = (torch.rand_like(chances) < chances).nonzero()[:, 0]
    return network.words.lexicon(sample, -chances[sample].log())


def training_loss(network: Network, batch: Batch, lexicon: Lexicon) -> Tensor:
    """Return the summed negative log-likelihood of the copies, plus two terms that make attention answer for words.

    The first is IBM Model 1: the title's words, equally weighted, must call up each copy word. It alone trains the
    associations, so that they owe nothing to the decoder's habits. The second asks the copy head to attend to the
    title words that do call the word up.
    """
    states, pointing = network.follow(batch)
    associations = network.associations(batch, lexicon)
    by_chance = (associations.sum(-1) + TINY).log()
    by_attention = ((associations.detach() * pointing.attention).sum(-1) + TINY).log()
    alignment = (by_chance + by_attention) * ((batch.copy > END) & (batch.copy < len(lexicon.columns)))
    return -(network.log_likelihoods(batch, states, pointing, lexicon) + ALIGNMENT_WEIGHT * alignment).sum()
