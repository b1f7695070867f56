"""The passes through a network that writing takes. Each is a module, so that it can be exported with its weights."""

from typing import Any, NamedTuple

from torch import Tensor, nn

from kgcopy.writer.model.batches import Batch
from kgcopy.writer.model.copy_head import Lexicon
from kgcopy.writer.model.kv_cache import Past
from kgcopy.writer.model.network import Context, Network, Progress

Own = tuple[Tensor, ...]  # each title's own words: embeddings (batch, words, width) and bias (batch, 1, words)


class Prediction(NamedTuple):
    written: Tensor  # (batch, beams or steps, words) the probability of each word, if one is written, not copied
    attention: Tensor  # (batch, beams or steps, title)
    gate: Tensor  # (batch, beams or steps, 1)
    pools: Any  # what a step changed in place


class Pass(nn.Module):
    embeddings: Tensor
    bias: Tensor

    def __init__(self, network: Network, lexicon: Lexicon) -> None:
        super().__init__()
        self.network, self.columns = network, lexicon.columns
        self.register_buffer("embeddings", lexicon.embeddings)
        self.register_buffer("bias", lexicon.bias)

    @property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.embeddings, self.bias, self.columns)


class Encode(Pass):
    def forward(self, batch: Batch) -> Context:
        return self.network.encode(batch)


class CallUp(Pass):
    def forward(self, keywords: Tensor) -> Tensor:
        """Return (keywords, words): how likely each keyword, out of context, is to call up each word."""
        return self.network.head.call_up(self.network.words(keywords), self.lexicon).float().softmax(-1)


class Predict(Pass):
    def forward(self, context: Context, progress: Progress, own: Own, cache: Past | Tensor | None = None) -> Prediction:
        states, (attention, gate) = self.network.decode(context, progress, cache)
        written = (
            self.network.head.logits(states, self.lexicon, own and (own[0].transpose(1, 2), own[1])).float().softmax(-1)
        )
        return Prediction(written, attention, gate, cache.pools if isinstance(cache, Past) else ())
