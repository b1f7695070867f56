"""Apply updates to a catalog. Each value comes from the latest row that gives one."""

from collections.abc import Sequence
from dataclasses import dataclass

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.catalog import Catalog, other_columns, with_every
from warehouse.inputs import DATE, OFFER, PRODUCTS, UNKNOWN, VARIANTS
from warehouse.reading.sifting import with_columns
from warehouse.reading.variants import variant_ids
from warehouse.resources import shipped_text
from warehouse.tall import take_column

UNDATED = np.iinfo(np.int64).min
GIVEN = [name for name in PRODUCTS.names if name not in ("id", "on_sale", "file", "line")]
VARIED = [name for name in OFFER if name in GIVEN]


@dataclass(frozen=True)
class Merged:
    """The masks are over the updates."""

    catalog: Catalog
    is_superseded: np.ndarray
    is_outdated: np.ndarray


def merge_updates(stored: Catalog, updates: pa.Table) -> Merged:
    """`updates` are `UPDATES` in the order of their files, with any other columns. New products come last."""
    updates = _with_stored_headers(updates, stored.products.column_names)
    is_variant = updates["sku"].is_valid().to_numpy()
    variants, is_old = stored.variants, np.zeros(len(updates), bool)
    if is_variant.any():
        variants, updates, is_old = _merge_variants(stored, updates, is_variant)
    # A product's first row describes it, and those of its other variants only fill the gaps.
    is_grouped = pc.is_in(updates["id"], updates["id"].filter(is_variant)).to_numpy()
    merge = _Merge(stored.products["id"], updates["id"], updates, stored.dates, is_grouped)
    others = other_columns(list(dict.fromkeys([*stored.products.column_names, *updates.column_names])))
    before = with_every(stored.products, [*PRODUCTS.names, *others])
    columns = {name: merge.column(name, before[name], updates) for name in [*GIVEN, *others] if name != "title"}
    titles = merge.winners("title", updates["title"].is_valid().to_numpy())
    columns |= {name: merge.taken(before[name], updates[name], titles) for name in ("title", "file", "line")}
    in_stock = pc.coalesce(columns["in_stock"], pc.greater(columns["stock"], 0), pa.scalar(True))
    columns |= {"id": merge.keys, "on_sale": pc.and_(columns["listed"].fill_null(True), in_stock)}
    is_deleted = merge.deleted(updates["deleted"].to_numpy(), updates["title"].is_valid().to_numpy())
    catalog = Catalog(pa.table(columns).select(before.column_names), merge.dates(), variants)
    if is_deleted.any():
        catalog = catalog.filter(~is_deleted)
    return Merged(catalog, merge.is_superseded() & ~is_grouped, merge.is_outdated | is_old)


class _Merge:
    """Finds, a column at a time, the update that each key takes its value from."""

    def __init__(
        self,
        stored: pa.ChunkedArray,
        keys: pa.ChunkedArray,
        updates: pa.Table,
        dates: pa.Table,
        first_wins: np.ndarray | bool = False,
    ) -> None:
        places = pc.index_in(keys, stored)
        new = keys.filter(places.is_null()).combine_chunks().dictionary_encode()
        self.keys = pa.chunked_array([*stored.chunks, new.dictionary], pa.string())
        self._targets = places.fill_null(-1).to_numpy().astype(np.int64)
        self._targets[self._targets < 0] = new.indices.to_numpy() + len(stored)
        self._times = _ticks(updates["date"])
        self._oldest_first = _oldest_first(updates["file"], self._times, first_wins)
        self._dates = {name: self._padded(dates[name]) for name in dates.column_names}
        self.is_outdated, self._has_won, self._has_lost = np.zeros((3, len(keys)), bool)

    def column(self, name: str, stored: pa.ChunkedArray, updates: pa.Table) -> pa.ChunkedArray:
        if name not in updates.column_names or updates[name].null_count == len(updates):
            return self._padded(stored)
        given = updates[name]
        winners = self.winners(name, given.is_valid().to_numpy())
        if pa.types.is_integer(given.type) or pa.types.is_floating(given.type):
            given = pc.if_else(pc.equal(given, UNKNOWN), None, given)
        return self.taken(stored, given.cast(stored.type), winners)

    def winners(self, name: str, is_given: np.ndarray) -> np.ndarray:
        """Return, for each key, the latest update that is no older than its stored value, or -1."""
        if (is_dated := is_given & (self._times != UNDATED)).any():
            dates = _ticks(self._dates[DATE + name]) if DATE + name in self._dates else np.full(len(self.keys), UNDATED)
            is_older = is_dated & (self._times < dates[self._targets])
            self.is_outdated |= is_older
            is_given, dates = is_given & ~is_older, dates.copy()
            np.maximum.at(dates, self._targets[is_given], self._times[is_given])
            self._dates[DATE + name] = pa.chunked_array([pa.array(dates, pa.timestamp("ms"), mask=dates == UNDATED)])
        winners = self._latest(is_given)
        self._has_lost |= is_given
        self._has_won[winners[winners >= 0]] = True
        return winners

    def taken(self, stored: pa.ChunkedArray, given: pa.ChunkedArray, winners: np.ndarray) -> pa.ChunkedArray:
        stored = self._padded(stored)
        if (winners < 0).all():
            return stored
        if not (winners < 0).any():
            is_in_order = len(given) == len(winners) and (np.diff(winners) > 0).all()
            return given if is_in_order else take_column(given, winners)
        both = pa.chunked_array([*stored.chunks, *given.chunks], stored.type)
        return take_column(both, np.where(winners < 0, np.arange(len(stored)), len(stored) + winners))

    def deleted(self, deletes: np.ndarray, names: np.ndarray) -> np.ndarray:
        """Mark the keys whose deletion is later than any row that names them, and than all that is stored of them."""
        if not deletes.any():
            return np.zeros(len(self.keys), bool)
        newest = np.max([np.full(len(self.keys), UNDATED), *map(_ticks, self._dates.values())], axis=0)
        is_older = deletes & (self._times != UNDATED) & (self._times < newest[self._targets])
        self.is_outdated |= is_older
        self._has_won |= deletes
        latest = self._latest((deletes | names) & ~is_older)
        return (latest >= 0) & deletes[latest]

    def dates(self) -> pa.Table:
        return pa.table(dict(sorted(self._dates.items())))

    def is_superseded(self) -> np.ndarray:
        return self._has_lost & ~self._has_won

    def _latest(self, is_given: np.ndarray) -> np.ndarray:
        rows = self._oldest_first[is_given[self._oldest_first]]
        turns = np.full(len(self.keys), -1)
        np.maximum.at(turns, self._targets[rows], np.arange(len(rows)))
        return np.append(rows, -1)[turns]

    def _padded(self, stored: pa.ChunkedArray) -> pa.ChunkedArray:
        missing = len(self.keys) - len(stored)
        return pa.chunked_array([*stored.chunks, pa.nulls(missing, stored.type)]) if missing else stored


