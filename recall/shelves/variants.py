"""Telling which listings are one product in several colours, sizes, packs or phone models."""

from __future__ import annotations

import re
import zlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from knowledge.products.wording import listed
from knowledge.ragged import places, ranges
from knowledge.text.normalizing import any_of
from warehouse.resources import shipped_toml

if TYPE_CHECKING:
    import pyarrow as pa


TITLES_AT_ONCE = 200_000

# Titles are compared as sets of character pairs.
SIGNATURE_BITS = 1024
LEAST_PAIRS = 14  # in a shorter title every character counts
LONG_PAIRS = 30  # from here on, titles may differ; below, one may only add to the other
LEAST_OVERLAP = 0.72
RIVALS = 128  # how many earlier titles with the same opening a title is compared with

_PROMOTION = re.compile(r"\s*[【\[][^】\]]{0,16}[】\]]")
_ODD = np.uint64(0x9E3779B97F4A7C15)


def variant_keys(products: pa.Table, words: pa.ListArray) -> NDArray[np.uint64]:
    """Return a hash of each product's brand and of its title's words without the options. It depends on no other row.

    `products` has the reader's `stem` and `product_type`, and the catalog's `brand`.
    """
    keys = [np.zeros(0, np.uint64)]
    for start in range(0, len(words), TITLES_AT_ONCE):
        part = slice(start, start + TITLES_AT_ONCE)
        stems, types = (products[name][part].fill_null("").combine_chunks() for name in ("stem", "product_type"))
        keys.append(_title_keys(stems, words[part], types))
    brands = products["brand"].fill_null("").combine_chunks().dictionary_encode()
    return np.concatenate(keys) + _hashes(brands.dictionary)[brands.indices.to_numpy()]


def first_of_each(keys: NDArray[np.uint64]) -> NDArray[np.intp]:
    """Return where each key first occurs, in order."""
    return np.sort(np.unique(keys, return_index=True)[1])


def first_variants(keys: NDArray[np.uint64], titles: Sequence[str]) -> NDArray[np.bool_]:
    """Mark the listings that repeat neither the key of an earlier one nor, nearly, its title."""
    is_first = np.zeros(len(keys), bool)
    rows = first_of_each(keys)
    is_first[rows] = True
    texts = [_without_promotion(titles[row]).lower() for row in rows.tolist()]
    later, earlier = _rivals(texts)
    is_first[rows[later[_are_alike(texts, later, earlier)]]] = False
    return is_first


def near_copies(titles: Sequence[str], originals: Sequence[str]) -> NDArray[np.bool_]:
    """Mark the titles that nearly repeat one of the originals, as `first_variants` judges it."""
    texts = [_without_promotion(title).lower() for title in (*titles, *originals)]
    groups = _groups(texts)
    title, original = np.nonzero(groups[: len(titles), None] == groups[len(titles) :])
    return np.bincount(title[_are_alike(texts, title, original + len(titles))], minlength=len(titles)) > 0


def _are_alike(texts: list[str], first: NDArray[np.intp], second: NDArray[np.intp]) -> NDArray[np.bool_]:
    if not len(first):
        return np.zeros(0, bool)
    signatures = _signatures(texts)
    sizes = np.bitwise_count(signatures).sum(axis=0, dtype=np.int16)
    shared = np.zeros(len(first), np.int16)
    for part in signatures:
        shared += np.bitwise_count(part[first] & part[second])
    shorter = np.minimum(sizes[first], sizes[second])
    is_close = shared >= LEAST_OVERLAP * (sizes[first] + sizes[second] - shared)
    return is_close & ((shorter >= LONG_PAIRS) | ((shorter >= LEAST_PAIRS) & (shared == shorter)))


