"""Answering with the file that a command's --out would write."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import pyarrow as pa
from fastapi import Response

from kgcopy.web.chinese import heading, in_chinese
from warehouse.export import export_table
from warehouse.reading.sifting import with_columns

Format = Literal["json", "csv", "html", "xlsx"]
TableFormat = Literal["csv", "xlsx"]
Language = Literal["zh", "en"]

MEDIA_TYPES = {
    "json": "application/json",
    "csv": "text/csv",
    "html": "text/html",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
FILE_RESPONSES: dict[int | str, dict[str, Any]] = {200: {"content": {name: {} for name in MEDIA_TYPES.values()}}}


def download(stem: str, suffix: Format, write: Callable[[Path], object]) -> Response:
    with TemporaryDirectory() as folder:
        write(path := Path(folder, f"{stem}.{suffix}"))
        headers = {"Content-Disposition": f'attachment; filename="{path.name}"'}
        return Response(path.read_bytes(), headers=headers, media_type=MEDIA_TYPES[suffix])


def download_table(stem: str, suffix: TableFormat, table: pa.Table, language: Language) -> Response:
    """In Chinese, the headings and the column `reason` are translated."""
    if language == "zh":
        table = with_columns(table, reason=_reasons_in_chinese(table))
        table = table.rename_columns(list(map(heading, table.column_names)))
    return download(stem, suffix, partial(export_table, table))


def bilingual_rows(table: pa.Table) -> list[dict[str, Any]]:
    """Return the rows, each with its `reason` in Chinese too."""
    return table.append_column("reason_zh", _reasons_in_chinese(table)).to_pylist()


def _reasons_in_chinese(table: pa.Table) -> pa.Array:
    reasons = table["reason"].combine_chunks().dictionary_encode()
    return pa.array([in_chinese(it) or it for it in reasons.dictionary.to_pylist()], pa.string()).take(reasons.indices)