def _merge_variants(
    catalog: Catalog, updates: pa.Table, is_variant: np.ndarray
) -> tuple[pa.Table, pa.Table, np.ndarray]:
    """Return the variants, the updates with their products' offers in place of their own, and which are outdated."""
    stored = catalog.variants
    listed = pc.if_else(pc.and_(updates["deleted"], is_variant), False, updates["listed"])
    updates = with_columns(updates, listed=listed, deleted=pc.and_not(updates["deleted"], is_variant))
    rows = updates.select(["id", "sku", *VARIED, "date", "file"]).filter(is_variant)
    dates = stored.select([name for name in stored.column_names if name.startswith(DATE)])
    merge = _Merge(variant_ids(stored["id"], stored["sku"]), variant_ids(rows["id"], rows["sku"]), rows, dates)
    variants = pa.table({name: merge.column(name, stored[name], rows) for name in VARIANTS.names})
    with duckdb.connect() as db:
        db.register("variants", variants.filter(pc.is_in(variants["id"], rows["id"])))
        offers = db.sql(shipped_text(__package__, "variants.sql")).to_arrow_table()
    offers = offers.take(pc.index_in(updates["id"], offers["id"]))
    is_given = {name: updates[name].is_valid() for name in VARIED}
    is_given["in_stock"] = pc.or_(is_given["in_stock"], is_given["listed"])
    is_given["price"] = pc.or_(is_given["price"], pc.is_in(updates["id"], _priced_by_variant(catalog)))
    for name in VARIED:
        whole = offers[name] if name == "listed" else offers[name].fill_null(UNKNOWN)
        updates = with_columns(updates, **{name: pc.if_else(pc.and_(is_given[name], is_variant), whole, updates[name])})
    is_outdated = np.zeros(len(updates), bool)
    is_outdated[is_variant] = merge.is_outdated
    dates = merge.dates()
    variants = with_columns(
        variants, **{name: dates[name] for name in dates.column_names if name[len(DATE) :] in VARIED}
    )
    return variants, updates, is_outdated


def _priced_by_variant(catalog: Catalog) -> pa.ChunkedArray:
    """Return the products whose price follows their variants, unlike one that a later row has priced as a whole."""
    products, variants = (table.select(["id", "price"]) for table in (catalog.products, catalog.variants))
    return products.join(variants, ["id", "price"], join_type="left semi")["id"]


def _oldest_first(files: pa.ChunkedArray, times: np.ndarray, first_wins: np.ndarray | bool) -> np.ndarray:
    """Order rows by date, then as given. A file with no dates counts as newer than all before it."""
    if not len(times):
        return np.arange(0)
    numbers = np.cumsum(np.append(False, pc.not_equal(files[1:], files[:-1]).to_numpy()))
    newest = np.full(numbers[-1] + 1, UNDATED)
    np.maximum.at(newest, numbers, times)
    times = np.where((newest == UNDATED)[numbers], np.maximum.accumulate(newest)[numbers], times)
    return np.lexsort((np.where(first_wins, -1, 1) * np.arange(len(times)), numbers, times))


def _ticks(dates: pa.ChunkedArray) -> np.ndarray:
    return dates.cast(pa.int64()).fill_null(UNDATED).to_numpy()


def _with_stored_headers(updates: pa.Table, stored: Sequence[str]) -> pa.Table:
    """`Color` and `color` are one column, as they are in SQL."""
    spellings = {name.casefold(): name for name in reversed([*stored, *updates.column_names])}
    columns: dict[str, pa.ChunkedArray] = {}
    for name in updates.column_names:
        known = spellings[name.casefold()]
        columns[known] = pc.coalesce(columns[known], updates[name]) if known in columns else updates[name]
    return pa.table(columns)
