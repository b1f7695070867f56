"""The phrases of some texts that might be tags, with the evidence about each."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from tagging.mining.new_words import LONGEST_WORD, MOST_PIECES, could_be_phrase
from tagging.mining.ngrams import BREAK, Ids, Ngrams, Stream, count_ngrams, encode

LEAST_ENTROPY = 0.5  # below it a phrase has one usual neighbour, and is part of something longer
MOST_CANDIDATES = 100_000


@dataclass(frozen=True)
class Candidates:
    phrases: list[str]
    pieces: list[tuple[str, ...]]  # the words of each phrase
    measures: NDArray[np.float32]  # (phrases, measures): count, cohesion, entropies, how often it fills a clause…
    contexts: sparse.csr_array  # (phrases, 2 × words): how often each word comes just before, and just after


def find_candidates(texts: pa.Table, new_words: pa.Table) -> Candidates:
    """Return the runs of `words` that are new words, or recur in varied company and are shaped like a phrase."""
    novelty = dict(zip(new_words["word"].to_pylist(), new_words["score"].to_pylist(), strict=True))
    stream = encode(texts["words"])
    known_types = pc.unique(texts["product_type"]).drop_null()
    types = pc.index_in(texts["product_type"], known_types).fill_null(-1).to_numpy() + 1
    pieces: list[tuple[str, ...]] = []
    measures, contexts = [], []
    for ngrams in count_ngrams(stream, MOST_PIECES, fewest=2):
        before, after = stream.ids[ngrams.starts - 1], stream.ids[ngrams.starts + ngrams.size]
        left, right = ngrams.entropy(before), ngrams.entropy(after)
        free = np.minimum(left, right) >= LEAST_ENTROPY
        runs = stream.spell(ngrams.first, ngrams.size)
        new = np.array([novelty.get("".join(run), 0.0) for run in runs])
        chosen = [at for at, run in enumerate(runs) if new[at] or (free[at] and _is_phrase(run))]
        pieces += [runs[at] for at in chosen]
        most = np.log(ngrams.counts)
        columns = [
            ngrams.counts,
            ngrams.entropy(types[stream.rows[ngrams.starts]]),  # of the product types that it is said of
            ngrams.cohesion,
            new,
            left / most,
            right / most,
            ngrams.mean(before == BREAK),
            ngrams.mean(after == BREAK),
            np.full(len(runs), ngrams.size),
        ]
        measures.append(np.column_stack(columns).astype(np.float32)[chosen])
        contexts.append(sparse.hstack([_tally(stream, ngrams, side) for side in (before, after)], "csr")[chosen])

    table = np.concatenate(measures)
    commonest: dict[str, int] = {}  # a phrase may be cut in several ways
    for at in np.argsort(-table[:, 0], kind="stable")[:MOST_CANDIDATES]:
        commonest.setdefault("".join(pieces[at]), at)
    kept = list(commonest.values())
    return Candidates(list(commonest), [pieces[at] for at in kept], table[kept], sparse.vstack(contexts, "csr")[kept])


def _is_phrase(run: tuple[str, ...]) -> bool:
    return 2 <= sum(map(len, run)) <= LONGEST_WORD and could_be_phrase(run)


def _tally(stream: Stream, ngrams: Ngrams, neighbours: Ids) -> sparse.csr_array:
    shape = (len(ngrams.counts), len(stream.vocabulary))
    return sparse.csr_array((np.ones(len(neighbours), np.float32), (ngrams.which, neighbours)), shape)
