"""The peer for training: a plain nn.Transformer with AdamW and a full softmax, on the writer's own examples."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from kgcopy.writer.hardware import training_precision
from kgcopy.writer.model.batches import COPY_WORDS, Batch, Example, bucket, collate
from kgcopy.writer.model.storage import Blueprint
from kgcopy.writer.model.vocabulary import PAD, START, UNKNOWN

WARM_UP = 0.05


class PlainTransformer(nn.Module):
    """As wide and deep as the writer, and told the same attributes. Embeddings are tied, and norms come first."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        shape, self.vocabulary = blueprint.shape, blueprint.vocabulary
        self.words = nn.Embedding(self.vocabulary.learned, shape.width)
        self.attributes = nn.EmbeddingBag(len(self.vocabulary.values), shape.width)
        self.positions = nn.Parameter(torch.randn(COPY_WORDS, shape.width) * 0.1)
        self.bias = nn.Parameter(torch.zeros(self.vocabulary.writable))
        nn.init.normal_(self.words.weight, std=shape.width**-0.5)
        layers = (shape.title_layers + shape.knowledge_layers, shape.decoder_layers)
        self.transformer = nn.Transformer(
            shape.width, shape.heads, *layers, shape.hidden, dropout=0.0, batch_first=True, norm_first=True
        )

    def forward(self, batch: Batch) -> Tensor:
        """Return the summed loss. A word that the writer must copy counts here as unknown, which is easier."""
        attributes, padding = self.attributes(batch.attributes)[:, None], batch.title == PAD
        states = self.transformer(
            self._embed(batch.title) + attributes,
            self._embed(functional.pad(batch.copy[:, :-1], (1, 0), value=START)) + attributes,
            tgt_mask=nn.Transformer.generate_square_subsequent_mask(batch.copy.shape[1], batch.copy.device),
            tgt_is_causal=True,
            src_key_padding_mask=padding,
            memory_key_padding_mask=padding,
        )
        logits = functional.linear(states, self.words.weight[: len(self.bias)], self.bias)
        targets = batch.targets.masked_fill(batch.targets >= len(self.bias), UNKNOWN)
        return functional.cross_entropy(logits.flatten(0, 1), targets.flatten(), ignore_index=PAD, reduction="sum")

    def _embed(self, ids: Tensor) -> Tensor:
        words = self.words(ids.masked_fill(ids >= self.vocabulary.learned, UNKNOWN))
        return words * words.shape[-1] ** 0.5 + self.positions[: ids.shape[1]]


def train_plainly(
    blueprint: Blueprint,
    training: Sequence[Example],
    validation: Sequence[Example],
    epochs: float,
    learning_rate: float,
    device: torch.device,
) -> float:
    """Return the validation loss at the end. The batches and the precision are the writer's."""
    torch.manual_seed(0)
    network, rng = PlainTransformer(blueprint).to(device), np.random.default_rng(0)
    halved = training_precision(device) == torch.bfloat16
    optimizer = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.98), weight_decay=0.1, fused=True)

    def batches(examples: Sequence[Example]) -> list[list[Example]]:
        lengths = np.array([len(example.copy) for example in examples])
        return [[examples[row] for row in rows] for rows in bucket(lengths, blueprint.shape.batch_words, rng)]

    schedule = [examples for _ in range(math.ceil(epochs)) for examples in batches(training)]
    del schedule[round(len(schedule) * epochs / math.ceil(epochs)) :]
    for step, examples in enumerate(schedule):
        done = (step + 0.5) / len(schedule)
        optimizer.param_groups[0]["lr"] = learning_rate * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
        with torch.autocast(device.type, torch.bfloat16, enabled=halved):
            loss = network(collate(examples, device, rounded=halved))
        optimizer.zero_grad()
        (loss / blueprint.shape.batch_words).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
    with torch.no_grad():
        total = sum(network(collate(examples, device)).item() for examples in batches(validation))
    return total / sum(len(example.copy) for example in validation)
