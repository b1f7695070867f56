"""The products of a request: typed titles, catalog ids and files, as one stream of records."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from kgcopy.runtime.models import Folders
from kgcopy.runtime.options import Paths, Texts, as_paths
from warehouse.catalog import with_every
from warehouse.errors import InputError
from warehouse.inputs import MAX_TITLE_CHARACTERS
from warehouse.reading.options import ReadOptions
from warehouse.reading.sifting import with_columns

RECORDS = pa.schema([(name, pa.string()) for name in ("id", "title", "category", "brand", "attributes", "details")])

Records = dict[str, list[str | None]]  # by column; a slice of a table would be pickled with all the rest


def product_records(
    stages: Folders, titles: Texts, ids: Texts, files: Paths, options: ReadOptions, logged: pa.Table | None = None
) -> Iterator[pa.Table]:
    """Yield `RECORDS` in the order given. Repeats stay, so that the output lines up with the input.

    `logged` has the ids and titles of earlier copies.
    """
    yield _typed(titles)
    if ids:
        yield catalog_records(stages, ids)
    if logged is not None:
        yield _as_logged(stages, logged)
    for path in as_paths(files):
        yield from _read(path, options)
    options.check_used()


def _typed(titles: Sequence[str]) -> pa.Table:
    for title in titles:
        if len(title) > MAX_TITLE_CHARACTERS:
            raise InputError(
                f"The title {title[:20]!r}… has {len(title):,} characters. Keep it to {MAX_TITLE_CHARACTERS:,}."
            )
    return pa.Table.from_pylist([{"title": title} for title in titles], RECORDS)


def catalog_records(stages: Folders, ids: Sequence[str]) -> pa.Table:
    records = stored_products(stages, pa.array(ids, pa.string()))
    if (missing := pc.index(records["id"].is_null(), True).as_py()) >= 0:
        raise InputError(f"The catalog has no product with the id {ids[missing]!r}. Give its title instead.")
    return records


def _as_logged(stages: Folders, logged: pa.Table) -> pa.Table:
    """A product has the catalog's record only if both its id and its title are there."""
    logged = logged.select(["id", "title"]).cast(pa.schema(list(RECORDS)[:2]))
    records = stored_products(stages, logged["id"].combine_chunks())
    rows = pc.if_else(pc.equal(records["title"], logged["title"]), np.arange(len(logged)), None)
    return with_columns(records.take(rows), id=logged["id"], title=logged["title"])


def stored_products(stages: Folders, ids: pa.Array, columns: Sequence[str] = RECORDS.names) -> pa.Table:
    """Return a row for each id, of nulls where the catalog has none."""
    with pq.ParquetFile(stages["catalog"] / "products.parquet") as file:
        schema = pa.schema(file.schema_arrow.field(name) for name in columns if name in file.schema_arrow.names)
        groups = file.iter_batches(row_groups=_groups_that_may_hold(file, ids), columns=schema.names)
        found = pa.Table.from_batches([part.filter(pc.is_in(part["id"], ids)) for part in groups], schema)
    return with_every(found, columns).take(pc.index_in(ids, found["id"].combine_chunks()))


def _groups_that_may_hold(file: pq.ParquetFile, ids: pa.Array) -> list[int]:
    """The catalog is sorted by id, so an id lies within the range of just one row group."""
    wanted, column = sorted(ids.drop_null().to_pylist()), file.schema.names.index("id")
    ranges = (file.metadata.row_group(group).column(column).statistics for group in range(file.num_row_groups))
    return [
        group
        for group, held in enumerate(ranges)
        if not (held and held.has_min_max) or bisect_left(wanted, held.min) < bisect_right(wanted, held.max)
    ]


def _read(path: Path, options: ReadOptions) -> Iterator[pa.Table]:
    from warehouse.reading.product_rows import stream_products

    return (rows.select(RECORDS.names).cast(RECORDS) for rows in stream_products(path, options))
