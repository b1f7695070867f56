"""Words and controls as vectors."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from kgcopy.writer.model.batches import Batch
from kgcopy.writer.model.copy_head import Lexicon
from kgcopy.writer.model.vocabulary import PAD, UNKNOWN, Vocabulary

EXACT_COUNTDOWN = 16  # characters from the end; further away, the countdown moves in fours
COUNTDOWN_MARKS = 64
FARTHEST = EXACT_COUNTDOWN + 4 * (COUNTDOWN_MARKS - 2 - EXACT_COUNTDOWN)


class Words(nn.Module):
    """One embedding for reading and writing: a word's fixed word2vec vector, projected, plus a learned part.

    A title word that the pairs never had still means something, as long as the catalog gave it a vector.
    """

    vectors: Tensor
    table: Tensor | None

    def __init__(self, vocabulary: Vocabulary, vector_width: int, width: int) -> None:
        super().__init__()
        self.register_buffer("vectors", torch.zeros(len(vocabulary.words), vector_width))
        self.register_buffer("table", None)
        self.projection = nn.Parameter(torch.randn(width, vector_width) * 0.6)
        self.learned = nn.Parameter(torch.randn(vocabulary.learned, width) * 0.2)
        self.bias = nn.Parameter(torch.zeros(vocabulary.writable))

    def freeze(self) -> None:
        """Work out every word's embedding once. The words can no longer be trained."""
        if self.table is not None:
            return
        table = functional.linear(self.vectors, self.projection)
        table[: len(self.learned)] += self.learned
        table[len(self.learned) :] += self.learned[PAD]
        self.table = table

    def forward(self, ids: Tensor) -> Tensor:
        if self.table is not None:
            return functional.embedding(ids, self.table)
        rows = torch.where(ids < len(self.learned), ids, PAD)
        learned = functional.embedding(rows, self.learned, sparse=True)
        return learned + functional.linear(self.vectors[ids], self.projection)

    def lexicon(self, sample: Tensor | None = None, log_weights: Tensor | None = None) -> Lexicon:
        """Return all writable words, or a `sample` in which each stands for exp(log weight) words like it."""
        columns = torch.arange(len(self.bias), device=self.bias.device)
        if sample is None or log_weights is None:
            return Lexicon(self(columns), self.bias, columns)
        return Lexicon(self(sample), self.bias[sample] + log_weights, torch.searchsorted(sample, columns))


class Controls(nn.Module):
    marks: Tensor

    def __init__(self, vocabulary: Vocabulary, width: int) -> None:
        super().__init__()
        self.attributes = nn.Parameter(torch.randn(len(vocabulary.values), width) * 0.1)
        self.countdown = nn.Parameter(torch.randn(COUNTDOWN_MARKS, width) * 0.05)
        self.style = nn.Linear(width, width, bias=False)
        left = torch.arange(FARTHEST + 1)
        marks = torch.minimum(left, EXACT_COUNTDOWN + (left - EXACT_COUNTDOWN) // 4) + 1  # 0 is for no length
        self.register_buffer("marks", marks, persistent=False)

    def fuse(self, batch: Batch) -> Tensor:
        """Return (batch, 1, width), to be added at every position."""
        return functional.embedding(batch.attributes, self.attributes).cumsum(1)[:, -1:]  # `sum` has no set order

    def count_down(self, length: Tensor, characters: Tensor) -> Tensor:
        """Embed how far each step, after so many `characters`, is from the `length` asked for."""
        marks = self.marks[(length - characters).clamp(0, FARTHEST)]
        return functional.embedding(marks * length.sign(), self.countdown)

    def remind(self, style: Tensor, embeddings: Tensor) -> Tensor:
        """Return (batch, style, width): what each style word adds to every step until it is written."""
        return self.style(embeddings) * (style > UNKNOWN)[..., None]
