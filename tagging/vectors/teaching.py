"""Giving coined words their vectors from the copy and the demand that use them."""

from collections.abc import Sequence
from statistics import mode
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from knowledge.linking.names import name_key
from knowledge.vectors.encoder import Encoder
from knowledge.vectors.word_vectors import WordVectors, unit
from tagging.vectors.contexts import Contexts, context_vectors

SPELLING_SHARE = 0.15  # beside its context, for a new word that the vectors know only by its characters
LEAST_LIKENESS = 0.75  # of a coined word and the tag that is proposed as its synonym
FEWEST_USES = 5  # of that tag
VOTERS = 5  # the nearest tags, which give a new word its kind


class Source(NamedTuple):
    tags: pa.Table  # with `tag`, `kind`, `coined` and `arrived`
    contexts: Contexts


def teach(vectors: WordVectors, sources: Sequence[Source], encoder: Encoder) -> tuple[WordVectors, pa.Table]:
    """Return the vectors with those of coined words replaced, and these words' `tag`, `kind` and `synonym_of`."""
    coined = {row["tag"]: row for source in sources for row in source.tags.to_pylist() if row["coined"]}
    rows = [vectors.rows[name_key(word)] for word in coined]
    known, taught, uses = vectors.matrix.copy(), np.zeros_like(vectors.matrix), np.zeros(len(vectors.words))
    known[rows] = 0
    for tags, contexts in sources:
        own = [vectors.rows[name_key(tag)] for tag in tags["tag"].to_pylist()]
        taught[own] += np.sqrt(contexts.mentions)[:, None] * context_vectors(contexts, encoder, known[own])
        uses[own] += contexts.mentions

    shares = [SPELLING_SHARE if it["arrived"] and word not in encoder.words.rows else 1 for word, it in coined.items()]
    matrix = vectors.matrix.copy()
    matrix[rows] = unit(unit(taught[rows]) + np.array(shares)[:, None] * matrix[rows])
    likeness = matrix[rows] @ known.T * (uses >= FEWEST_USES)
    synonyms = [vectors.words[row.argmax()] if row.max() >= LEAST_LIKENESS else None for row in likeness]
    kind_of = {name_key(it["tag"]): it["kind"] for source in sources for it in source.tags.to_pylist()}
    kinds = []
    for it, row in zip(coined.values(), likeness, strict=True):
        votes = [kind_of[vectors.words[at]] for at in np.argsort(-row, kind="stable")[:VOTERS] if row[at] > 0]
        kinds.append(mode(votes) if it["arrived"] and votes else it["kind"])
    columns = {"tag": list(coined), "kind": kinds, "synonym_of": synonyms}
    return WordVectors(vectors.words, matrix), pa.table(columns, pa.schema(dict.fromkeys(columns, pa.string())))