def _title_keys(stems: pa.Array, words: pa.ListArray, types: pa.Array) -> NDArray[np.uint64]:
    import pyarrow.compute as pc

    counts = pc.list_value_length(words).to_numpy()
    row = np.repeat(np.arange(len(words)), counts)
    encoded = words.flatten().dictionary_encode()
    vocabulary, word = encoded.dictionary, encoded.indices.to_numpy()
    is_last = np.diff(row, append=-1) != 0
    lengths = pc.utf8_length(vocabulary).to_numpy()[word]

    is_option = (_is(vocabulary, "options") & ~_is(vocabulary, "not_options"))[word]
    is_option |= is_last & _is(vocabulary, "last_options")[word]
    is_amount = _matches(vocabulary, r"\d{1,4}(\.\d+)?")[word] & ~is_last & np.roll(_is(vocabulary, "units")[word], -1)
    is_option |= is_amount | np.roll(is_amount, 1)

    offset = _sums_before(lengths, counts)
    is_model = _matches(vocabulary, "[a-z0-9.]+")[word] & (offset > 0)  # a first word is the brand
    is_option |= _matches(types, f".*{any_of(listed('fitted'))}")[row] & (is_model | _is(vocabulary, "devices")[word])

    is_option |= offset >= pc.utf8_length(pc.replace_substring(stems, " ", "")).to_numpy()[row]

    is_kept = ~is_option | ~_any(~is_option, row, counts)[row]
    place = _sums_before(is_kept, counts)[is_kept].astype(np.uint64)
    terms = (_hashes(vocabulary)[word[is_kept]] + (place << np.uint64(32))) * _ODD
    keys = np.zeros(len(words), np.uint64)
    np.add.at(keys, row[is_kept], (terms ^ (terms >> np.uint64(29))) * _ODD)
    return keys


def _sums_before(values: np.ndarray, counts: np.ndarray) -> NDArray[np.int64]:
    """Sum the earlier values of the same row, where rows hold `counts` values each."""
    sums = np.append(0, np.cumsum(values))
    return sums[:-1] - np.repeat(sums[np.cumsum(counts) - counts], counts)


def _any(mask: NDArray[np.bool_], row: np.ndarray, counts: np.ndarray) -> NDArray[np.bool_]:
    return np.bincount(row[mask], minlength=len(counts)) > 0


def _is(words: pa.Array, list_name: str) -> NDArray[np.bool_]:
    return _matches(words, any_of(shipped_toml("recall.shelves", "variants.toml")[list_name]))


def _matches(words: pa.Array, pattern: str) -> NDArray[np.bool_]:
    import pyarrow.compute as pc

    return pc.match_substring_regex(words, f"^{pattern}$").to_numpy(zero_copy_only=False)


def _hashes(words: pa.Array) -> NDArray[np.uint64]:
    return np.fromiter(map(zlib.crc32, words.cast("binary").to_numpy(zero_copy_only=False)), np.uint64)


def _without_promotion(title: str) -> str:
    promotion = _PROMOTION.match(title)
    return title[promotion.end() if promotion else 0 :].lstrip()


def _groups(texts: list[str]) -> NDArray[np.intp]:
    """Give one number to titles that open alike, as those of one brand do, and are for the same people."""
    numbers: dict[tuple, int] = {}
    marks = ((text[:3], "男" in text, "女" in text, "童" in text) for text in texts)
    return np.array([numbers.setdefault(mark, len(numbers)) for mark in marks], np.intp)


def _rivals(texts: list[str]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Pair each title with earlier ones of its group."""
    groups = _groups(texts)
    order = np.argsort(groups, kind="stable")
    counts = np.minimum(places(groups[order]), RIVALS)
    return np.repeat(order, counts), order[ranges(np.arange(len(order)) - counts, counts)]


def _signatures(texts: list[str]) -> NDArray[np.uint64]:
    """Set one bit for each pair of neighbouring letters or digits: (SIGNATURE_BITS / 64, titles)."""
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "replace"), "<u4")
    row = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
    is_letter = np.strings.isalnum(codes.view("<U1"))
    codes, row = codes[is_letter].astype(np.uint64), row[is_letter]
    pairs = (codes[:-1] * _ODD + codes[1:]) * _ODD
    is_inside = row[:-1] == row[1:]
    bits = np.zeros((len(texts), SIGNATURE_BITS), bool)
    bits[row[1:][is_inside], (pairs[is_inside] >> np.uint64(48)) % np.uint64(SIGNATURE_BITS)] = True
    return np.ascontiguousarray(np.packbits(bits, axis=1).view(np.uint64).T)
