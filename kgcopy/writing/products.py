"""The products of a request: typed titles, catalog ids and files, as one stream of records."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.resources import as_file, files
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from warehouse.errors import InputError
from warehouse.reading.catalog import MAX_TITLE_CHARACTERS
from warehouse.reading.fields import Fields
from warehouse.reading.guessing import guess_product_columns
from warehouse.reading.options import ReadOptions
from warehouse.reading.product_ids import counts_rows, fill_ids, own_ids
from warehouse.reading.sifting import with_columns
from warehouse.reading.table import read_batches

RECORDS = pa.schema([(name, pa.string()) for name in ("id", "title", "category", "brand", "attributes", "details")])


@dataclass(frozen=True)
class Products:
    titles: Sequence[str]
    ids: Sequence[str]
    files: Sequence[Path]
    options: ReadOptions

    def records(self, catalog: Path) -> Iterator[pa.Table]:
        """Yield `RECORDS` in the order given. Repeats stay, so that the output lines up with the input."""
        yield _typed(self.titles)
        if self.ids:
            yield _stored(catalog, self.ids)
        for path in self.files:
            yield from _read(path, self.options)
        self.options.check_used()


def _typed(titles: Sequence[str]) -> pa.Table:
    for title in titles:
        if len(title) > MAX_TITLE_CHARACTERS:
            raise InputError(
                f"The title {title[:20]!r}… has {len(title):,} characters. Keep it to {MAX_TITLE_CHARACTERS:,}."
            )
    try:
        return pa.Table.from_pylist([{"title": title} for title in titles], RECORDS)
    except UnicodeEncodeError as error:
        raise InputError(f"The title {error.object!a} is not valid text. Give it in UTF-8.") from error


def _stored(catalog: Path, ids: Sequence[str]) -> pa.Table:
    wanted = pa.array(ids, pa.string())
    with pq.ParquetFile(catalog / "products.parquet") as file:
        parts = [part.filter(pc.is_in(part["id"], wanted)) for part in file.iter_batches(columns=RECORDS.names)]
    found = pa.Table.from_batches(parts, RECORDS)
    rows = pc.index_in(wanted, found["id"].combine_chunks())
    if rows.null_count:
        missing = wanted.filter(rows.is_null())[0].as_py()
        raise InputError(f"The catalog has no product with the id {missing!r}. Give its title instead.")
    return found.take(rows)


def _read(path: Path, options: ReadOptions) -> Iterator[pa.Table]:
    with as_file(files("warehouse.reading") / "catalog.toml") as names:
        fields = replace(Fields.load(names), guess=guess_product_columns)
    numbered = False
    for batch in read_batches(path, fields, options):
        rows = batch.rows
        numbered = numbered or counts_rows(rows["number"])  # only the first batch shows that they start at 1
        if numbered:
            rows = with_columns(rows, number=pa.nulls(len(rows), pa.string()))
        rows = with_columns(rows, id=own_ids(rows))
        yield with_columns(rows, id=fill_ids(rows)).select(RECORDS.names).cast(RECORDS)
