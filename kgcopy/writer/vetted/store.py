"""The clause store: vetted clauses by pair, and the vectors that find the pairs nearest to a product."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from kgcopy.writer.guard.claims import Claim, Claims
from kgcopy.writer.vetted.vetting import Vetter
from knowledge.encoder import Encoder
from knowledge.vectors import Matrix, unit
from warehouse.stages import load_table, save_tables

WORDS = pa.list_(pa.string())
CLAUSES = pa.schema(
    [
        ("pair", pa.int32()),
        *[(name, WORDS) for name in ("words", "needs", "loose")],
        *[(name, pa.bool_()) for name in ("everyday", "follows", "starts", "ends")],
    ]
)
TERMS_FILE, VECTORS_FILE = "terms.json", "vectors.npy"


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
    traits: int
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
        self._vectors = np.load(folder / VECTORS_FILE)
        self._sources, clauses = load_table(folder, "sources"), load_table(folder, "clauses")
        self._edges = np.searchsorted(clauses["pair"].to_numpy(), np.arange(len(self._sources) + 1))
        self._clauses = clauses.drop_columns("pair").combine_chunks()
        self.source = lru_cache(30_000)(self._read_source)

    def __len__(self) -> int:
        return len(self._sources)

    def nearest(self, vectors: Matrix, count: int) -> tuple[NDArray[np.intp], Matrix]:
        """Return the rows of the nearest pairs and their cosines, nearest first: (products, count) each."""
        cosines = vectors @ self._vectors.T
        rows = np.argpartition(-cosines, min(count, len(self)) - 1)[:, :count]
        rows = np.take_along_axis(rows, np.lexsort((rows, -np.take_along_axis(cosines, rows, 1))), 1)
        return rows, np.take_along_axis(cosines, rows, 1)

    def _read_source(self, row: int) -> Source:
        clauses = [
            read_clause(**fields) for fields in self._clauses[self._edges[row] : self._edges[row + 1]].to_pylist()
        ]
        loose = frozenset(word for clause in clauses for word in clause.loose)
        return Source(**self._sources.slice(row, 1).to_pylist()[0], clauses=clauses, loose=loose)


def read_clause(needs: list[str], **fields: Any) -> Clause:
    return Clause(needs=[Claim(*need.split(":", 1)) for need in needs], **fields)
