"""A snapshot's lists on disk. They are a stage that is made when first asked for, so no refresh waits for them."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from kgcopy.guard.law import Law
from kgcopy.rankings.reasons import Reason
from kgcopy.rankings.request import SHORTEST_LIST
from warehouse.errors import InputError
from warehouse.store.stages import is_made, load_table, stage_folder

if TYPE_CHECKING:
    from kgcopy.runtime.snapshot import Current

STAGE = "rankings"
MADE_FROM = ("index", "titles", "encoder", "lexicon", "knowledge")

_ABOUT = [("product_type", pa.string()), ("keywords", pa.list_(pa.string())), ("size", pa.int64())]
LISTS = pa.schema([("title", pa.string()), *_ABOUT, ("rows", pa.list_(pa.int64())), ("scores", pa.list_(pa.float32()))])
PLACES = pa.schema(
    [
        *[("list", pa.string()), ("list_rank", pa.int64()), *_ABOUT],
        *[("rank", pa.int64()), ("id", pa.string()), ("title", pa.string()), ("score", pa.float64())],
    ]
)


@dataclass(frozen=True)
class StoredList:
    title: str
    product_type: str
    keywords: list[str]
    size: int
    rows: np.ndarray  # of the index, in the order to show them
    scores: np.ndarray


def made_lists(current: Current, least: int = SHORTEST_LIST) -> Path:
    """Return the stage, making it if need be."""
    law = Law.load(current.store.root)
    recipe = _recipe(current, law, least)
    if not is_made(folder := stage_folder(current.store.stages, STAGE, *recipe)):
        from kgcopy.rankings.making import save_lists

        current.make_on_demand(STAGE, lambda into: save_lists(into, current, law, least), *recipe)
    return folder


def made_places(current: Current) -> pa.Table:
    """Return the SQL table `rankings`, which has no rows until this snapshot's lists have been asked for."""
    with suppress(InputError):  # a slip in the forbidden list must not stop a job
        recipe = _recipe(current, Law.load(current.store.root), SHORTEST_LIST)
        if is_made(folder := stage_folder(current.store.stages, STAGE, *recipe)):
            return load_table(folder, STAGE)
    return PLACES.empty_table()


def _recipe(current: Current, law: Law, least: int) -> list[object]:
    return [*(current.stages[name] for name in MADE_FROM), law, least]


@lru_cache(2)
def load_lists(folder: Path) -> list[StoredList]:
    table = load_table(folder, "lists")
    ranked = zip(*(table[name].to_numpy() for name in ("rows", "scores")), strict=True)
    about = table.drop_columns(["rows", "scores"]).to_pylist()
    return [StoredList(**facts, rows=rows, scores=scores) for facts, (rows, scores) in zip(about, ranked, strict=True)]


def load_best_sellers(folder: Path, count: int) -> list[tuple[int, Reason]]:
    """Return the first distinct products by sales: each one's row, and why no list holds it."""
    table = load_table(folder, "products")[:count]
    return list(zip(table["row"].to_pylist(), map(Reason, table["reason"].to_pylist()), strict=True))
