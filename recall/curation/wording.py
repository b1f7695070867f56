"""Reasons and refusals in Chinese and English. Each has a code, which programs can rely on."""

from typing import Any, NamedTuple

from warehouse.errors import InputError
from warehouse.resources import shipped_toml


class Wording(NamedTuple):
    zh: str
    en: str


def say(code: str, **values: Any) -> Wording:
    """A value may itself be a `Wording`."""
    return Wording._make(
        text.format_map({name: it[at] if isinstance(it, Wording) else it for name, it in values.items()})
        for at, text in enumerate(shipped_toml(__package__, "wording.toml")[code])
    )


class RefusalError(InputError):
    def __init__(self, code: str, **values: Any) -> None:
        self.code, self.wording = code, say(code, **values)
        super().__init__(self.wording.en)
