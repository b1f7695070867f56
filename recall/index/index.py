"""An indexed catalog, mapped into memory. Everything in it is addressed by the product's row."""

from bisect import bisect_left
from collections import defaultdict
from functools import cached_property, lru_cache, partial
from itertools import combinations
from pathlib import Path

import numpy as np

from knowledge.linking.names import category_levels
from recall.index.arrays import load_arrays, load_columns, load_record
from recall.index.neighbours import Neighbours
from recall.search.credit import Wording
from recall.search.engine import Engine
from recall.search.primitives import Lists, Mask, Postings
from recall.search.search import Entries
from warehouse.errors import InputError

MOST_LEVELS = 8  # of a category
FORMAT = 3  # of the files in an index's folder
COMPILED_FROM = 5_000  # products
MASKS_KEPT = 16  # tags bar few sets of traits between them


def is_current(folder: Path) -> bool:
    """Whether this version of kgcopy can read the index, and so carry its entries over to the next."""
    return (folder / f"format-{FORMAT}").exists()


def _lacking(traits: np.ndarray, barred: int) -> Mask:
    """Mark the products that have none of the barred traits."""
    return traits & barred == 0


class Index:
    def __init__(self, folder: Path) -> None:
        if not is_current(folder):
            raise InputError(
                f"The index in {folder} was made by another version of kgcopy. "
                "Run `kgcopy refresh --catalog FILE` to make it anew; nothing is retrained."
            )
        self.folder = folder
        self.products = load_columns(folder, "products")
        self.traits, self.variants, self.types, self.families, self.brands, self.shops = load_arrays(
            folder, "traits", "variants", "types", "families", "brands", "shops"
        )
        self.categories, self.prices = load_arrays(folder, "categories", "prices")
        self.lacking = lru_cache(MASKS_KEPT)(partial(_lacking, self.traits))
        self.neighbours = Neighbours(folder)
        self.term_words = load_columns(folder, "terms")["word"]

        directions, lengths, factors = load_arrays(folder, "term_directions", "term_lengths", "grams_factors")
        edges, terms, weights = load_arrays(folder, "title_edges", "title_terms", "title_weights")
        links, holders = (load_record(folder, name, Lists) for name in ("links", "holders"))
        of_titles, of_terms = (load_record(folder, name, Postings) for name in ("grams", "term_grams"))
        linked = directions[: len(holders.edges) - 1]
        self.entries = Entries(self.neighbours.fixed, linked, links, holders, of_titles, factors)
        self.wording = Wording(Lists(edges, terms), weights.view(np.uint16), directions, lengths, of_terms)

    def __len__(self) -> int:
        return len(self.traits)

    @cached_property
    def engine(self) -> Engine:
        if len(self) < COMPILED_FROM:
            return Engine()
        from recall.search.compiled import compiled_engine

        return compiled_engine()

    def stay_cold(self) -> None:
        """Search with NumPy. The results are the same, and a few come sooner than the compiled code would load."""
        self.engine = Engine()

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
