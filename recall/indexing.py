"""Writing the index of a catalog. A product's entry depends on its own row, its links and the trained encoder."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knowledge.bags import incidence, vocabulary_of
from knowledge.encoder import Encoder
from knowledge.segmenter import Segmenter
from knowledge.terms import find_terms
from knowledge.titles import LinkedTitles
from knowledge.vectors import unit
from recall.arrays import save_arrays, save_columns
from recall.lexical import gram_codes, joints, length_factors
from recall.neighbours import save_neighbours
from recall.restrictions import product_traits
from recall.variants import variant_keys
from warehouse.progress import progress

SHOWN = ["id", "title", "price", "sales", "category", "brand", "shop", "url"]


def save_index(
    products: pa.Table, titles: LinkedTitles, entities: pa.Table, encoder: Encoder, segmenter: Segmenter, folder: Path
) -> None:
    """`products` is sorted by id, and `titles` follows it."""
    with progress("Indexing", 3, "parts") as bar:
        _save_products(products, titles, folder)
        bar.update()
        _save_vectors(titles, entities, encoder, segmenter, folder)
        bar.update()
        _save_postings(titles, folder)
        bar.update()


def _save_products(products: pa.Table, titles: LinkedTitles, folder: Path) -> None:
    save_columns(folder, "products", products.select(SHOWN).append_column("product_type", titles.types))
    save_arrays(
        folder,
        traits=product_traits(products, titles),
        variants=variant_keys(products, titles),
        types=_codes(titles.types),
        families=_codes(pc.utf8_slice_codeunits(titles.types, -1)),  # 长裙 and 连衣裙 are both 裙
        brands=_codes(pc.coalesce(pc.utf8_lower(products["brand"]), _leading_words(titles))),
        shops=_codes(products["shop"]),
    )


def _leading_words(titles: LinkedTitles) -> pa.Array:
    """Sellers put the brand first, so the first word stands in where the catalog names no brand."""
    has_words = np.diff(titles.words.offsets.to_numpy()) > 0
    return titles.words.values.take(pa.array(titles.words.offsets.to_numpy()[:-1], mask=~has_words))


def _codes(values: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Number the distinct values; unknown is -1."""
    return pc.index_in(values, pc.unique(values).drop_null()).fill_null(-1).to_numpy()


def _save_vectors(
    titles: LinkedTitles, entities: pa.Table, encoder: Encoder, segmenter: Segmenter, folder: Path
) -> None:
    terms = find_terms(titles, entities, segmenter)
    vocabulary = terms.vocabulary()
    term_vectors = terms.word_weights(vocabulary) @ encoder.encode(vocabulary.to_pylist())
    save_neighbours(unit(terms.of_title @ term_vectors), folder)
    save_columns(folder, "terms", pa.table({"word": terms.words}))
    save_arrays(
        folder,
        term_directions=unit(term_vectors),
        term_lengths=np.linalg.norm(term_vectors, axis=1),
        term_is_linked=pc.list_value_length(terms.descriptions).to_numpy() > 0,
        title_edges=terms.of_title.indptr,
        title_terms=terms.of_title.indices,
        title_weights=terms.of_title.data.astype(np.float16),
    )


def _save_postings(titles: LinkedTitles, folder: Path) -> None:
    vocabulary = vocabulary_of(titles.words)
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
    postings = words_of_gram @ titles_of_word + joined
    gram_counts = np.ones(len(codes), np.int32) @ postings
    save_arrays(
        folder,
        gram_codes=codes,
        gram_edges=postings.indptr,
        gram_rows=postings.indices,
        length_factors=length_factors(gram_counts),
    )
