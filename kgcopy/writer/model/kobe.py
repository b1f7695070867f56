"""KOBE's encoder and decoder (Chen et al., KDD 2019)."""

from functools import partial
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from kgcopy.writer.config import TITLE_WORDS, Shape
from kgcopy.writer.model.batches import COPY_WORDS, Batch
from kgcopy.writer.model.kv_cache import Past
from kgcopy.writer.model.layers import DecoderLayer, Encoder, KeysValues, attention_mask
from kgcopy.writer.model.vocabulary import PAD


class BiDAF(nn.Module):
    """Attention from the title to the knowledge and back (Seo et al. 2017)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.similarity = nn.Parameter(torch.stack([torch.zeros(width), torch.zeros(width), torch.ones(width)]))
        self.out = nn.Linear(4 * width, width, bias=False)

    def forward(self, title: Tensor, in_title: Tensor, knowledge: Tensor, in_knowledge: Tensor) -> Tensor:
        of_title, of_knowledge, of_both = (self.similarity * title.shape[-1] ** -0.5).to(title.dtype)
        scores = (title * of_both + of_knowledge) @ knowledge.transpose(1, 2) + (title * of_title).sum(-1, keepdim=True)
        scores = scores + attention_mask(in_knowledge[:, None])  # (batch, title, knowledge)
        recalled = scores.softmax(-1).to(title.dtype) @ knowledge
        weights = (scores.amax(-1) + attention_mask(in_title)).softmax(-1)[:, None].to(title.dtype)
        gist = weights.expand(-1, title.shape[1], -1) @ title  # a lone row's sum would depend on the padding
        return self.out(torch.cat([title, recalled, title * recalled, title * gist], -1))


class KobeEncoder(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.title = Encoder(shape, shape.title_layers, TITLE_WORDS)
        self.knowledge = Encoder(shape, shape.knowledge_layers, shape.knowledge_words)
        self.bidaf = BiDAF(shape.width)
        self.norm = nn.LayerNorm(shape.width)

    def forward(self, title: Tensor, knowledge: Tensor, batch: Batch) -> Tensor:
        """Return (batch, title, width): each title word in the light of the others and of the knowledge."""
        in_title, in_knowledge = batch.title != PAD, batch.knowledge != PAD
        title = self.title(title, in_title)
        return self.norm(title + self.bidaf(title, in_title, self.knowledge(knowledge, in_knowledge), in_knowledge))


class KobeDecoder(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.positions = nn.Parameter(torch.randn(COPY_WORDS, shape.width) * 0.1)
        self.layers = nn.ModuleList(DecoderLayer(shape) for _ in range(shape.decoder_layers))
        self.norm = nn.LayerNorm(shape.width)
        self.sharing = shape.heads // shape.key_heads

    def prepare(self, memory: Tensor, batch: Batch) -> list[KeysValues]:
        """Return what every step needs of the title, for each layer."""
        return [cast(DecoderLayer, layer).cross.remember(memory) for layer in self.layers]

    def forward(self, inputs: Tensor, prepared: list[KeysValues], in_title: Tensor, past: Past | None = None) -> Tensor:
        """inputs is (batch, steps, width), or (batch, beams, width) at the step after the `past`."""
        if past is None:
            steps = torch.arange(inputs.shape[1], device=inputs.device)
            askers = steps[:, None].expand(-1, self.sharing).reshape(-1, 1)  # a row for each head
            mask = attention_mask(askers >= steps)
        else:
            steps, mask = past.step, past.mask
        positions = functional.embedding(steps, self.positions)
        states, title_mask = inputs + positions.to(inputs.dtype), attention_mask(in_title.unsqueeze(1))
        for row, layer in enumerate(self.layers):
            states = layer(states, mask, prepared[row], title_mask, past and partial(past.remember, row))
        return self.norm(states)
