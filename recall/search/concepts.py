"""What the knowledge base says of the words in tags: which goods serve a need, and what kind some goods are."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from knowledge.linking.names import name_key
from knowledge.vectors.word_vectors import Matrix
from recall.index.arrays import Rows, codes_of, load_columns, one_chunk, to_matrix
from recall.index.neighbours import UNIT

NEED, GOODS, ATTRIBUTE = "need", "goods", "attribute"


class Concept(NamedTuple):
    name: str
    role: str
    kind: str | None  # of a need: a scene, an audience, a style or a benefit
    is_own: bool  # the user described it
    listed: list[int]  # the items that its description lists; goods and attributes list themselves
    related: list[int]  # the goods that name it among their uses
    excluded: list[str]
    is_taught: bool = False  # only copy or demand has the word, and titles do not


class Taught(NamedTuple):
    name: str
    kind: str
    vector: Matrix


class Concepts:
    """An item is a phrase for some goods or an attribute, such as 加绒打底裤. Its head is the goods alone: 打底裤."""

    def __init__(self, folder: Path) -> None:
        concepts, keys, items = (load_columns(folder, name) for name in ("concepts", "concept_keys", "concept_items"))
        self.buyers = defaultdict[str, dict[str, int]](dict)  # tag -> product id -> how many of its buyers use the tag
        for lesson in load_columns(folder, "concept_lessons").to_pylist():
            self.buyers[name_key(lesson["tag"])][lesson["id"]] = lesson["buyers"]
        self._columns = [one_chunk(concepts[name]) for name in Concept._fields]
        self._read: dict[int, Concept] = {}
        self._vectors, self._item_vectors = to_matrix(concepts["vector"]), to_matrix(items["vector"])
        self._lists = np.flatnonzero(concepts["lists"].to_numpy())
        self.rows = dict(zip(keys["key"].to_pylist(), keys["row"].to_pylist(), strict=True))
        self._item_texts, self._heads = one_chunk(items["text"]), items["head"].to_numpy()
        self._item_kinds, kinds = codes_of(items["kind"])
        self.kind_names = kinds.to_pylist()

    def __getitem__(self, row: int) -> Concept:
        if row not in self._read:
            self._read[row] = Concept._make(column[row].as_py() for column in self._columns)
        return self._read[row]

    def find(self, key: str) -> Concept | None:
        return self[self.rows[key]] if key in self.rows else None

    def texts(self, items: Sequence[int]) -> list[str]:
        return [self._item_texts[item].as_py() for item in items]

    def vectors(self, keys: Sequence[str]) -> Matrix:
        """An unknown name has zeros."""
        vectors = np.zeros((len(keys), self._vectors.shape[1]), np.float32)
        for vector, key in zip(vectors, keys, strict=True):
            vector[:] = self._vectors[self.rows[key]] if key in self.rows else 0
        vectors /= UNIT
        return vectors

    def reach(self, vector: Matrix) -> float:
        """Return the root mean square of a vector's cosines with the items, in units of that of a random one."""
        return abs(len(vector) * float(vector @ self._moments @ vector)) ** 0.5

    def nearest_needs(self, vector: Matrix, count: int) -> list[tuple[Concept, float]]:
        """Return the needs that list goods and are most like the vector, with their similarities."""
        similarities = self._need_vectors @ vector
        count = min(count, len(similarities))
        nearest = np.argpartition(-similarities, count - 1)[:count]
        return [
            (self[int(self._lists[at])], float(similarities[at])) for at in nearest[np.argsort(-similarities[nearest])]
        ]

    def items(self, numbers: Sequence[int]) -> tuple[Matrix, Matrix, Rows]:
        """Return the vectors of some items, those of their heads, and their kinds as places in `kind_names` or -1."""
        rows = np.array(numbers, np.intp)
        phrases, heads = (self._item_vectors.take(at, axis=0) / np.float32(UNIT) for at in (rows, self._heads[rows]))
        return phrases, heads, self._item_kinds[rows]

    @cached_property
    def _moments(self) -> Matrix:
        sample = self._item_vectors[::4] / np.float32(UNIT)
        return sample.T @ sample / max(len(sample), 1)

    @cached_property
    def _need_vectors(self) -> Matrix:
        return self._vectors[self._lists] / np.float32(UNIT)
