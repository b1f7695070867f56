"""Telling a product's name from the options of one SKU, which JD and many exports append to it."""

import re

from knowledge.products.wording import pattern

NAME_LENGTH = 22  # Chinese characters; after so many, a space starts the options

_NAME = re.compile(rf"(?:[^一-鿿]*+[一-鿿]){{{NAME_LENGTH}}}\S*")


def without_options(title: str, product_type: str | None) -> str:
    """Cut what follows a long name, unless the goods are named only there, and any colours or sizes at the end."""
    pieces, sold = title.split(), product_type or ""
    name = _NAME.match(title) if len(pieces) > 1 and len(title) > NAME_LENGTH else None
    if name and (sold in name[0].lower() or sold not in title.lower()):
        pieces = name[0].split()
    while len(pieces) > 1 and pattern("option").fullmatch(pieces[-1].lower()):
        pieces.pop()
    return " ".join(pieces)
