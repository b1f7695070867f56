"""Which rows differ between two tables with the same columns, each sorted by its unique ids."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.catalog import load_catalog

PLACE = ("file", "line")
ORIGIN = (*PLACE, "batch")  # a row that has only moved has not changed
MOST_HELD = 100_000  # differing rows


@dataclass(frozen=True)
class Comparison:
    """Masks over the new table, but for `is_gone` and `is_outdated`, which are over the old."""

    is_added: np.ndarray
    is_changed: np.ndarray
    is_moved: np.ndarray
    is_gone: np.ndarray
    is_outdated: np.ndarray  # gone or changed
    # The outdated rows and the fresh ones, if they are few. A few scattered rows cost as much to load as all of them.
    differing: tuple[pa.Table, pa.Table] | None

    @property
    def is_fresh(self) -> np.ndarray:
        return self.is_added | self.is_changed


# Linking, the list of changes and the analysts' file all ask about the same two catalogs. An input's stage is named by
# its content, so the answer cannot go out of date.
_latest: dict[tuple[str, str], Comparison] = {}


def compare_catalogs(old: Path, new: Path) -> Comparison:
    found = _latest.get((old.name, new.name)) or compare_rows(*(load_catalog(stage) for stage in (old, new)))
    remember(old, new, found)
    return found


def load_products(catalog: Path, rows: np.ndarray, columns: list[str]) -> pa.Table:
    """Return these rows, which are in order: from the latest comparison if it holds them all."""
    for names, found in list(_latest.items()):
        if found.differing and catalog.name in names:
            side = names.index(catalog.name)
            if (is_held := (found.is_outdated, found.is_fresh)[side])[rows].all():
                return found.differing[side].select(columns).take(np.searchsorted(np.flatnonzero(is_held), rows))
    return load_catalog(catalog, columns, rows)


def remember(old: Path, new: Path, found: Comparison) -> None:
    _latest.clear()
    _latest[old.name, new.name] = found


def compare_rows(old: pa.Table, new: pa.Table) -> Comparison:
    position = pc.index_in(new["id"], old["id"]).fill_null(-1).to_numpy()
    new_rows, old_rows = np.flatnonzero(position >= 0), position[position >= 0]
    in_old, in_new = _mask(old_rows, len(old)), position >= 0

    def differs(name: str) -> np.ndarray:
        was, now = (
            rows[name] if both.all() else rows[name].filter(both) for rows, both in ((old, in_old), (new, in_new))
        )
        return pc.coalesce(pc.not_equal(was, now), pc.xor(was.is_null(), now.is_null())).to_numpy()

    with ThreadPoolExecutor(2) as threads:
        changed, moved = (
            np.logical_or.reduce(list(threads.map(differs, names)))
            for names in (set(new.column_names) - {"id", *ORIGIN}, PLACE)
        )
    is_changed, is_outdated = _mask(new_rows[changed], len(new)), ~_mask(old_rows[~changed], len(old))
    is_fresh = is_changed | ~in_new
    are_few = np.count_nonzero(is_outdated) + np.count_nonzero(is_fresh) <= MOST_HELD
    return Comparison(
        is_added=~in_new,
        is_changed=is_changed,
        is_moved=_mask(new_rows[moved & ~changed], len(new)),
        is_gone=~in_old,
        is_outdated=is_outdated,
        differing=(old.filter(is_outdated), new.filter(is_fresh)) if are_few else None,
    )


def _mask(rows: np.ndarray, size: int) -> np.ndarray:
    mask = np.zeros(size, bool)
    mask[rows] = True
    return mask
