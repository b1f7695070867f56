"""One entry of the knowledge base, as plain Python, and how it is labelled."""

import re
from collections.abc import Sequence
from typing import NamedTuple

# CN-DBpedia writes 苹果（水果）, OwnThink 苹果[水果] and Wikipedia 苹果 (水果). DuckDB reads this too.
NAME_AND_SENSE = r"^(.+?) *(?:（(.+)）|\[(.+)\]|\((.+)\))$"
BUILTIN_PREFIX = "glossary:"
VAGUE = "泛称"  # the parent of words such as 礼物 and 工具, which are too wide to say what is sold
# The weights of the reader and the writer depend on this order.
SHOPPING_KINDS = ("product", "part", "material", "function", "style", "audience", "scene", "benefit", "brand")
LONGEST_NEED = 3  # characters; a longer one is a phrase, such as 商务男士, and would swallow useful words

_SCOPED = re.compile(r"([\w,]+):(.+)")


class Entity(NamedTuple):
    """A row of `ENTITIES`: `Entity(**row)` makes one."""

    id: str
    name: str
    sense: str | None
    kind: str | None
    description: str | None
    aliases: Sequence[str]
    builtin: bool
    file: str | None
    parent: str | None = None  # of goods, their broader kind (零食); of a material or a style, its attribute (颜色)
    canonical: str | None = None  # the usual name of the same goods: 洗面奶 for 洁面乳
    uses: Sequence[str] | None = None  # the scenes and audiences that goods are for
    points: Sequence[str] | None = None  # selling points, each for any goods or with a scope: 服装,内衣:贴身不闷

    def points_for(self, product_type: str | None, broader_kind: str | None = None) -> list[str]:
        """Return the selling points that hold for such goods, the most particular first.

        A scope lists broader kinds (服装) and endings of types (裤).
        """
        ranked = []
        for point in self.points or ():
            scoped = _SCOPED.fullmatch(point)
            if not scoped:
                ranked.append((2, point))
            elif product_type and product_type.lower().endswith(tuple(scoped[1].lower().split(","))):
                ranked.append((0, scoped[2]))
            elif broader_kind in scoped[1].split(","):
                ranked.append((1, scoped[2]))
        return [point for _, point in sorted(ranked, key=lambda each: each[0])]


def split_sense(label: str) -> tuple[str, str | None]:
    """Split 苹果（水果） into its name and its sense."""
    found = label.endswith(("）", "]", ")")) and re.match(NAME_AND_SENSE, label)
    return (found[1], found[2] or found[3] or found[4]) if found else (label, None)


def entity_id(name: str, sense: str | None, builtin: bool = False) -> str:
    """The glossary has ids of its own, so a user's song called 整装 never overwrites the glossary's 整装."""
    label = f"{name}（{sense}）" if sense else name
    return BUILTIN_PREFIX + label if builtin else label
