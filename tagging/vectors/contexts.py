"""What a word means, from the texts that use it and nothing else. It takes no training.

A tag's context is the titles that it is said of, its clauses and its neighbours. The first two give a vector
directly. All three also find the known tags that are used most like it, which lend theirs.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import normalize

from knowledge.ragged import ranges
from knowledge.vectors.bags import WordLists, bags, vocabulary_of
from knowledge.vectors.word_vectors import Matrix, unit

REACH = 6  # words on each side, within the clause


@dataclass(frozen=True)
class Contexts:
    """Each matrix is (tags, vocabulary), and counts the distinct titles or the mentions that have a word."""

    vocabulary: pa.Array
    titles: sparse.csr_array
    clauses: sparse.csr_array
    before: sparse.csr_array
    after: sparse.csr_array
    mentions: NDArray[np.integer]


def find_contexts(tags: Sequence[str], words: WordLists, titles: WordLists, mentions: pa.Table) -> Contexts:
    """`words` and `titles` have a row a text, and `mentions` are the tags' `MENTIONS` in the words."""
    vocabulary = vocabulary_of(words, titles)
    tag = pc.index_in(mentions["tag"], pa.array(tags, pa.string())).to_numpy()
    row, shape = mentions["row"].to_numpy(), (len(tags), len(vocabulary))
    start, end, low, high = clause_spans(words, mentions)
    word = pc.index_in(pc.list_flatten(words), vocabulary).fill_null(-1).to_numpy()

    def tally(firsts: NDArray, lasts: NDArray) -> sparse.csr_array:
        places = (np.repeat(tag, lasts - firsts), word[ranges(firsts, lasts - firsts)])
        return sparse.csr_array((np.ones(len(places[0]), np.float32), places), shape)

    joined = pc.binary_join(titles, " ")
    alike = pc.index_in(joined, joined).to_numpy()  # a product with a hundred reviews counts once
    said_of = sparse.csr_array((np.ones(len(tag), np.float32), (tag, alike[row])), (len(tags), len(titles))).sign()
    return Contexts(
        vocabulary,
        said_of @ bags(titles, vocabulary),
        tally(np.maximum(start - REACH, low), start) + tally(end, np.minimum(end + REACH, high)),
        tally(np.maximum(start - 1, low), start),
        tally(end, np.minimum(end + 1, high)),
        np.bincount(tag, minlength=len(tags)),
    )


def clause_spans(words: WordLists, mentions: pa.Table) -> tuple[NDArray, NDArray, NDArray, NDArray]:
    """Return where each mention starts and ends, and where its clause does, as places in the flattened words."""
    firsts = np.append(0, np.cumsum(pc.list_value_length(words).to_numpy()))
    is_mark = ~pc.match_substring_regex(pc.list_flatten(words), r"[\pL\pN]").to_numpy(zero_copy_only=False)
    marks, row = np.concatenate([[-1], np.flatnonzero(is_mark), firsts[-1:]]), mentions["row"].to_numpy()
    start, end = (firsts[row] + mentions[edge].to_numpy() for edge in ("start", "end"))
    low = np.maximum(marks[np.searchsorted(marks, start) - 1] + 1, firsts[row])
    return start, end, low, np.minimum(marks[np.searchsorted(marks, end)], firsts[row + 1])


def lifts(counts: sparse.csr_array) -> sparse.csr_array:
    """Weigh each word by how much oftener it goes with this tag than with any (positive PMI), and by its count."""
    weights = counts.tocoo()
    expected = counts.sum(axis=1)[weights.row] * counts.sum(axis=0)[weights.col] / max(counts.sum(), 1)
    weights.data = (np.sqrt(weights.data) * np.maximum(np.log(weights.data / (expected + 0.1)), 0)).astype(np.float32)
    return normalize(weights.tocsr())


def centred(counts: sparse.csr_array, vectors: Matrix) -> Matrix:
    """Return the direction of each tag's mean word from the mean word of all tags."""
    sums, sizes = counts @ vectors, counts.sum(axis=1)[:, None]
    return unit(sums - sizes * sums.sum(axis=0) / (sizes.sum() + 100))
