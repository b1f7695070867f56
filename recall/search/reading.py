"""How a tag was read, for the operator to see."""

from dataclasses import dataclass
from typing import Self

from recall.search.concepts import GOODS, NEED
from recall.search.query import KIND, WHOLE, Query

SHOWN_ITEMS = 12


@dataclass(frozen=True)
class TagReading:
    needs: list[str]  # occasions, scenes, audiences, styles and benefits
    goods: list[str]  # what must be sold: any one of these
    attributes: list[str]  # other words that must hold
    excluded: list[str]
    min_price: float | None
    max_price: float | None
    zodiac: str | None  # goods for other years are left out
    served_by: list[str]  # what the knowledge base lists for the needs
    is_described: bool  # by the user's own knowledge

    @classmethod
    def of(cls, query: Query) -> Self:
        parts = [part for part in query.parts if part.role != WHOLE and part.text]

        def texts(*roles: str) -> list[str]:
            return list(dict.fromkeys(part.text for part in parts if part.role in roles))

        needs, goods = texts(NEED), texts(GOODS, KIND)
        others = list(dict.fromkeys(part.text for part in parts if part.text not in needs + goods))
        items = [item for part in parts if part.role == NEED and not goods for item in part.listed[:SHOWN_ITEMS]]
        served_by = query.concepts.texts(list(dict.fromkeys(items)))
        limits = [part.text for part in query.excluded], query.min_price, query.max_price, query.animal
        if own := query.described:
            return cls([own.name], [], [], *limits, query.concepts.texts(own.listed), True)
        return cls(needs, goods, others, *limits, served_by, any(part.is_own for part in parts))

    def __str__(self) -> str:
        told = {
            "for": " + ".join(self.needs),
            "goods": " or ".join(self.goods),
            "with": " + ".join(self.attributes),
            "without": ", ".join(self.excluded),
            "price from": "" if self.min_price is None else f"{self.min_price:g}",
            "price up to": "" if self.max_price is None else f"{self.max_price:g}",
            "year of the": self.zodiac,
            "as you describe it:" if self.is_described else "such as": "、".join(self.served_by),
        }
        return "; ".join(f"{label} {value}" for label, value in told.items() if value)
