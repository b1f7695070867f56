"""The guard as a constraint on free decoding."""

from collections.abc import Sequence
from functools import lru_cache

import torch
from torch import Tensor

from kgcopy.guard.checks import Guard
from kgcopy.guard.claiming import Claims as NewClaims
from kgcopy.guard.claims import Claim, Claims, Record
from kgcopy.guard.evidence import Evidence
from kgcopy.guard.guard import Guard as NewGuard
from kgcopy.guard.law import Law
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


def allowed_words(writer: Writer, guard: NewGuard, products: Sequence[Evidence]) -> Tensor:
    """Return (products, writable words): 0 for a word that is forbidden, or that claims what the record lacks."""
    is_lawful, claiming = _sorted_words(writer, guard.law, guard.claims)
    factors = is_lawful.repeat(len(products), 1)
    claimed = set[str]().union(*claiming.values())
    for row, evidence in enumerate(products):
        stated = {claim for claim in claimed if claim in evidence.text and evidence.affirms(claim)}
        factors[row, [word for word, claims in claiming.items() if not claims <= stated]] = 0
    return factors


@lru_cache(2)
def _sorted_words(writer: Writer, law: Law, claims: NewClaims) -> tuple[Tensor, dict[int, set[str]]]:
    """Return 1 for each lawful word, and the claims of those words that make any."""
    words = writer.vocabulary.words[: writer.vocabulary.writable]
    claiming = {row: found for row, word in enumerate(words) if (found := claims.within(word))}
    return torch.tensor([float(not law.breach(word)) for word in words]), claiming
