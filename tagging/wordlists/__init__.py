"""The word lists that ship beside this file. `labelled_phrases.tsv` is model-labelled."""

from importlib.resources import files


def read_list(name: str) -> list[tuple[str, str]]:
    """Return the rows of a list of two columns, without its header."""
    lines = (files(__name__) / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    return [(key, value) for key, _, value in (line.partition("\t") for line in lines[1:])]
