"""The intents that kgcopy knows with no training, each with its examples and its reply."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from kgcopy.replies.canonical import tone
from kgcopy.replies.request import Reply
from warehouse.resources import shipped_toml

SENSITIVE, TALK, SHOP, PRODUCT = "sensitive", "talk", "shop", "product"
SHIPPED = "kgcopy:"  # starts the id of a shipped reply


class Intent(NamedTuple):
    name: str
    about: str  # sensitive, talk, or what the answer depends on: shop, order or product
    reply: Reply
    examples: Sequence[str]
    facts: Sequence[str]  # the attributes of a product that answer it


@cache
def shipped_intents() -> list[Intent]:
    groups = {SENSITIVE: shipped_toml(__package__, "sensitive.toml"), **shipped_toml(__package__, "everyday.toml")}
    return [
        Intent(
            name,
            about,
            Reply(entry["reply"], name, tone(entry["reply"]), id=SHIPPED + name),
            [*entry["examples"].split(), *[name] * (about != SENSITIVE)],
            entry.get("facts", "").split(),
        )
        for about, intents in groups.items()
        for name, entry in intents.items()
    ]


def with_shipped(mined: Sequence[Reply]) -> list[Reply]:
    return [*mined, *(intent.reply for intent in shipped_intents())]
