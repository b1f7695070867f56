"""The `style` preset's encoder, and the parts that keep style apart from content."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from kgcopy.writer.config import Shape
from kgcopy.writer.model.batches import Batch
from kgcopy.writer.model.layers import EncoderLayer, attention_mask
from kgcopy.writer.model.vocabulary import END, PAD, Vocabulary
from kgcopy.writer.word_types import TYPE_COUNT

REVERSAL = 0.02  # at ten times this, fooling the classifier ruins the encoder
LATENT = 8
FREE_NATS = 0.4  # of each latent dimension: without them the decoder learns to ignore it
VARIATIONS = 256


class StyleEncoder(nn.Module):
    """A Transformer beside a gated CNN (Dauphin et al. 2017). Keywords are a set, so neither is given positions."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.layers = nn.ModuleList(EncoderLayer(shape) for _ in range(shape.title_layers))
        self.convolution = nn.Linear(3 * shape.width, 2 * shape.width, bias=False)
        self.norm = nn.LayerNorm(shape.width)

    def forward(self, title: Tensor, knowledge: Tensor, batch: Batch) -> Tensor:
        in_title = batch.title != PAD
        windows = functional.pad(title * in_title[..., None], (0, 0, 1, 1)).unfold(1, 3, 1).flatten(2)
        states, mask = title, attention_mask(in_title[:, None])
        for layer in self.layers:
            states = layer(states, mask)
        return self.norm(states + functional.glu(self.convolution(windows)))


class Stylist(nn.Module):
    """Word types, and a classifier that guesses a copy's styles from the encoder, which is trained to fool it."""

    styles: Tensor

    def __init__(self, vocabulary: Vocabulary, width: int) -> None:
        super().__init__()
        self.register_buffer("styles", torch.tensor(vocabulary.encode(vocabulary.styles) or [-1]), persistent=False)
        self.types = nn.Parameter(torch.randn(TYPE_COUNT, width) * 0.1)
        self.adversary = nn.Linear(width, len(self.styles))

    def embed_types(self, batch: Batch) -> Tensor:
        return functional.embedding(batch.types, self.types)

    def styles_of(self, batch: Batch) -> Tensor:
        """Return (batch, styles): 1 for each style word that the copy uses."""
        return (batch.copy[:, :, None] == self.styles).any(1).float()

    def loss(self, batch: Batch, memory: Tensor, in_title: Tensor) -> Tensor:
        guesses = self.adversary(reverse_gradient(_mean(memory, in_title), REVERSAL)).float()
        return functional.binary_cross_entropy_with_logits(guesses, self.styles_of(batch), reduction="sum")


class Latent(nn.Module):
    """A VAE's style vector. It is read from the copy's words that the title lacks, and must tell the copy's styles."""

    draws: Tensor

    def __init__(self, width: int, styles: int) -> None:
        super().__init__()
        self.posterior = nn.Linear(width, 2 * LATENT, bias=False)
        self.expand = nn.Parameter(torch.randn(width, LATENT) * 0.1)
        self.classifier = nn.Linear(LATENT, styles)
        self.register_buffer("draws", torch.cat([torch.zeros(1, LATENT), torch.randn(VARIATIONS - 1, LATENT)]))

    def sample(self, batch: Batch) -> Tensor:
        """Return (batch, 1, width). The prior is drawn from once, so a brief's copy does not depend on its batch."""
        return functional.linear(self.draws[batch.variation % VARIATIONS], self.expand)

    def infer(self, batch: Batch, copy: Tensor, styles: Tensor) -> tuple[Tensor, Tensor]:
        """Return the style of each embedded `copy`, (batch, 1, width), and the loss."""
        own = (batch.copy > END) & (batch.targets[:, :, None] != batch.pointers[:, None]).all(-1)
        mean, log_variance = self.posterior(functional.layer_norm(_mean(copy, own), copy.shape[2:])).float().chunk(2, 1)
        style = mean + torch.randn_like(mean) * (log_variance / 2).exp()
        divergence = (mean.square() + log_variance.exp() - log_variance - 1).mean(0) / 2
        mistakes = functional.binary_cross_entropy_with_logits(self.classifier(style).float(), styles, reduction="sum")
        loss = divergence.clamp(min=FREE_NATS).sum() * len(style) + mistakes
        return functional.linear(style, self.expand)[:, None], loss


def reverse_gradient(states: Tensor, scale: float) -> Tensor:
    """The identity, with a gradient of minus `scale` (Ganin and Lempitsky 2015)."""
    return states.detach() - scale * (states - states.detach())


def _mean(states: Tensor, present: Tensor) -> Tensor:
    return (states * present[..., None]).sum(1) / present.sum(1, keepdim=True).clamp(min=1)
