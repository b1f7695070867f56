"""What a shop usually sells: the evidence for a title that is only a brand and a model."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from knowledge.products.record import Reading, Record

SHOP_FILE = "usual_types.json"
LEAST_PRODUCTS, LEAST_SHARE = 5, 0.7  # of a group's sure products, for one type to be its usual one

UsualTypes = Mapping[str, Sequence]  # a group's key -> its usual type and that type's share


def group_keys(brand: str | None, category: str | None) -> list[str]:
    """Return the keys of a product's groups, the most telling first. The last is the whole shop."""
    named = [f"{name}:{value}" for name, value in (("brand", brand), ("category", category)) if value]
    return [*named, "shop"]


def usual_types(records: Sequence[Record], readings: Sequence[Reading]) -> UsualTypes:
    """Types with one ending count together, so 石英表 and 机械表 speak for the 手表 that is commonest."""
    groups = defaultdict[str, Counter[str]](Counter)
    for record, reading in zip(records, readings, strict=True):
        for key in group_keys(reading.brand, record.category) if reading.is_sure else ():
            groups[key][reading.canonical or ""] += 1
    usual = {}
    for key, counts in sorted(groups.items()):
        name = counts.most_common(1)[0][0]
        alike = sum(count for other, count in counts.items() if other[-1:] == name[-1:])
        if alike >= LEAST_PRODUCTS and alike >= LEAST_SHARE * counts.total():
            usual[key] = [name, round(alike / (counts.total() + 1), 3)]
    return usual


def save_usual_types(folder: Path, usual: UsualTypes) -> None:
    (folder / SHOP_FILE).write_text(json.dumps(usual, ensure_ascii=False), "utf-8")


def load_usual_types(folder: Path) -> UsualTypes:
    """A lexicon of format 1 has none."""
    return json.loads((folder / SHOP_FILE).read_bytes()) if (folder / SHOP_FILE).exists() else {}
