"""Read files of titles and the copy that people wrote for them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.inputs import PAIRS, Sifted
from warehouse.reading.fields import Fields
from warehouse.reading.identity import trusted_numbers
from warehouse.reading.options import NO_OPTIONS, ReadOptions
from warehouse.reading.product_ids import counts_rows, stable_hash
from warehouse.reading.sifting import reject, split_by_file, superseded, with_columns
from warehouse.reading.streams import plain_suffix
from warehouse.reading.table import collect, read_batches, sift_blocks
from warehouse.reading.taodescribe import aligned_blocks, title_file
from warehouse.reading.values import parse_dates

# AdvertiseGen gives `类型#裙*风格#简约` in place of a title.
_ATTRIBUTE_LIST = r"^(类型#[^*]+|[^#*]+#[^#*]+\*[^#*]+#[^*]+)(\*[^#*]+#[^*]*)*$"


def pair_fields() -> Fields:
    return Fields.load(__package__, "pairs.toml")


def read_pairs(paths: Sequence[Path], options: ReadOptions = NO_OPTIONS, stored: pa.Table | None = None) -> Sifted:
    """Return `PAIRS` with unique ids. The wording of the copy is left as it is.

    `stored` has the id and copy of the pairs that these will join.
    """
    fields = pair_fields()
    files = dict.fromkeys(title_file(Path(path)) for path in paths)
    read = collect((batch for path in files for batch in _batches(path, fields, options)), fields)
    rows = pa.concat_tables(
        with_columns(f, date=parse_dates(f, "date", options), pair_id=_own_ids(f, stored))
        for f in split_by_file(read.rows)
    )
    rows = _titles_from_attributes(rows)
    day = rows["date"].cast(pa.string()).fill_null("")
    content = stable_hash("c", pc.binary_join_element_wise(rows["title"], rows["copy"], day, "\x1f"))
    rows = with_columns(rows, id=_ids(rows["pair_id"], content))
    repeats = superseded(rows["id"], np.arange(len(rows))[::-1])
    read = reject(Sifted(rows, read.rejects), repeats, "repeats an earlier pair", "pairs", "copy")
    return Sifted(read.rows.select(PAIRS.names).cast(PAIRS), read.rejects)


def _batches(path: Path, fields: Fields, options: ReadOptions) -> Iterator[Sifted]:
    if plain_suffix(path) == ".title":
        return sift_blocks(path, aligned_blocks(path, options), fields)
    return read_batches(path, fields, options)


def _own_ids(rows: pa.Table, stored: pa.Table | None) -> pa.ChunkedArray:
    """Row numbers must not overwrite another file's pairs."""
    if stored is not None and counts_rows(rows["pair_id"]):
        return trusted_numbers(rows["pair_id"], rows["copy"], stored)
    return rows["pair_id"]


def _ids(own: pa.ChunkedArray, content: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return each pair's own id, unless it has none or shares it with a different pair."""
    pairs = pa.table({"own": own, "content": content}).drop_null()
    counts = pairs.group_by("own").aggregate([("content", "count_distinct")])
    unique = counts.filter(pc.field("content_count_distinct") == 1)["own"]
    return pc.if_else(pc.is_in(own, unique.combine_chunks()), own, content)


def _titles_from_attributes(rows: pa.Table) -> pa.Table:
    listed = pc.if_else(pc.match_substring_regex(rows["title"], _ATTRIBUTE_LIST), rows["title"], None)
    values = pc.utf8_trim_whitespace(pc.replace_substring_regex(listed, r"(^|\*)[^#*]+#", " "))
    kind = pc.struct_field(pc.extract_regex(listed, r"^类型#(?P<kind>[^*]+)"), "kind")
    return with_columns(
        rows,
        title=pc.coalesce(values, rows["title"]),
        attributes=pc.coalesce(rows["attributes"], listed),
        category=pc.coalesce(rows["category"], kind),
    )
