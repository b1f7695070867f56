"""Results on standard output: a table for people, or JSON Lines for programs."""

import json
import re
import sys
from argparse import Namespace
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")  # a title must not drive the terminal


def show(arguments: Namespace, records: Iterable[Any], columns: Sequence[str]) -> None:
    """Print dataclasses or mappings. JSON has every field, and the table has `columns`."""
    rows = (record if isinstance(record, Mapping) else vars(record) for record in records)
    if arguments.json:
        for row in rows:
            print(json.dumps(row, ensure_ascii=False, default=str))
    elif cells := [[_cell(row[column]) for column in columns] for row in rows]:
        from tabulate import tabulate

        print(tabulate(cells, [_cell(column) for column in columns], disable_numparse=True))


def note(message: str) -> None:
    print(_CONTROL.sub(" ", message), file=sys.stderr)


def _cell(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(_cell, value))
    if isinstance(value, float):
        return str(round(value, 3)) if abs(value) >= 0.01 else f"{value:.2g}"
    return "" if value is None else _CONTROL.sub(" ", str(value))
