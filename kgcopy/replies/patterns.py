"""The regular expressions that ship beside this file."""

import re
from functools import cache

from warehouse.resources import shipped_toml

PART = re.compile(r"\{([a-z]+)\}")


@cache
def patterns(table: str) -> dict[str, re.Pattern[str]]:
    tables = shipped_toml(__package__, "patterns.toml")

    def either(choices: list[str]) -> str:
        return PART.sub(lambda part: either(tables["parts"][part[1]]), f"(?:{'|'.join(choices)})")

    return {name: re.compile(either(choices)) for name, choices in tables[table].items()}
