"""What the reader is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from knowledge.entity import Entity

LONGEST_TITLE, LONGEST_TEXT = 250, 20_000  # characters that are read
MATERIAL, INGREDIENT = "材质", "成分"  # the attributes of what a product is made of
MAJOR_SHARE = 50  # percent
SURE = 0.8  # the least confidence at which a product's type may be printed


class Record(NamedTuple):
    title: str
    category: str | None = None
    brand: str | None = None
    attributes: str | None = None
    details: str | None = None

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Record":
        """Take a record's fields from any row that has a title."""
        return cls(row["title"] or "", *map(row.get, cls._fields[1:]))


class Fact(NamedTuple):
    """Something that the record says of the product itself. The value is normalised."""

    attribute: str  # 容量, 材质, 功能; or the record's own label; or, for a minor share, the material: 桑蚕丝
    value: str
    field: str  # title, attributes or details
    start: int  # in that field's normalised text
    end: int
    entity: Entity | None = None  # that explains the value, or else the attribute
    share: float | None = None  # of a material, in percent


class Denied(NamedTuple):
    """Something that the record says the product lacks, or warns against."""

    value: str
    cue: str
    is_warning: bool
    field: str
    start: int
    end: int


class Reading(NamedTuple):
    title: str  # as the record spells it, without the options of one SKU
    product_type: str | None  # normalised; the title's own word where it has one
    canonical: str | None  # the usual name of those goods
    confidence: float  # the chance that `product_type` names what is sold
    broader_kind: str
    is_goods: bool  # false for services and banners
    is_edible: bool  # surely food or drink for people
    is_for_the_body: bool  # surely a cosmetic or a toiletry for people
    entity: Entity | None  # of the type, or of the goods that it ends in
    brand: str | None  # normalised
    facts: Sequence[Fact]
    denied: Sequence[Denied]

    @property
    def is_sure(self) -> bool:
        return self.confidence >= SURE
