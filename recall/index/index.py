"""An indexed catalog, mapped into memory. Everything in it is addressed by the product's row."""

from bisect import bisect_left
from collections import defaultdict
from functools import cached_property, lru_cache, partial
from itertools import combinations
from pathlib import Path

import numpy as np
import pyarrow as pa

from knowledge.linking.names import category_levels
from recall.index.arrays import Lists, Mask, load_columns, one_chunk, to_matrix
from recall.index.neighbours import Neighbours
from recall.index.postings import Postings
from warehouse.errors import InputError

MOST_LEVELS = 8  # of a category
FORMAT = 4  # of the files in an index's folder
MASKS_KEPT = 16  # tags bar few sets of traits between them


def is_current(folder: Path) -> bool:
    """Whether this version of kgcopy can read the index, and so carry its entries over to the next."""
    return (folder / f"format-{FORMAT}").exists()


def _lacking(traits: np.ndarray, on_sale: Mask, barred: int) -> Mask:
    """Mark the products that are on sale and have none of the barred traits."""
    return (traits & barred == 0) & on_sale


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
        self.types, self.families, self.brands, self.categories = (
            codes[name].to_numpy() for name in ("types", "families", "brands", "categories")
        )
        self.shops, self.on_sale = offers["shops"].to_numpy(), offers["on_sale"].to_numpy()
        self.lacking = lru_cache(MASKS_KEPT)(partial(_lacking, self.traits, self.on_sale))

        self.neighbours = Neighbours(folder, to_matrix(entries["vector"]))
        self.title_grams, self.term_grams = Postings(folder, "title_grams"), Postings(folder, "term_grams")
        self.gram_edges = Lists.of(entries["grams"]).edges
        self.title_terms = Lists.of(entries["terms"])
        self.term_words, self.term_vectors = one_chunk(terms["word"]), to_matrix(terms["vector"])

    def __len__(self) -> int:
        return len(self.traits)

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
