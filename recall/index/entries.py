"""The part of indexing that shards: a product's entry depends on its own row, its links and the trained encoder."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from knowledge.linking.titles import LinkedTitles
from knowledge.text.segmenter import Segmenter
from knowledge.vectors.bags import incidence, singletons, vocabulary_of
from knowledge.vectors.encoder import Encoder
from knowledge.vectors.terms import find_terms
from knowledge.vectors.word_vectors import Matrix, unit
from recall.index.arrays import save_arrays, save_columns
from recall.search.lexical import gram_codes, joints, length_factors
from recall.search.primitives import to_fixed, to_short
from recall.shelves.restrictions import product_traits
from recall.shelves.variants import variant_keys

CELLS_AT_ONCE = 2**10


def save_entries(
    products: pa.Table, titles: LinkedTitles, entities: pa.Table, encoder: Encoder, segmenter: Segmenter, folder: Path
) -> None:
    """Write an entry for each product, in any order. Of `products` it reads the title, category and brand."""
    terms = find_terms(titles, entities, segmenter)
    vocabulary = terms.vocabulary()
    term_vectors = terms.word_weights(vocabulary) @ encoder.encode(vocabulary.to_pylist())
    descriptions = pc.binary_join(terms.descriptions, " ")
    vectors, directions = unit(terms.of_title @ term_vectors), unit(term_vectors)
    is_linked = pc.binary_length(descriptions).to_numpy() > 0
    codes, grams, term_grams = _grams(titles, terms.words)
    save_columns(folder, "terms", pa.table({"word": terms.words, "description": descriptions}))
    save_columns(folder, "labels", pa.table({"type": titles.types, "brand": _brands(products, titles)}))
    save_arrays(
        folder,
        traits=product_traits(products, titles),
        variants=variant_keys(products, titles),
        vectors=to_fixed(vectors),
        term_directions=to_short(directions),
        term_lengths=np.linalg.norm(term_vectors, axis=1),
        title_edges=terms.of_title.indptr.astype(np.int64),
        title_terms=terms.of_title.indices.astype(np.int32),
        title_weights=terms.of_title.data.astype(np.float16),
        title_affinities=_affinities(terms.of_title, is_linked, vectors, directions),
        grams_codes=codes,
        grams_edges=grams.indptr,
        grams_rows=grams.indices,
        grams_factors=length_factors(np.ones(len(codes), np.int32) @ grams),
        term_grams_codes=codes,
        term_grams_edges=term_grams.indptr,
        term_grams_rows=term_grams.indices,
    )


def _affinities(of_title: csr_array, is_linked: np.ndarray, vectors: Matrix, directions: Matrix) -> np.ndarray:
    """Return how like its title each linked term of a title is, from 0 to 255."""
    titles, terms = of_title.tocoo(copy=False).coords
    affinities, links = np.zeros(len(terms), np.float32), np.flatnonzero(is_linked[terms])
    for cells in np.array_split(links, len(links) // CELLS_AT_ONCE + 1):
        affinities[cells] = np.einsum("ij,ij->i", vectors[titles[cells]], directions[terms[cells]])
    return (255 * affinities.clip(0, 1)).astype(np.uint8)


def _brands(products: pa.Table, titles: LinkedTitles) -> pa.Array:
    """Sellers put the brand first, so the first word stands in where the catalog names no brand."""
    offsets = titles.words.offsets.to_numpy()
    leading = titles.words.values.take(pa.array(offsets[:-1], mask=np.diff(offsets) == 0))
    return pc.coalesce(pc.utf8_lower(products["brand"]), leading)


def _grams(titles: LinkedTitles, terms: pa.Array) -> tuple[np.ndarray, csr_array, csr_array]:
    """Return the codes of the grams, and the titles and the terms that hold each."""
    vocabulary = vocabulary_of(titles.words, singletons(terms))
    grams = pa.array([list(gram_codes(word)) for word in vocabulary.to_pylist()], pa.list_(pa.uint32()))
    word = pc.index_in(titles.words.flatten(), vocabulary).fill_null(-1).to_numpy()
    title = pc.list_parent_indices(titles.words).to_numpy()
    left = np.flatnonzero((title[:-1] == title[1:]) & (word[:-1] >= 0) & (word[1:] >= 0))
    is_joined, joint_codes = joints(vocabulary.to_pylist(), word[left], word[left + 1])
    codes = np.union1d(grams.flatten().to_numpy(), joint_codes)

    inner = np.searchsorted(codes, grams.flatten().to_numpy())
    words_of_gram = incidence(inner, pc.list_parent_indices(grams).to_numpy(), (len(codes), len(vocabulary)))
    titles_of_word = incidence(word[word >= 0], title[word >= 0], (len(vocabulary), len(titles)))
    joined = incidence(np.searchsorted(codes, joint_codes), title[left[is_joined]], (len(codes), len(titles)))
    of_word = words_of_gram.T.tocsr()
    of_title = titles_of_word.T.tocsr() @ of_word + joined.T.tocsr()
    of_term = of_word[pc.index_in(terms, vocabulary).to_numpy()]
    return codes, of_title.T.tocsr(), of_term.T.tocsr()  # turning it over sorts each gram's rows
