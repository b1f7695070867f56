"""Finding the word that names the product itself: 手机壳 in 苹果13少女手机壳, 连衣裙 in 连衣裙送腰带."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knowledge.linking.mentions import Mask, Positions, Titles
from knowledge.ragged import places
from warehouse.resources import shipped_toml

# What speaks for and against a candidate.
KNOWN = 2.0  # the knowledge base calls it a product; other candidates only end like one
ECHO = 0.8  # for each of up to three other candidates with its last character: sellers repeat what they sell
PER_CHARACTER = 0.4  # up to four: 连衣裙 says more than 长裙
PER_WORD_BEFORE = -0.12
PER_CANDIDATE_BEFORE = -0.3
ONE_CHARACTER = -1.5
MODIFIER = -2.5  # another kind of product follows at once: 手机 in 手机支架
LEADING_NAME = -2.5  # it only ends like a product, and opens the title as a brand does: 摩妮卡
GENERIC = -3.5
ASIDE = -5.0  # a gift, what the product is for, or 牛奶 in 牛奶绒
HOST = -3.5

_ENDS_A_WORD = r"[^\P{Han}一二两三四五六七八九十半每]$"


def product_types(words: pa.ListArray, links: pa.Table) -> pa.Array:
    """Return each title's product type, or null. It depends on that title and its links alone."""
    titles = Titles(words)
    start, end, names, is_known = _candidates(titles, links)
    row = titles.row_of_word[start]
    best = np.lexsort((-_scores(titles, start, end, names, is_known), row))
    best = best[places(row[best]) == 0]
    chosen = np.full(len(words), -1)
    chosen[row[best]] = best
    return names.take(pa.array(chosen, mask=chosen < 0))


def _listed(words: pa.Array, list_name: str) -> Mask:
    return pc.is_in(words, _list(list_name)).to_numpy(zero_copy_only=False)


@cache
def _list(name: str) -> pa.Array:
    return pa.array(shipped_toml("knowledge.products", "product_types.toml")[name].split())


def _candidates(titles: Titles, links: pa.Table) -> tuple[Positions, Positions, pa.Array, Mask]:
    """Return, in reading order, the linked products and the unexplained words that end like a product."""
    offset = titles.first_word[links["row"].to_numpy()]
    link_start, link_end = offset + links["start"].to_numpy(), offset + links["end"].to_numpy()
    mentions = links["mention"].combine_chunks()
    is_product = pc.equal(links["kind"], "product").fill_null(False).to_numpy() & ~_listed(mentions, "not_products")
    heads = _head(titles.words)
    ends_its_word = pc.equal(_head(mentions), heads.take(link_end - 1)).to_numpy(zero_copy_only=False)

    explains = pc.is_valid(links["kind"]).to_numpy() & ends_its_word
    depth = np.bincount(link_start[explains], minlength=len(titles.words) + 1)
    depth -= np.bincount(link_end[explains], minlength=len(depth))
    is_free = np.cumsum(depth)[:-1] == 0
    guess = np.flatnonzero(is_free & _listed(heads, "heads") & ~_listed(titles.words, "not_products"))

    # A lone 壳 or 器 completes the word before it. After a number (2瓶), a sign or nothing, it is a unit or a verb.
    is_lone, guessed = titles.word_lengths[guess] == 1, titles.words.take(guess)
    usable = ~is_lone
    if is_lone.any():  # the pattern is compiled at each use
        before = titles.words.take(np.maximum(guess - 1, 0))
        follows_a_word = pc.match_substring_regex(before, _ENDS_A_WORD).to_numpy(zero_copy_only=False)
        follows_a_word &= guess > titles.first_word[titles.row_of_word[guess]]
        usable |= follows_a_word & ~_listed(guessed, "asides")
        guessed = pc.binary_join_element_wise(pc.if_else(is_lone, before, ""), guessed, "")

    start = np.concatenate([link_start[is_product], (guess - is_lone)[usable]])
    end = np.concatenate([link_end[is_product], guess[usable] + 1])
    names = pa.concat_arrays([mentions.filter(is_product), guessed.filter(usable)])
    order = np.argsort(end, kind="stable")
    return start[order], end[order], names.take(order), order < is_product.sum()


def _head(words: pa.Array) -> pa.Array:
    return pc.utf8_slice_codeunits(words, -1)


def _scores(titles: Titles, start: Positions, end: Positions, names: pa.Array, is_known: Mask) -> np.ndarray:
    row = titles.row_of_word[start]
    position, length = start - titles.first_word[row], pc.utf8_length(names).to_numpy()
    heads = _head(names)
    head = pc.dictionary_encode(heads).indices.to_numpy()
    _, same_head, head_counts = np.unique(
        row * (head.max(initial=0) + 1) + head, return_inverse=True, return_counts=True
    )

    is_generic = _listed(names, "generic") | _listed(pc.utf8_slice_codeunits(names, -2), "generic_endings")
    is_spelt_out = titles.word_edges[end] - titles.word_edges[titles.first_word[row]] == end - titles.first_word[row]
    next_differs = (row[1:] == row[:-1]) & (head[1:] != head[:-1]) & ~is_generic[1:]
    is_modifier = np.zeros(len(row), bool)
    is_modifier[:-1] = next_differs & (start[1:] <= end[:-1]) & (end[1:] >= end[:-1])
    is_aside = (position > 0) & _listed(titles.words, "asides")[start - 1]
    following = titles.words.take(pa.array(end, mask=end == titles.first_word[row + 1]))
    is_aside |= _listed(following, "purposes") | _listed(pc.binary_join_element_wise(names, following, ""), "namesakes")
    is_accessory = _listed(heads, "accessory_heads") & ~is_aside & is_known
    has_accessory = np.bincount(row[is_accessory], minlength=len(titles.first_word))[row] > 0

    return (
        KNOWN * is_known
        + ECHO * np.minimum(head_counts[same_head] - 1, 3)
        + PER_CHARACTER * np.minimum(length, 4)
        + PER_WORD_BEFORE * position
        + PER_CANDIDATE_BEFORE * places(row)
        + ONE_CHARACTER * (length == 1)
        + MODIFIER * is_modifier
        + LEADING_NAME * (is_spelt_out & ~is_known)
        + GENERIC * is_generic
        + ASIDE * is_aside
        + HOST * (has_accessory & _listed(names, "hosts"))
    )
