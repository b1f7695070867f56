"""The word lists, patterns and queries that ship beside the code that reads them."""

import tomllib
from functools import cache
from importlib.resources import files
from itertools import zip_longest
from typing import Any


def shipped_text(package: str | None, name: str) -> str:
    """Return a file of a package, which for the caller's own is `__package__`."""
    return files(str(package)).joinpath(name).read_text("utf-8")


@cache
def shipped_toml(package: str | None, name: str) -> dict[str, Any]:
    return tomllib.loads(shipped_text(package, name))


def shipped_rows(package: str | None, name: str) -> list[dict[str, str]]:
    """Return the rows of a tab-separated file with a header. Cells that a row leaves out are empty."""
    header, *lines = shipped_text(package, name).splitlines()
    columns = header.split("\t")
    return [dict(zip_longest(columns, line.split("\t"), fillvalue="")) for line in lines if line]
