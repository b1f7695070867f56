"""What a word means, from the texts that use it and nothing else.

A tag's context is the mean of the titles that it is said of, and the mean of its clauses. One ridge regression, fitted
on the tags that have a vector, turns a context into a vector (à la carte embedding, Khodak et al. 2018).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from knowledge.ragged import ranges
from knowledge.vectors.bags import WordLists, bags, incidence, vocabulary_of
from knowledge.vectors.encoder import Encoder
from knowledge.vectors.word_vectors import Matrix, unit

REACH = 6  # words on each side, within the clause
PLAIN_SHARE = 0.3  # of the two means in a vector; the regression learns what to add, and with few tags adds little
PENALTY = 0.5
FEW_TAGS = 30
FEWEST_MENTIONS, ENOUGH_MENTIONS = 3, 50  # for a known tag to count in the regression, and to count in full


@dataclass(frozen=True)
class Contexts:
    vocabulary: pa.Array
    titles: sparse.csr_array  # (tags, vocabulary): the distinct titles that have a word
    clauses: sparse.csr_array
    mentions: NDArray[np.integer]


def find_contexts(tags: Sequence[str], words: WordLists, titles: WordLists, mentions: pa.Table) -> Contexts:
    """`words` and `titles` have a row a text, and `mentions` are the tags' `MENTIONS` in the words."""
    vocabulary = vocabulary_of(words, titles)
    tag = pc.index_in(mentions["tag"], pa.array(tags, pa.string())).to_numpy()
    start, end, low, high = clause_spans(words, mentions)
    word = pc.index_in(pc.list_flatten(words), vocabulary).fill_null(-1).to_numpy()

    def tally(firsts: NDArray, lasts: NDArray) -> sparse.csr_array:
        places = (np.repeat(tag, lasts - firsts), word[ranges(firsts, lasts - firsts)])
        return sparse.csr_array((np.ones(len(places[0]), np.float32), places), (len(tags), len(vocabulary)))

    joined = pc.binary_join(titles, " ")
    title = pc.index_in(joined, joined).to_numpy()[mentions["row"].to_numpy()]  # a much reviewed product counts once
    said_of = incidence(tag, title, (len(tags), len(titles))).astype(np.float32)
    clauses = tally(np.maximum(start - REACH, low), start) + tally(end, np.minimum(end + REACH, high))
    return Contexts(vocabulary, said_of @ bags(titles, vocabulary), clauses, np.bincount(tag, minlength=len(tags)))


def clause_spans(words: WordLists, mentions: pa.Table) -> tuple[NDArray, NDArray, NDArray, NDArray]:
    """Return where each mention starts and ends, and where its clause does, as places in the flattened words."""
    firsts = np.append(0, np.cumsum(pc.list_value_length(words).to_numpy()))
    is_mark = ~pc.match_substring_regex(pc.list_flatten(words), r"[\pL\pN]").to_numpy(zero_copy_only=False)
    marks, row = np.concatenate([[-1], np.flatnonzero(is_mark), firsts[-1:]]), mentions["row"].to_numpy()
    start, end = (firsts[row] + mentions[edge].to_numpy() for edge in ("start", "end"))
    low = np.maximum(marks[np.searchsorted(marks, start) - 1] + 1, firsts[row])
    return start, end, low, np.minimum(marks[np.searchsorted(marks, end)], firsts[row + 1])


def context_vectors(contexts: Contexts, encoder: Encoder, known: Matrix) -> Matrix:
    """Return a unit vector for each tag. `known` has the vectors to learn from, and zeros for the other tags."""
    vectors = encoder.encode(contexts.vocabulary.to_pylist())
    titles, clauses = (_centred(counts, vectors) for counts in (contexts.titles, contexts.clauses))
    plain, means = PLAIN_SHARE * (titles + clauses), np.hstack([titles, clauses])
    is_example = known.any(axis=1) & (contexts.mentions >= FEWEST_MENTIONS)
    weighted = means.T * (is_example * np.minimum(contexts.mentions / ENOUGH_MENTIONS, 1))
    correction = np.linalg.solve(weighted @ means + PENALTY * np.eye(len(weighted)), weighted @ (known - plain))
    return unit(plain + means @ correction)


def _centred(counts: sparse.csr_array, vectors: Matrix) -> Matrix:
    """Return the direction of each tag's mean word from the mean word of all tags, of which few tags say little."""
    sums, sizes = counts @ vectors, counts.sum(axis=1)[:, None]
    tags = np.count_nonzero(sizes)
    return unit(sums - sizes * sums.sum(axis=0) / max(sizes.sum(), 1) * tags / (tags + FEW_TAGS))
