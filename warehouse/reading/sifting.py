"""Move rows from the kept side of a `Sifted` to its rejects."""

import logging
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.inputs import REJECTS, Sifted

logger = logging.getLogger(__name__)


def reject(sifted: Sifted, mask: pa.Array | pa.ChunkedArray, reason: str, input: str, *text_columns: str) -> Sifted:
    """Reject the rows where `mask` is true. Each is shown by the first of the `text_columns` that it has."""
    mask = mask.fill_null(False)
    dropped = sifted.rows.filter(mask)
    if not len(dropped):
        return sifted
    logger.info("%s: skipped %s rows: %s", input, f"{len(dropped):,}", reason)
    inputs, reasons = pa.repeat(input, len(dropped)), pa.repeat(reason, len(dropped))
    texts = pc.coalesce(*(dropped[name] for name in text_columns))
    rejects = pa.table([inputs, dropped["file"], dropped["line"], reasons, texts], schema=REJECTS)
    return Sifted(sifted.rows.filter(pc.invert(mask)), pa.concat_tables([sifted.rejects, rejects]))


def superseded(ids: pa.ChunkedArray, oldest_first: np.ndarray) -> pa.Array:
    """Mark every row but the latest of each id. `oldest_first` lists the rows' positions in order of age."""
    ranked = pa.table({"id": ids.take(oldest_first), "rank": np.arange(len(ids))})
    latest = ranked.group_by("id").aggregate([("rank", "max")])["rank_max"].to_numpy()
    mask = np.ones(len(ids), dtype=bool)
    mask[oldest_first[latest]] = False
    return pa.array(mask)


def concatenate(parts: Sequence[Sifted]) -> Sifted:
    rows = pa.concat_tables((part.rows for part in parts), promote_options="default")  # files differ in other columns
    return Sifted(rows, pa.concat_tables(part.rejects for part in parts))


def with_columns(rows: pa.Table, **columns: pa.Array | pa.ChunkedArray) -> pa.Table:
    """Return `rows` with columns added or replaced."""
    return pa.table(dict(zip(rows.column_names, rows.columns, strict=True)) | columns)


def split_by_file(rows: pa.Table) -> list[pa.Table]:
    """Return the rows of each file or sheet, since each has its own way of writing values."""
    changes = np.flatnonzero(pc.not_equal(rows["file"][1:], rows["file"][:-1]).to_numpy()) + 1
    return [rows.slice(start, end - start) for start, end in pairwise([0, *changes.tolist(), len(rows)])]
