"""Results on standard output: a table for people, or JSON Lines for programs."""

import json
import re
import sys
from argparse import Namespace
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from warehouse.plain import plain

PAGE_ROWS = 1_000
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")  # a title must not drive the terminal


def show(arguments: Namespace, records: Iterable[Any], columns: Sequence[str]) -> None:
    """Print dataclasses or mappings. JSON has every field, and the table has `columns`."""
    rows = (record if isinstance(record, Mapping) else vars(record) for record in records)
    if arguments.json:
        for row in rows:
            print(json.dumps(plain(dict(row)), ensure_ascii=False))
    else:
        show_table(([row[column] for column in columns] for row in rows), columns)


def show_table(rows: Iterable[Iterable[object]], headers: Sequence[str]) -> bool:
    """Print a page at a time, so that a long result starts at once. Tell whether there was any row."""
    lines = ([_cell(value) for value in row] for row in rows)
    heading = [_cell(header) for header in headers]
    has_begun = False
    for page in iter(lambda: list(islice(lines, PAGE_ROWS)), []):
        from tabulate import tabulate

        table = tabulate(page, heading, disable_numparse=True)
        print(table.split("\n", 2)[-1] if has_begun else table)
        has_begun = True
    return has_begun


def note(message: str) -> None:
    print(_CONTROL.sub(" ", message), file=sys.stderr)


def _cell(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(_cell, value))
    if isinstance(value, float):
        return str(round(value, 3)) if abs(value) >= 0.01 else f"{value:.2g}"
    return "" if value is None else _CONTROL.sub(" ", str(value))
