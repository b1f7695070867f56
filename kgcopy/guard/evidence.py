"""What a product's record supports."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from kgcopy.guard.phrases import Span
from kgcopy.guard.quantities import Quantity, find_quantities
from kgcopy.guard.wording import pattern, phrases
from knowledge.entity import Entity
from knowledge.products.facts import is_qualified, set_aside
from knowledge.products.reader import prose, read_product
from knowledge.products.record import Denied, Fact, Reading, Record
from knowledge.text.denial import find_denials
from knowledge.text.finding import occurrences
from knowledge.text.normalizing import normalize

MOST_MENTIONS, MOST_QUANTITIES = 20, 500


class Evidence:
    """What the seller states about one product, as the reader understood it. Each part is worked out when needed."""

    def __init__(self, record: Record, reading: Reading | None = None) -> None:
        """Readings are quicker to make in batches. Without one, the record is read alone, with the glossary."""
        self._record, self._reading = record, reading
        fields = {
            "title": normalize(record.title),
            "attributes": prose(record.attributes or ""),
            "details": prose(record.details or ""),
            "brand": normalize(record.brand or ""),
            "category": normalize(record.category or ""),
        }
        self.text, self._offsets = "", {}
        for field, text in fields.items():
            self._offsets[field] = len(self.text)
            self.text += f"{text}\n"
        self._fields, self._mentions = fields, dict[str | re.Pattern[str], list[Span]]()

    @cached_property
    def reading(self) -> Reading:
        return self._reading or read_product(self._record)

    def mentions(self, wanted: str | re.Pattern[str]) -> list[Span]:
        """Return the first places where the record says this of the product, and not of a gift or in a denial."""
        if wanted not in self._mentions:
            if isinstance(wanted, str):
                spans = occurrences(wanted, self.text)
            else:
                spans = (found.span() for found in wanted.finditer(self.text))
            self._mentions[wanted] = list(islice((span for span in spans if self._is_said(span[0])), MOST_MENTIONS))
        return self._mentions[wanted]

    def affirms(self, word: str) -> bool:
        return any(self.mentions(word))

    def sets_aside(self, word: str) -> bool:
        """Tell whether the record says this of a gift, a rival or the device that the product fits."""
        return any(start in self._asides for start, _ in occurrences(word, self.text))

    def qualifier_at(self, start: int, end: int) -> Fact | None:
        """Return the fact that makes the material named here a minor share, a veneer, a lining or an imitation."""
        word = self.text[start:end]
        qualified = (fact for fact in self.reading.facts if is_qualified(fact))
        for fact in qualified:
            first = self._offsets[fact.field]
            is_here = first + fact.start <= start < first + fact.end
            is_minor = word in (fact.value if fact.attribute == "饰面" else fact.attribute)
            if (is_here and "内胆" not in fact.attribute) or (is_minor and start < len(self._fields["title"])):
                return fact
        return None

    @cached_property
    def features(self) -> set[str]:
        """The listed functions that the record states."""
        return {name for name, start, _ in phrases("features.said").find(self.text) if self._is_said(start)}

    @cached_property
    def denied_features(self) -> set[str]:
        excluded = set(phrases("features.excluded").spans(self.text))
        if not self.reading.denied:
            return excluded
        found = phrases("features.said").find(self.text)
        outright = [it for it in self.reading.denied if not pattern("usage.circumstances").search(it.value)]
        places = self._places_of(outright)
        denied = excluded | {name for name, start, _ in found if start in places}
        values = " ".join(denial.value for denial in outright)
        denied |= {*phrases("features.said").spans(values), *phrases("features.deniable").spans(values)}
        denied -= {part for part in denied for name in denied if part != name and part in name}  # 无线充电, not 充电
        return denied - {"加热"} if denied & {"微波", "明火"} else denied  # 不可微波加热 rules out one way to heat

    @cached_property
    def left_out(self) -> str:
        """All that the record denies, with the rest of a word that a denial cuts short."""
        return " ".join(self.text[denial.start : denial.end + 3] for denial in find_denials(self.text))

    @cached_property
    def letters(self) -> str:
        """The text without spaces and marks, which people put into a model's name as they please."""
        return re.sub(r"[^\w\n]", "", self.text)

    @cached_property
    def quantities(self) -> list[Quantity]:
        return find_quantities(self.text)[:MOST_QUANTITIES]

    @cached_property
    def own_quantities(self) -> list[Quantity]:
        """Those that are not a gift's, a rival's or a host's."""
        return [it for it in self.quantities if it.start not in self._asides]

    @cached_property
    def points(self) -> str:
        """What knowledge says that the record's facts mean for the shopper."""
        sold = self.reading.product_type, self.reading.broader_kind
        return ";".join(point for each in self._entities for point in each.points_for(*sold)).lower()

    @cached_property
    def explanation(self) -> str:
        """The points, and what the goods and their materials, parts and functions are. It can support a function."""
        things = (each for each in self._entities if each.kind in ("product", "material", "part", "function"))
        senses = ((each.kind, (each.description or "").lower()) for each in things)
        # Past its first clause, the description of goods tells what some of them have.
        return ";".join(
            [self.points, *(said.partition("，")[0] if kind == "product" else said for kind, said in senses)]
        )

    @cached_property
    def explained_features(self) -> set[str]:
        return set(phrases("features.said").spans(self.explanation))

    @cached_property
    def _entities(self) -> list[Entity]:
        entities = [self.reading.entity, *(fact.entity for fact in self.reading.facts)]
        return list({entity.id: entity for entity in entities if entity}.values())

    def is_point(self, clause: str) -> bool:
        """Tell whether a clause only repeats a selling point. Few do, so the points' scopes are looked at last."""
        return (
            any(clause in point.lower() for each in self._entities for point in each.points or ())
            and clause in self.points
        )

    def _is_said(self, start: int) -> bool:
        return start not in self._denied and start not in self._asides

    @cached_property
    def _denied(self) -> set[int]:
        return self._places_of(self.reading.denied)

    def _places_of(self, denials: Iterable[Denied]) -> set[int]:
        return {self._offsets[it.field] + place for it in denials for place in range(it.start, it.end)}

    @cached_property
    def _asides(self) -> set[int]:
        return {
            self._offsets[field] + place
            for field in ("title", "attributes", "details")
            for span in set_aside(field, self._fields[field])
            for place in range(*span)
        }
