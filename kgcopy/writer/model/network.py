"""A preset's encoder and decoder between the shared embeddings and copy head."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils._pytree import tree_map

from kgcopy.writer.config import PRESETS, Shape
from kgcopy.writer.model.ads import AdsDecoder, AdsEncoder
from kgcopy.writer.model.batches import Batch
from kgcopy.writer.model.copy_head import CopyHead, Lexicon, Pointing, coverage_loss
from kgcopy.writer.model.embeddings import Controls, Words
from kgcopy.writer.model.kobe import KobeDecoder, KobeEncoder
from kgcopy.writer.model.kv_cache import Past
from kgcopy.writer.model.layers import Dropout, attention_mask
from kgcopy.writer.model.pointer import PointerDecoder, PointerEncoder
from kgcopy.writer.model.selector import Selection, Selector, selection_loss
from kgcopy.writer.model.style import Latent, StyleEncoder, Stylist
from kgcopy.writer.model.vocabulary import PAD, START, UNKNOWN, Vocabulary

PARTS: dict[str, tuple[Callable[[Shape], nn.Module], type[KobeDecoder | PointerDecoder | AdsDecoder]]] = {
    "kobe": (KobeEncoder, KobeDecoder),
    "pointer": (PointerEncoder, PointerDecoder),
    "summary": (PointerEncoder, PointerDecoder),
    "style": (StyleEncoder, PointerDecoder),
    "ads": (AdsEncoder, AdsDecoder),
}
TINY = 1e-12
SELF_ASSOCIATION = 0.2  # how likely a title word is to call up itself
COPY_WEIGHT, SELECTION_WEIGHT = 0.8, 0.5  # of a summarizer's losses
LENGTH_SLACK = 0.2  # a summarizer that is told exact lengths learns to stop in the middle of a clause


class Context(NamedTuple):
    """All that decoding needs of a batch of briefs."""

    memory: Tensor  # (batch, title, width)
    prepared: Any  # the decoder's own view of the memory: tensors that have the batch first
    in_title: Tensor  # (batch, title)
    pointers: Tensor  # (batch, title)
    attributes: Tensor  # (batch, 1, width)
    style: Tensor  # (batch, style)
    reminders: Tensor  # (batch, style, width)
    length: Tensor  # (batch, 1)
    selection: Selection | tuple[()]

    def take(self, rows: Tensor) -> "Context":
        return tree_map(lambda part: part.index_select(0, rows), self)


class Progress(NamedTuple):
    """What has been written before each step, or by each beam."""

    previous: Tensor  # (batch, steps) word ids
    written: Tensor  # (batch, steps, title)
    styled: Tensor  # (batch, steps, style)
    characters: Tensor  # (batch, steps)


class Network(nn.Module):
    def __init__(self, preset: str, shape: Shape, vocabulary: Vocabulary, vector_width: int, vae: bool) -> None:
        super().__init__()
        encoder, decoder = PARTS[preset]
        self.words = Words(vocabulary, vector_width, shape.width)
        self.controls = Controls(vocabulary, shape.width)
        self.encoder, self.decoder = encoder(shape), decoder(shape)
        self.checklist = nn.Linear(shape.width, shape.width, bias=False)
        self.head = CopyHead(shape.width, shape.copying)
        self.drop = Dropout(shape.dropout)
        self.preset, self.covers, self.copies = PRESETS[preset], shape.coverage, shape.copying
        self.selector = Selector(shape.width) if self.preset.summarizes else None
        self.stylist = Stylist(vocabulary, shape.width) if self.preset.styled else None
        self.latent = Latent(shape.width, len(self.stylist.styles)) if self.stylist and vae else None

    def encode(self, batch: Batch) -> Context:
        in_title, attributes = batch.title != PAD, self.controls.fuse(batch)
        title = self.words(batch.title) + (self.stylist.embed_types(batch) if self.stylist else 0) + attributes
        if self.selector:
            title = title + self.selector.embed(batch)
        knowledge = self.drop(self.words(batch.knowledge))
        memory = self.encoder(self.drop(title), knowledge, batch)
        if self.latent:
            attributes = attributes + self.latent.sample(batch)
        prepared, reminders = (
            self.decoder.prepare(memory, batch),
            self.controls.remind(batch.style, self.words(batch.style)),
        )
        selection = self.selector.select(batch, memory) if self.selector else ()
        return Context(
            memory, prepared, in_title, batch.pointers, attributes, batch.style, reminders, batch.length, selection
        )

    def decode(
        self, context: Context, progress: Progress, cache: Past | Tensor | None = None
    ) -> tuple[Tensor, Pointing]:
        """Return the decoder's states and where they point, for every step or, with a cache, for every beam."""
        written = progress.written if self.covers else torch.zeros_like(progress.written)
        unwritten = (context.in_title.unsqueeze(1) & ~written).to(context.memory.dtype)
        inputs = (
            self.words(progress.previous)
            + context.attributes
            + self.checklist(unwritten / unwritten.sum(-1, keepdim=True).clamp(min=1).sqrt() @ context.memory) * 0.3
            + self.controls.count_down(context.length, progress.characters)
            + (~progress.styled).to(context.reminders.dtype) @ context.reminders
        )
        states = self.drop(self.decoder(self.drop(inputs), context.prepared, context.in_title, cache))
        bias = attention_mask(context.in_title.unsqueeze(1))
        if self.selector and context.selection:
            bias = bias + self.selector.bias(context.selection, states, progress.previous, progress.written)
        return states, self.head.point(states, context.memory, written, bias)

    def follow(self, batch: Batch, context: Context | None = None) -> tuple[Tensor, Pointing]:
        """Decode along the batch's own copies."""
        return self.decode(context or self.encode(batch), progress_along(batch))

    def rehearse(self, batch: Batch) -> tuple[Tensor, Pointing, Tensor]:
        """`follow`, for training: also return the sum of the preset's own losses."""
        context = self.encode(batch)
        loss = torch.zeros((), device=batch.title.device)
        if self.stylist:
            loss = loss + self.stylist.loss(batch, context.memory, context.in_title)
            if self.latent:
                style, cost = self.latent.infer(batch, self.words(batch.copy), self.stylist.styles_of(batch))
                context, loss = context._replace(attributes=context.attributes + style), loss + cost
        if context.selection:
            loss = loss + SELECTION_WEIGHT * selection_loss(context.selection, _matches(batch).any(1))
            slack = torch.empty_like(batch.length, dtype=torch.float32).uniform_(-LENGTH_SLACK, LENGTH_SLACK)
            context = context._replace(length=(batch.length * (1 + slack)).round().long())
        states, pointing = self.follow(batch, context)
        if self.preset.coverage and self.covers:
            loss = loss + self.preset.coverage * coverage_loss(pointing, batch.targets != PAD)
        if self.selector and self.copies:
            loss = loss + COPY_WEIGHT * _copy_loss(batch, pointing)
        return states, pointing, loss

    def log_likelihoods(self, batch: Batch, states: Tensor, pointing: Pointing, lexicon: Lexicon) -> Tensor:
        """Return (batch, steps): each copy word's log-probability, written or copied; 0 for padding."""
        writable = batch.targets < len(lexicon.columns)
        columns = lexicon.columns[batch.targets * writable]
        written = self.head.logits(states, lexicon).log_softmax(-1).gather(2, columns[..., None])[..., 0].float().exp()
        return log_mixture(batch, written * writable, pointing)

    def associations(self, batch: Batch, lexicon: Lexicon) -> Tensor:
        """Return (batch, steps, title): how likely each title word alone is to call up each copy word."""
        keywords, title = batch.title.unique(return_inverse=True)
        keywords = functional.pad(keywords, (0, -len(keywords) % 64))  # few shapes, as in `collate`
        rows = torch.where(batch.copy < len(lexicon.columns), batch.copy, UNKNOWN)
        bias = functional.embedding(rows, self.words.bias[:, None])[..., 0]
        called = self.head.associations(self.words(keywords), title, self.words(batch.copy), bias, lexicon)
        return with_self_association(called, batch)

    def explain(self, batch: Batch, pointing: Pointing, lexicon: Lexicon) -> Tensor:
        return posterior(pointing.attention, self.associations(batch, lexicon))


