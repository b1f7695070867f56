"""The word lists that ship beside this file. `labelled_phrases.tsv` is model-labelled."""

from warehouse.resources import shipped_rows


def read_list(name: str) -> list[tuple[str, str]]:
    """Return the rows of a list of two columns, without its header."""
    return [(key, value) for key, value in map(dict.values, shipped_rows(__name__, f"{name}.tsv"))]
