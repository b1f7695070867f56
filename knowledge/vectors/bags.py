"""Texts as rows of a sparse matrix, with a column for each word."""

from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from knowledge.vectors.encoder import Encoder
from knowledge.vectors.word_vectors import Matrix, unit

WordLists: TypeAlias = pa.ListArray | pa.ChunkedArray


def vocabulary_of(*texts: WordLists) -> pa.Array:
    """Return the distinct words of `texts`, sorted, without punctuation."""
    words = pc.unique(pa.chunked_array([pc.unique(pc.list_flatten(text)) for text in texts], pa.string()))
    return words.filter(pc.match_substring_regex(words, r"[\pL\pN]")).sort()


def incidence(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    """Return a matrix that is true in the given cells."""
    return csr_array((np.ones(len(rows), bool), (rows.astype(np.int32), columns.astype(np.int32))), shape)


def bags(texts: WordLists, vocabulary: pa.Array) -> csr_array:
    """Return which words of `vocabulary` each text has."""
    columns = pc.index_in(pc.list_flatten(texts), vocabulary)
    rows = pc.list_parent_indices(texts).filter(columns.is_valid())
    return incidence(rows.to_numpy(), columns.drop_null().to_numpy(), (len(texts), len(vocabulary))).astype(np.float32)


def singletons(words: pa.Array) -> pa.ListArray:
    """Make each word a text of its own."""
    return pa.ListArray.from_arrays(np.arange(len(words) + 1, dtype=np.int32), words)


def scale_rows(matrix: csr_array, factors: np.ndarray) -> csr_array:
    weights = matrix.data * np.repeat(factors, np.diff(matrix.indptr)).astype(np.float32)
    return csr_array((weights, matrix.indices, matrix.indptr), matrix.shape)


def encode_bags(texts: WordLists, encoder: Encoder) -> Matrix:
    """Return a unit vector for each text, or zeros if none of its words is known."""
    vocabulary = vocabulary_of(texts)
    return unit(bags(texts, vocabulary) @ encoder.encode(vocabulary.to_pylist()))
