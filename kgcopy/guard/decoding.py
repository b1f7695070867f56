"""The guard as a constraint on free decoding."""

from collections.abc import Sequence
from functools import lru_cache

import torch
from torch import Tensor

from kgcopy.guard.checks import Guard
from kgcopy.guard.claims import Claim, Claims, Record
from kgcopy.writer.writer import Writer


def copy_only(writer: Writer, guard: Guard, records: Sequence[Record]) -> Tensor:
    """Return factors that forbid each word which makes a claim, unless the product's record supports it."""
    words = writer.vocabulary.words[: writer.vocabulary.writable]
    factors = torch.tensor([float(not guard.law.breach(word)) for word in words]).repeat(len(records), 1)
    claiming = _claiming(writer, guard.claims)
    for row, record in enumerate(records):
        factors[row, [word for word, claims in claiming.items() if not all(map(record.supports, claims))]] = 0
    return factors


@lru_cache(2)
def _claiming(writer: Writer, claims: Claims) -> dict[int, list[Claim]]:
    words = writer.vocabulary.words[: writer.vocabulary.writable]
    return {row: found for row, word in enumerate(words) if (found := claims.find([word]))}
