"""The part of indexing that shards: a product's entry depends on its own row, its links and the trained encoder."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knowledge.text.segmenter import Segmenter
from knowledge.vectors.bags import encode_bags, incidence, vocabulary_of
from knowledge.vectors.encoder import Encoder
from knowledge.vectors.terms import find_terms
from knowledge.vectors.word_vectors import unit
from recall.index.arrays import Lists, save_columns, to_column
from recall.index.grams import spanning_pairs, word_grams
from recall.index.neighbours import to_bytes
from recall.shelves.restrictions import product_traits
from recall.shelves.variants import variant_keys

if TYPE_CHECKING:  # a cold recall need not load the linker
    from knowledge.linking.titles import LinkedTitles


def save_entries(
    products: pa.Table, titles: LinkedTitles, entities: pa.Table, encoder: Encoder, segmenter: Segmenter, folder: Path
) -> None:
    """Write an entry for each product, and the terms that they refer to.

    Of `products` it reads the category and the brand.
    """
    terms = find_terms(titles, entities, segmenter)
    vocabulary = terms.vocabulary()
    term_vectors = terms.word_weights(vocabulary) @ encoder.encode(vocabulary.to_pylist())
    of_terms = {
        "word": terms.words,
        "description": pc.binary_join(terms.descriptions, " "),
        "direction": to_column(to_bytes(unit(term_vectors))),
        "length": np.linalg.norm(term_vectors, axis=1),
        "grams": _word_grams(terms.words),
    }
    terms.of_title.sort_indices()
    types = pc.unique(titles.types).drop_null().sort()
    usual_names = pc.coalesce(titles.products["canonical"].take(pc.index_in(types, titles.types)), types)
    type_vectors = to_column(to_bytes(encode_bags(segmenter.cut_all(usual_names.to_pylist()), encoder)))
    entries = {
        "vector": to_column(to_bytes(unit(terms.of_title @ term_vectors))),
        "terms": Lists(terms.of_title.indptr, terms.of_title.indices.astype(np.int32)).to_arrow(),
        "grams": _title_grams(titles.words),
        "type": titles.types,
        "kind": titles.products["broader_kind"],
        "confidence": titles.products["confidence"],
        "is_goods": titles.products["is_goods"],
        "brand": _brands(titles),
        "traits": product_traits(products, titles),
        "variant": variant_keys(
            titles.products.drop_columns("brand").append_column("brand", products["brand"]), titles.words
        ),
    }
    save_columns(folder, "terms", pa.table(of_terms))
    save_columns(folder, "types", pa.table({"name": types, "vector": type_vectors}))
    save_columns(folder, "entries", pa.table(entries))


def _brands(titles: LinkedTitles) -> pa.Array:
    """Sellers put the brand first, so the first word stands in where the reader finds no brand."""
    offsets = titles.words.offsets.to_numpy()
    leading = titles.words.values.take(pa.array(offsets[:-1], mask=np.diff(offsets) == 0))
    return pc.coalesce(titles.products["brand"], leading)


def _word_grams(words: pa.Array) -> pa.ListArray:
    return pa.array(map(word_grams, words.to_pylist()), pa.list_(pa.int32()))


def _title_grams(titles: pa.ListArray) -> pa.ListArray:
    """Return the distinct grams of each title: those of its words, and the pairs that span two."""
    vocabulary = vocabulary_of(titles)
    grams = _word_grams(vocabulary)
    word = pc.index_in(titles.flatten(), vocabulary).fill_null(-1).to_numpy()
    title = pc.list_parent_indices(titles).to_numpy()
    left = np.flatnonzero((title[:-1] == title[1:]) & (word[:-1] >= 0) & (word[1:] >= 0))
    is_joined, spanning = spanning_pairs(vocabulary.to_pylist(), word[left], word[left + 1])
    codes = np.union1d(grams.flatten().to_numpy(), spanning)

    inner = np.searchsorted(codes, grams.flatten().to_numpy())
    of_word = incidence(pc.list_parent_indices(grams).to_numpy(), inner, (len(vocabulary), len(codes)))
    words_of_title = incidence(title[word >= 0], word[word >= 0], (len(titles), len(vocabulary)))
    joined = incidence(title[left[is_joined]], np.searchsorted(codes, spanning), (len(titles), len(codes)))
    of_title = words_of_title @ of_word + joined
    of_title.sort_indices()
    return Lists(of_title.indptr, codes[of_title.indices]).to_arrow()
