"""Which rows differ between two tables, each sorted by its unique ids."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.catalog import load_catalog, with_every
from warehouse.inputs import DESCRIBING
from warehouse.store.stages import count_rows
from warehouse.tall import take_rows

PLACE = ("file", "line")
ORIGIN = (*PLACE, "batch")  # a row that has only moved has not changed
MOST_HELD = 100_000  # differing rows


@dataclass(frozen=True)
class Comparison:
    """Masks are over the new table, but for `is_gone` and `is_outdated`, which are over the old."""

    earlier: np.ndarray  # each row's place in the old table, or -1
    old_size: int
    differs: dict[str, np.ndarray]  # for each column in which any kept row differs
    # The outdated rows and the fresh ones, if they are few. A few scattered rows cost as much to load as all of them.
    differing: tuple[pa.Table, pa.Table] | None = None

    def differs_in(self, columns: Iterable[str]) -> np.ndarray:
        masks = [self.differs[name] for name in columns if name in self.differs]
        return np.logical_or.reduce([np.zeros(len(self.earlier), bool), *masks])

    def is_left_by(self, is_kept: np.ndarray) -> np.ndarray:
        """Mark the old rows that none of these new rows continues."""
        return ~_mask(self.earlier[is_kept], self.old_size)

    @property
    def is_added(self) -> np.ndarray:
        return self.earlier < 0

    @property
    def is_changed(self) -> np.ndarray:
        return self.differs_in(self.differs.keys() - ORIGIN)

    @property
    def is_fresh(self) -> np.ndarray:
        return self.is_added | self.is_changed

    @property
    def is_described_anew(self) -> np.ndarray:
        return self.is_added | self.differs_in(DESCRIBING)

    @property
    def is_gone(self) -> np.ndarray:
        return self.is_left_by(~self.is_added)

    @property
    def is_outdated(self) -> np.ndarray:
        return self.is_left_by(~self.is_fresh)


# Linking, the list of changes and the analysts' file all ask about the same two catalogs. An input's stage is named by
# its content, so the answer cannot go out of date.
_latest: dict[tuple[str, str], Comparison] = {}


def compare_catalogs(old: Path, new: Path) -> Comparison:
    if old == new:
        size = count_rows(old, "products")
        return Comparison(np.arange(size), size, {})
    found = _latest.get((old.name, new.name)) or compare_rows(load_catalog(old), load_catalog(new))
    remember(old, new, found)
    return found


def load_products(catalog: Path, rows: np.ndarray, columns: list[str]) -> pa.Table:
    """Return these rows, which are in order: from the latest comparison if it holds them all."""
    for names, found in list(_latest.items()):
        if found.differing and catalog.name in names:
            side = names.index(catalog.name)
            if (is_held := found.is_fresh if side else found.is_outdated)[rows].all():
                return take_rows(
                    with_every(found.differing[side], columns), np.searchsorted(np.flatnonzero(is_held), rows)
                )
    return load_catalog(catalog, columns, rows)


def remember(old: Path, new: Path, found: Comparison) -> None:
    _latest.clear()
    _latest[old.name, new.name] = found


def compare_rows(old: pa.Table, new: pa.Table) -> Comparison:
    """A column that one table lacks counts as unknown there."""
    is_same = old["id"].equals(new["id"])
    earlier = np.arange(len(new)) if is_same else pc.index_in(new["id"], old["id"]).fill_null(-1).to_numpy()
    in_old, in_new = _mask(earlier[earlier >= 0], len(old)), earlier >= 0
    names = [name for name in dict.fromkeys([*new.column_names, *old.column_names]) if name != "id"]
    old, new = with_every(old, ["id", *names]), with_every(new, ["id", *names])

    def differs(name: str) -> np.ndarray:
        was, now = (
            rows[name] if both.all() else rows[name].filter(both) for rows, both in ((old, in_old), (new, in_new))
        )
        mask = np.zeros(len(new), bool)
        mask[in_new] = pc.coalesce(pc.not_equal(was, now), pc.xor(was.is_null(), now.is_null())).to_numpy()
        return mask

    with ThreadPoolExecutor(2) as threads:
        masks = zip(names, threads.map(differs, names), strict=True)
        found = Comparison(earlier, len(old), {name: mask for name, mask in masks if mask.any()})
    if np.count_nonzero(found.is_outdated) + np.count_nonzero(found.is_fresh) > MOST_HELD:
        return found
    return replace(found, differing=(old.filter(found.is_outdated), new.filter(found.is_fresh)))


def _mask(rows: np.ndarray, size: int) -> np.ndarray:
    mask = np.zeros(size, bool)
    mask[rows] = True
    return mask
