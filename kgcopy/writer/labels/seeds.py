"""The built-in seed words and names of labels."""

import tomllib
from importlib.resources import files


def label_table(name: str) -> dict[str, str]:
    return tomllib.loads((files("kgcopy.writer.labels") / "seeds.toml").read_text("utf-8"))[name]


def seed_words(attribute: str) -> dict[str, list[str]]:
    return {label: words.split() for label, words in label_table(attribute).items()}
