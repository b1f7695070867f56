"""The guard as a constraint on free decoding."""

from collections.abc import Sequence
from functools import lru_cache

import torch
from torch import Tensor

from kgcopy.guard.claims import Claims
from kgcopy.guard.evidence import Evidence
from kgcopy.guard.guard import Guard
from kgcopy.guard.law import Law
from kgcopy.writer.writer import Writer


def allowed_words(writer: Writer, guard: Guard, products: Sequence[Evidence]) -> Tensor:
    """Return (products, writable words): 0 for a word that is forbidden, or that claims what the record lacks."""
    is_lawful, claiming = _sorted_words(writer, guard.law, guard.claims)
    factors = is_lawful.repeat(len(products), 1)
    claimed = set[str]().union(*claiming.values())
    for row, evidence in enumerate(products):
        stated = {claim for claim in claimed if claim in evidence.text and evidence.affirms(claim)}
        factors[row, [word for word, claims in claiming.items() if not claims <= stated]] = 0
    return factors


@lru_cache(2)
def _sorted_words(writer: Writer, law: Law, claims: Claims) -> tuple[Tensor, dict[int, set[str]]]:
    """Return 1 for each lawful word, and the claims of those words that make any."""
    words = writer.vocabulary.words[: writer.vocabulary.writable]
    claiming = {row: found for row, word in enumerate(words) if (found := claims.within(word))}
    return torch.tensor([float(not law.breach(word)) for word in words]), claiming
