"""The clause store: vetted clauses by pair, and the vectors that find the pairs nearest to a product."""

import json
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from kgcopy.copywriting.vetted.vetting import Vetter
from kgcopy.guard.claims import Claim, Claims
from knowledge.vectors.encoder import Encoder
from knowledge.vectors.word_vectors import Matrix, unit
from warehouse.store.stages import load_table, save_tables

WORDS = pa.list_(pa.string())
CLAUSES = pa.schema(
    [
        ("pair", pa.int32()),
        *[(name, WORDS) for name in ("words", "needs", "loose")],
        *[(name, pa.bool_()) for name in ("everyday", "follows", "starts", "ends")],
    ]
)
TERMS_FILE, VECTORS_FILE = "terms.json", "vectors.npy"
SOURCES_KEPT = 30_000
PRODUCTS_AT_ONCE = 128


class Clause(NamedTuple):
    words: list[str]
    needs: list[Claim]
    loose: list[str]
    everyday: bool
    follows: bool
    starts: bool
    ends: bool


class Source(NamedTuple):
    """One pair that clauses came from."""

    title: str
    product_type: str | None
    clauses: list[Clause]
    loose: frozenset[str]


def product_vectors(encoder: Encoder, titles: Sequence[Sequence[str]], types: Sequence[str | None]) -> Matrix:
    """Half the title and half its product type, so that a product's neighbours are first of all the same thing."""
    whole = unit(np.array([encoder.encode(list(dict.fromkeys(words))).sum(0) for words in titles]))
    return unit(whole + 0.6 * unit(encoder.encode([name or "" for name in types])))


def save_store(folder: Path, pairs: pa.Table, vetter: Vetter, encoder: Encoder) -> None:
    """`pairs` has each pair's record, `title_words`, `copy_words`, `product_type` and `traits`."""
    parts, vectors, first = [], [], 0
    for batch in pairs.to_batches(2_000):
        rows = batch.to_pylist()
        clauses = [clause | {"pair": at} for at, pair in enumerate(rows, first) for clause in vetter.clauses(pair)]
        parts.append(pa.Table.from_pylist(clauses, CLAUSES))
        vectors.append(product_vectors(encoder, batch["title_words"].to_pylist(), batch["product_type"].to_pylist()))
        first += len(rows)
    save_tables(folder, clauses=pa.concat_tables(parts), sources=pairs.select(["title", "product_type", "traits"]))
    np.save(folder / VECTORS_FILE, np.concatenate(vectors))
    (folder / TERMS_FILE).write_text(json.dumps(vetter.claims.terms, ensure_ascii=False), "utf-8")


class ClauseStore:
    def __init__(self, folder: Path) -> None:
        self.claims = Claims(json.loads((folder / TERMS_FILE).read_bytes()))
        self._vectors = np.asarray(np.load(folder / VECTORS_FILE, mmap_mode="r"))
        sources, clauses = load_table(folder, "sources"), load_table(folder, "clauses")
        self._titles, self.traits = sources["title"].to_pylist(), sources["traits"].to_pylist()
        self.types: list[str | None] = sources["product_type"].to_pylist()
        self._edges = np.searchsorted(clauses["pair"].to_numpy(), np.arange(len(sources) + 1))
        self._clauses = clauses.drop_columns("pair").to_struct_array().combine_chunks()
        self.source = lru_cache(SOURCES_KEPT)(self._read_source)

    def nearest(self, vectors: Matrix, count: int, least: float) -> Iterator[tuple[float, list[tuple[int, float]]]]:
        """Yield each product's highest cosine, and its nearest pairs of at least that cosine: rows and cosines."""
        for first in range(0, len(vectors), PRODUCTS_AT_ONCE):
            for cosines in vectors[first : first + PRODUCTS_AT_ONCE] @ self._vectors.T:
                rows = np.flatnonzero(cosines >= least)
                rows = rows[np.argsort(-cosines[rows], kind="stable")[:count]]
                yield float(cosines.max()), [*zip(rows.tolist(), cosines[rows].tolist(), strict=True)]

    def _read_source(self, row: int) -> Source:
        clauses = [
            read_clause(**fields) for fields in self._clauses[self._edges[row] : self._edges[row + 1]].to_pylist()
        ]
        loose = frozenset(word for clause in clauses for word in clause.loose)
        return Source(self._titles[row], self.types[row], clauses, loose)


def read_clause(needs: list[str], **fields: Any) -> Clause:
    return Clause(needs=list(map(_claim, needs)), **fields)


@lru_cache(SOURCES_KEPT)
def _claim(need: str) -> Claim:
    return Claim(*need.split(":", 1))
