"""The built-in seed words and names of labels."""

from warehouse.resources import shipped_toml


def label_table(name: str) -> dict[str, str]:
    return shipped_toml(__package__, "seeds.toml")[name]


def seed_words(attribute: str) -> dict[str, list[str]]:
    return {label: words.split() for label, words in label_table(attribute).items()}
