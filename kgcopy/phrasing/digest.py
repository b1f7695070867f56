"""Telling whether composed copy was written from the knowledge that a workspace has now."""

import hashlib

from knowledge.products.reader import ProductReader
from knowledge.text.normalizing import normalize


def own_knowledge_digest(title: str, reader: ProductReader) -> str:
    """Return a digest of the shop's own entities that the title names."""
    names = reader.names
    keys = {names.keys[name] for name, _, _ in names.finder.find_matches_as_indexes(normalize(title), overlapping=True)}
    own = (sense for key in keys for sense in names.senses[key] if not sense.builtin)
    said = sorted(repr((it.id, it.kind, it.description, it.parent, *(it.points or ()))) for it in own)
    return hashlib.sha256("".join(said).encode()).hexdigest()[:16]
