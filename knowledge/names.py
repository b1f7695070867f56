"""How an entity is named: its name, its sense, its id and the key that titles are matched by."""

import re

from knowledge.text import normalize

# CN-DBpedia writes 苹果（水果）, OwnThink 苹果[水果] and Wikipedia 苹果 (水果). Python and DuckDB both read this pattern.
NAME_AND_SENSE = r"^(.+?) *(?:（(.+)）|\[(.+)\]|\((.+)\))$"
BUILTIN_PREFIX = "glossary:"


def split_sense(label: str) -> tuple[str, str | None]:
    """Split 苹果（水果） into its name and its sense."""
    found = re.match(NAME_AND_SENSE, label)
    return (found[1], found[2] or found[3] or found[4]) if found else (label, None)


def entity_id(name: str, sense: str | None, builtin: bool = False) -> str:
    """The glossary has ids of its own, so a user's song called 整装 never overwrites the glossary's 整装."""
    label = f"{name}（{sense}）" if sense else name
    return BUILTIN_PREFIX + label if builtin else label


def name_key(name: str) -> str:
    """Return the form in which a name meets a title's words: normalised, without spaces."""
    return normalize(name).replace(" ", "")