def progress_along(batch: Batch) -> Progress:
    return Progress(
        functional.pad(batch.copy[:, :-1], (1, 0), value=START),
        _before(_matches(batch)) > 0,
        _before(batch.copy[:, :, None] == batch.style[:, None]) > 0,
        _before(batch.characters),
    )


def log_mixture(batch: Batch, written: Tensor, pointing: Pointing) -> Tensor:
    """Add the chance that each copy word is copied to the chance that it is `written`."""
    copied = (pointing.attention * _matches(batch)).sum(-1)
    return (torch.lerp(written, copied, pointing.gate[..., 0]) + TINY).log() * (batch.targets != PAD)


def with_self_association(called: Tensor, batch: Batch) -> Tensor:
    return (called + SELF_ASSOCIATION * _matches(batch)) * (batch.title != PAD)[:, None]


def posterior(attention: Tensor, associations: Tensor) -> Tensor:
    """Return the copy head's attention given the word that followed, by Bayes' rule: (batch, steps, title)."""
    joint = (attention + TINY) * associations
    return joint / joint.sum(-1, keepdim=True)


def _copy_loss(batch: Batch, pointing: Pointing) -> Tensor:
    """Credit a word of the input only where it is copied.

    Left to the mixture, writing learns sooner than pointing among hundreds of words does, and the gate shuts.
    """
    matches = _matches(batch)
    copied = (pointing.attention * matches).sum(-1) * pointing.gate[..., 0]
    return -((copied + TINY).log() * (matches.any(-1) & (batch.characters > 1))).sum()


def _matches(batch: Batch) -> Tensor:
    return (batch.targets[:, :, None] == batch.pointers[:, None]) & (batch.title != PAD)[:, None]


def _before(counts: Tensor) -> Tensor:
    """Sum over the earlier steps."""
    return counts.cumsum(1) - counts.long()
