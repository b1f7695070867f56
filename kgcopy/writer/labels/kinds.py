"""Kinds of copy: short titles, highlights by their length, and sentences by their subject."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.writer.labels.classifier import spread_labels
from kgcopy.writer.labels.names import rename
from kgcopy.writer.labels.seeds import label_table, seed_words
from knowledge.text.segmenter import Segmenter
from knowledge.vectors.word_vectors import WordVectors
from tagging.clauses import ends_sentence, split_clauses
from warehouse.reading.sifting import with_columns

HIGHLIGHTS = {"short_highlight": range(8, 21), "long_highlight": range(25, 46)}  # characters
SENTENCE = range(14, 61)
PAIRS_TO_CUT = 12_000
MOST_OF_A_KIND = 1_500


def label_kinds(pairs: pa.Table) -> pa.Array:
    """Return each whole copy's kind: the stated one, else a highlight if it is that short."""
    kinds = rename(pairs["kind"].combine_chunks(), label_table("kind_names"))
    lengths = pc.utf8_length(pairs["copy"]).combine_chunks()
    for kind, band in HIGHLIGHTS.items():
        kinds = pc.coalesce(kinds, pc.if_else(pc.is_in(lengths, pa.array(band, pa.int32())), kind, None))
    return kinds


def cut_excerpts(pairs: pa.Table, segmenter: Segmenter, vectors: WordVectors, seed: int) -> pa.Table:
    """Return rows of `pairs` whose copy is a short title, the opening of their copy, or one sentence of it."""
    rng = np.random.default_rng(seed)
    shuffled = pairs.take(rng.permutation(len(pairs)))
    titled = shuffled.filter(pc.field("short_title").is_valid())[:MOST_OF_A_KIND]
    pairs = pa.concat_tables([titled, shuffled.filter(pc.field("kind").is_null())[:PAIRS_TO_CUT]])
    cuts: list[tuple[int, str, str | None]]
    cuts = [(row, text, "short_title") for row, text in enumerate(titled["short_title"].to_pylist())]
    for row, copy in enumerate(pairs["copy"][len(titled) :].to_pylist(), len(titled)):
        cuts += [(row, *cut) for cut in _cuts(split_clauses(copy))]
    if not cuts:
        return pairs[:0]
    rows, texts, kinds = (list(column) for column in zip(*cuts, strict=True))
    words, kinds = segmenter.cut_all(texts), pa.array(kinds, pa.string())
    is_sentence = kinds.is_null()
    subjects = spread_labels(words.filter(is_sentence), kinds.filter(is_sentence), seed_words("kind"), vectors, seed)
    kinds = pc.replace_with_mask(kinds, is_sentence, subjects)
    usable = pc.if_else(pc.greater(pc.list_value_length(words), 0), kinds, None)
    firsts = [pc.indices_nonzero(pc.equal(usable, kind))[:MOST_OF_A_KIND] for kind in pc.unique(usable).drop_null()]
    kept = pa.concat_arrays([pa.array([], pa.uint64()), *firsts])
    columns = {"copy": pa.array(texts), "copy_words": words, "kind": kinds, "aspect": pa.nulls(len(kinds), pa.string())}
    excerpts = pairs.take(pa.array(rows).take(kept))
    return with_columns(excerpts, **{name: column.take(kept) for name, column in columns.items()}).cast(pairs.schema)


def _cuts(clauses: list[str]) -> Iterator[tuple[str, str | None]]:
    """Yield the longest opening that makes each kind of highlight, then the sentences, whose kind is unknown."""
    openings = [_closed(clauses[:count]) for count in range(1, min(len(clauses), 6))]
    for kind, band in HIGHLIGHTS.items():
        if fitting := [opening for opening in openings if len(opening) in band]:
            yield fitting[-1], kind
    start = 0
    for end, clause in enumerate(clauses, 1):
        if ends_sentence(clause) or end == len(clauses):
            if len(sentence := _closed(clauses[start:end])) in SENTENCE:
                yield sentence, None
            start = end


def _closed(clauses: list[str]) -> str:
    return "".join(clauses).strip().rstrip("，,；;。.！!～~") + "。"
