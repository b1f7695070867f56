"""A CNN text classifier (Kim 2014) over fixed word vectors, which spreads a few labels to many texts."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
from torch import Tensor, nn
from torch.nn import functional

from knowledge.vectors.word_vectors import WordVectors, unit

FILTERS = 64
WINDOW = 3
LONGEST = 80  # words of a text that are read
STEPS, BATCH = 250, 48
HIDE_WORD, HIDE_SEED = 0.15, 0.6  # so that the words around a seed are learned too
LEAST_CHANCE = 0.6


class TextCNN(nn.Module):
    def __init__(self, vectors: WordVectors, classes: int) -> None:
        super().__init__()
        matrix = torch.from_numpy(unit(vectors.matrix))
        self.table = functional.pad(matrix, (0, 0, 1, 0)) * matrix.shape[1] ** 0.5  # row 0 pads
        self.convolution = nn.Conv1d(matrix.shape[1], FILTERS, WINDOW, padding="same")
        self.out = nn.Sequential(nn.Dropout(0.3), nn.Linear(2 * FILTERS, classes))

    def forward(self, ids: Tensor) -> Tensor:
        present = (ids > 0)[:, None]
        features = self.convolution(self.table[ids].mT).relu() * present
        return self.out(torch.cat([features.amax(2), features.sum(2) / present.sum(2).clamp(min=1) * 4], 1))


def spread_labels(
    texts: pa.Array, given: pa.Array, seeds: Mapping[str, Sequence[str]], vectors: WordVectors, seed: int
) -> pa.Array:
    """Return a label for each list of words: the `given` one, else the classifier's, or null where it is unsure.

    The classifier learns from the given labels, and from texts that have more of one label's `seeds` than of another's.
    """
    known = pc.coalesce(given, _by_seeds(texts, seeds)).dictionary_encode()
    if len(known.dictionary) < 2 or not given.null_count:
        return given
    ids, classes = _encode(texts, vectors), known.indices.fill_null(-1).to_numpy()
    is_seed = torch.zeros(len(vectors.words) + 1, dtype=torch.bool)
    is_seed[[vectors.rows.get(word, -1) + 1 for words in seeds.values() for word in words]] = True
    torch.manual_seed(seed)
    network = TextCNN(vectors, len(known.dictionary))
    _fit(network, ids, torch.tensor(classes, dtype=torch.long), is_seed)
    with torch.no_grad():
        chances, guesses = torch.cat([network(batch).softmax(1) for batch in ids.split(256)]).max(1)
    unsure = (chances < LEAST_CHANCE) | ~ids.any(1)
    return pc.coalesce(given, known.dictionary.take(pa.array(guesses.numpy(), mask=unsure.numpy())))


def _fit(network: TextCNN, ids: Tensor, classes: Tensor, is_seed: Tensor) -> None:
    """Draw every class equally often, however few its texts."""
    rows = (classes >= 0).nonzero()[:, 0]
    draws = rows[torch.multinomial(1 / classes[rows].bincount()[classes[rows]], STEPS * BATCH, replacement=True)]
    optimizer = torch.optim.AdamW(network.parameters(), 3e-3, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, STEPS)
    for batch in draws.split(BATCH):
        words = ids[batch]
        kept = torch.rand(words.shape) > torch.where(is_seed[words], HIDE_SEED, HIDE_WORD)
        optimizer.zero_grad()
        functional.cross_entropy(network(words * kept), classes[batch], label_smoothing=0.05).backward()
        optimizer.step()
        schedule.step()
    network.eval()


def _by_seeds(texts: pa.Array, seeds: Mapping[str, Sequence[str]]) -> pa.Array:
    if not seeds:
        return pa.nulls(len(texts), pa.string())
    words, rows = texts.flatten(), pc.list_parent_indices(texts)
    found = (rows.filter(pc.is_in(words, pa.array(group, pa.string()))).to_numpy() for group in seeds.values())
    counts = np.stack([np.bincount(hits, minlength=len(texts)) for hits in found])
    is_clear = counts.max(0) >= np.maximum(counts.sum(0) * 2 / 3, 1)
    return pa.array(list(seeds)).take(pa.array(counts.argmax(0), mask=~is_clear))


def _encode(texts: pa.Array, vectors: WordVectors) -> Tensor:
    texts = pc.list_slice(texts, 0, LONGEST)
    lengths = pc.list_value_length(texts).to_numpy()
    ids = np.zeros((len(texts), max(lengths.max(), 1)), np.int32)
    rows = pc.index_in(texts.flatten(), pa.array(vectors.words, pa.string())).fill_null(-1).to_numpy()
    ids[np.arange(ids.shape[1]) < lengths[:, None]] = rows + 1
    return torch.from_numpy(ids)
