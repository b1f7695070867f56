"""An indexed catalog, mapped into memory. Everything in it is addressed by the product's row."""

from bisect import bisect_left
from collections import defaultdict
from functools import cached_property, lru_cache, partial
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from knowledge.linking.names import category_levels
from knowledge.vectors.word_vectors import Matrix
from recall.index.arrays import Lists, Mask, Rows, load_columns, one_chunk, to_matrix
from recall.index.neighbours import Neighbours, from_bytes
from recall.index.postings import Postings
from warehouse.errors import InputError

MOST_LEVELS = 8  # of a category
FORMAT = 5  # of the files in an index's folder
MASKS_KEPT = 16  # tags bar few sets of traits between them


def is_current(folder: Path) -> bool:
    """Whether this version of kgcopy can read the index, and so carry its entries over to the next."""
    return (folder / f"format-{FORMAT}").exists()


def _lacking(traits: np.ndarray, on_sale: Mask, barred: int) -> Mask:
    """Mark the products that are on sale and have none of the barred traits."""
    return (traits & barred == 0) & on_sale


def _kind_codes(known: list[str], names: tuple[str, ...]) -> Rows:
    """Return the code of each broader kind, or -1 if the catalog has none of it. One more -1 follows."""
    return np.array([*(known.index(name) if name in known else -1 for name in names), -1])


class Index:
    def __init__(self, folder: Path) -> None:
        if not is_current(folder):
            raise InputError(
                f"The index in {folder} was made by another version of kgcopy. "
                "Run `kgcopy refresh --catalog FILE` to make it anew; nothing is retrained."
            )
        self.folder = folder
        entries, terms, names, offers, codes = (
            load_columns(folder, name) for name in ("entries", "terms", "names", "offers", "codes")
        )
        shown = offers.drop_columns(["shops", "on_sale"]).append_column("product_type", entries["type"])
        self.products = pa.table([*names.columns, *shown.columns], [*names.column_names, *shown.column_names])
        self.traits, self.variants = entries["traits"].to_numpy(), entries["variant"].to_numpy()
        # Products of one type, brand and so on share a number, and unknown is -1.
        self.types, self.families, self.brands, self.categories, self.kinds = (
            codes[name].to_numpy() for name in ("types", "families", "brands", "categories", "kinds")
        )
        self.kind_names: list[str] = load_columns(folder, "kinds")["name"].to_pylist()
        self.kind_codes = lru_cache(MASKS_KEPT)(partial(_kind_codes, self.kind_names))
        self.confidences = entries["confidence"].to_numpy()  # in the type
        self.is_goods, self._types = entries["is_goods"].to_numpy(), load_columns(folder, "types")
        self.shops, self.on_sale = offers["shops"].to_numpy(), offers["on_sale"].to_numpy()
        self.lacking = lru_cache(MASKS_KEPT)(partial(_lacking, self.traits, self.on_sale))

        self.neighbours = Neighbours(folder, to_matrix(entries["vector"]))
        self.title_grams, self.term_grams = Postings(folder, "title_grams"), Postings(folder, "term_grams")
        self._gram_edges = Lists.of(entries["grams"]).edges
        self.title_terms = Lists.of(entries["terms"])
        self.term_words, self.term_lengths = one_chunk(terms["word"]), terms["length"].to_numpy()
        self._term_directions = to_matrix(terms["direction"])

    def __len__(self) -> int:
        return len(self.traits)

    def titles(self, rows: Rows) -> list[str]:
        return self.products["title"].take(rows).to_pylist()

    def listing(self, row: int) -> dict[str, Any]:
        return self.products.slice(row, 1).to_pylist()[0]

    def term_directions(self, terms: Rows) -> Matrix:
        return from_bytes(self._term_directions, terms)

    def type_vectors(self, types: Rows) -> Matrix:
        """An unknown type has zeros."""
        return from_bytes(self._type_vectors, types)

    @cached_property
    def type_names(self) -> np.ndarray:
        """By code. An unknown type has the last name, which is empty."""
        return np.array([*self._types["name"].to_pylist(), ""])

    @cached_property
    def _type_vectors(self) -> np.ndarray:
        return np.pad(to_matrix(self._types["vector"]), ((0, 1), (0, 0)))

    @cached_property
    def gram_counts(self) -> np.ndarray:
        """Each title's, up to 255: single bytes fit the CPU's cache."""
        return np.diff(self._gram_edges).clip(max=255).astype(np.uint8)

    @cached_property
    def log_sales(self) -> np.ndarray:
        return np.log1p(self.products["sales"].fill_null(0).to_numpy().clip(0))

    @cached_property
    def has_prices(self) -> bool:
        return self.products["price"].null_count < len(self)

    @cached_property
    def prices(self) -> np.ndarray:
        """An unknown price is NaN."""
        return self.products["price"].to_numpy()

    @cached_property
    def category_codes(self) -> dict[str, list[int]]:
        """For each run of levels, such as 女装 or 女装/外套, the codes of the categories that have it."""
        codes = defaultdict(list)
        for code, name in enumerate(load_columns(self.folder, "categories")["name"].to_pylist()):
            levels = category_levels(name)[:MOST_LEVELS]
            for first, last in combinations(range(len(levels) + 1), 2):
                codes["/".join(levels[first:last])].append(code)
        return dict(codes)

    def row_of(self, product_id: str) -> int | None:
        ids = self.products["id"]
        row = bisect_left(ids, product_id, key=str)
        return row if row < len(ids) and ids[row].as_py() == product_id else None
