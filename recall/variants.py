"""Telling which listings are one product in several colours, sizes, packs or phone models."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pyarrow as pa

    from knowledge.titles import LinkedTitles


def variant_keys(products: pa.Table, titles: LinkedTitles) -> NDArray[np.uint64]:
    """Return a hash that duplicate listings share."""
    digests = (hashlib.blake2b("".join(words).encode(), digest_size=8).digest() for words in titles.words.to_pylist())
    return np.frombuffer(b"".join(digests), "<u8")


def first_variants(keys: NDArray[np.uint64], titles: Sequence[str]) -> NDArray[np.bool_]:
    """Mark the first listing of each product."""
    is_first = np.zeros(len(keys), bool)
    is_first[np.unique(keys, return_index=True)[1]] = True
    return is_first
