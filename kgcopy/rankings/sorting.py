"""Sorting a catalog's distinct products into the types that are worth ranking, by the reader's word for each."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa

from kgcopy.rankings.best_sellers import NEVER_RANKED
from kgcopy.rankings.keywords import rules
from kgcopy.rankings.reasons import Reason, Reasons
from knowledge.entity import VAGUE
from knowledge.products.reader import ProductReader
from knowledge.products.wording import broader_kinds
from knowledge.text.normalizing import any_of
from knowledge.vectors.word_vectors import Matrix, unit
from recall.index.arrays import Rows
from recall.index.index import Index
from warehouse.resources import shipped_toml

LEAST_CONFIDENCE = 0.6
CENTRE_SAMPLE = 200  # products
RIVALS = 1_000  # the largest types, which a product that has none may turn out to be of
SECOND_CHANCES = 5  # the nearest of those
AT_ONCE = 20_000  # products
LEAST_FIT_IF_KNOWN, LEAST_FIT, SURE_FIT = 0.2, 0.35, 0.55  # cosines with a centre
WIDEST_GAP = 0.25  # between the last two, below the fit of the median product
# For a name to mean one thing, so many of its products are of akin kinds, and they have this mean fit.
LEAST_OF_A_NAME, LEAST_COHESION, LEAST_COHESION_IF_KNOWN = 0.7, 0.78, 0.6
LEAST_OF_A_BRAND = 0.6  # the share of a brand's products from which it is taken to sell one type
SET = "套装"

_UNSURE = (Reason.NO_TYPE, Reason.VAGUE_TYPE)
_MENDABLE = (*_UNSURE, Reason.SMALL_TYPE, Reason.STRAY)


@dataclass(frozen=True)
class ProductType:
    name: str
    kind: str
    rows: Rows
    confidence: np.ndarray  # that each product is of this type
    is_plain: bool  # its name means one thing, as 试纸 does not


@dataclass
class _Gathering:
    """A type that products may still join."""

    canonical: str
    kind: str
    centre: Matrix
    rows: list[int]
    least_fit: float
    is_plain: bool


class Sorter:
    """`reasons` says, for each row of the index, why it is in no type."""

    def __init__(self, index: Index, readings: pa.Table, reader: ProductReader, least: int) -> None:
        self._index, self._reader, self._names, self._least = index, reader, reader.names, least
        self._stems, self._types, self._canonical, self._kinds, brands = (
            readings[name].to_pylist() for name in ("stem", "product_type", "canonical", "broader_kind", "brand")
        )
        self._brands = [brand or stem[:2] for brand, stem in zip(brands, self._stems, strict=True)]  # it comes first
        self._confidence = readings["confidence"].to_numpy()
        self.reasons: Reasons = np.full(len(index), Reason.SMALL_TYPE, np.int8)

    def sure_types(self, products: Rows) -> Iterator[ProductType]:
        """Yield the types that enough of these products have, largest first."""
        groups = defaultdict(list)
        for row in np.sort(products).tolist():
            self.reasons[row] = reason = self._objection(row)
            if reason == Reason.SMALL_TYPE:
                groups[self._name(row), _family(self._kinds[row])].append(row)
        for name, family in sorted(groups, key=lambda key: -len(key[0])):  # 蜗牛面膜 is too rare, and so is a 面膜
            if len(groups[name, family]) < self._least and (wider := self._ending(name) or _wider(name, family)):
                groups[wider, family] += groups.pop((name, family))
        sizes = Counter[str]()
        for (name, _), rows in groups.items():
            sizes[name] += len(rows)
        large = ((name, rows) for (name, _), rows in groups.items() if len(rows) >= self._least)
        gathered = (self._gathered(name, rows, len(rows) / sizes[name]) for name, rows in large)
        found = sorted(filter(None, gathered), key=lambda it: (-len(it.rows), it.canonical))
        left = products[np.isin(self.reasons[products], _MENDABLE)].tolist()
        self._adopt(found[:RIVALS], np.array([row for row in left if not self._set_name(row)], np.intp))
        taken = set[str]()
        for it in found:
            name = self._usual_name(it)
            is_plain = it.is_plain and name not in taken
            taken.add(name)
            yield ProductType(name, it.kind, np.array(it.rows), self._confidence[it.rows], is_plain)

    def _objection(self, row: int) -> Reason:
        kind, name = self._kinds[row], self._types[row]
        if self._index.traits[row] & NEVER_RANKED or (name and kind in rules("never_ranked")):
            return Reason.BARRED
        if _pattern("spares").search(self._stems[row]) and kind not in rules("kinds_of_spares"):
            return Reason.SPARE
        if self._set_name(row):
            return Reason.SMALL_TYPE
        if not name or self._confidence[row] < LEAST_CONFIDENCE:
            return Reason.NO_TYPE
        return Reason.VAGUE_TYPE if self._is_vague(name) else Reason.SMALL_TYPE

    def _is_vague(self, name: str) -> bool:
        goods = self._names.goods_named(name)
        is_wide = name in broader_kinds() or _pattern("vague").fullmatch(name)
        return bool(len(name) < 2 or is_wide or (goods and goods.parent == VAGUE))

    def _name(self, row: int) -> str:
        return self._set_name(row) or self._canonical[row].lower()

    def _set_name(self, row: int) -> str | None:
        """A pack of 15 面膜 is 面膜, but a 衬衫套装 has a skirt as well."""
        kind, name, stem = self._kinds[row], self._types[row] or "", self._stems[row]
        if kind in ("服装", "内衣"):
            is_outfit = _pattern("outfits").search(stem) and len(name) > 1 and not name.endswith(("套", "装", "袜"))
            return self._canonical[row].lower() + SET if is_outfit else None
        shared = shipped_toml(__package__, "rankings.toml")["set_names"].get(kind)
        if not (shared and _pattern("sets").search(stem)):
            return None
        named = (self._names.goods[number] for number, _, _ in self._names.finder.find_matches_as_indexes(stem, True))
        pieces = {(it.canonical or it.name)[-1] for it in named if it and _family(it.parent) == _family(kind)}
        return shared if len(pieces) > 1 or _pattern("sets").search(name) or not name else None

    def _ending(self, name: str) -> str | None:
        """Return the canonical name of the longest known goods that a name ends in."""
        endings = filter(None, (self._names.goods_named(name[cut:]) for cut in range(1, len(name) - 1)))
        return next(((it.canonical or it.name).lower() for it in endings if not self._is_vague(it.name)), None)

    def _gathered(self, name: str, members: list[int], share: float) -> _Gathering | None:
        rows = np.array(members)
        vectors = self._vectors(rows)
        centre = unit(vectors[:: -(-len(rows) // CENTRE_SAMPLE)].sum(axis=0))
        fits = vectors @ centre
        is_listed = np.array([bool(self._names.goods_named(self._types[row])) for row in members])
        least_fit = float(np.clip(np.median(fits) - WIDEST_GAP, LEAST_FIT, SURE_FIT))  # below it a product is a stray
        is_kept = fits >= np.where(is_listed, LEAST_FIT_IF_KNOWN, least_fit)
        self.reasons[rows[~is_kept]] = Reason.STRAY
        if is_kept.sum() < self._least:
            return None
        self.reasons[rows[is_kept]] = Reason.NONE
        kind = Counter(self._kinds[row] for row in members).most_common(1)[0][0]
        others_fit = np.sqrt(max(np.square(vectors.sum(axis=0)).sum() - len(rows), 0) / len(rows) / (len(rows) - 1))
        is_known = self._names.goods_named(name) or name.endswith(SET)
        is_plain = share >= LEAST_OF_A_NAME and bool(
            others_fit >= (LEAST_COHESION_IF_KNOWN if is_known else LEAST_COHESION)
        )
        return _Gathering(name, kind, centre, rows[is_kept].tolist(), least_fit, is_plain)

    def _adopt(self, found: list[_Gathering], rows: Rows) -> None:
        """Try the products that have no type under the nearest ones, and then under that of most of their brand."""
        sells = self._brands_types(found)
        centres = np.array([it.centre for it in found])
        for first in range(0, len(rows) if found else 0, AT_ONCE):
            some = rows[first : first + AT_ONCE]
            fits = self._vectors(some) @ centres.T
            nearest = np.argsort(-fits, axis=1, kind="stable")[:, :SECOND_CHANCES]
            for row, near, row_fits in zip(some.tolist(), nearest.tolist(), fits, strict=True):
                homes = (found[at] for at in near if row_fits[at] >= found[at].least_fit)
                home = next((it for it in homes if self._is_named(row, it)), None)
                if not home and not self._has_known_type(row):
                    home = sells.get(self._brands[row])
                if home:
                    self.reasons[row] = Reason.NONE
                    home.rows.append(row)

    def _has_known_type(self, row: int) -> bool:
        name = self._types[row]
        return self.reasons[row] not in _UNSURE and bool(self._names.goods_named(name) or self._ending(name))

    def _is_named(self, row: int, home: _Gathering) -> bool:
        """Its title names those goods too."""
        is_unsure = self.reasons[row] in _UNSURE
        is_akin = _family(self._kinds[row]) == _family(home.kind)
        stem = self._stems[row].lower()
        for number, _, end in self._names.finder.find_matches_as_indexes(stem, True) if is_akin else ():
            goods = self._names.goods[number]
            if goods and (goods.canonical or goods.name).lower() == home.canonical:
                return is_unsure or not 0 <= stem.find(self._types[row][-1], end) - end <= 2  # 核桃乳 is no 核桃
        return False

    def _vectors(self, rows: Rows) -> Matrix:
        """The index's vectors are centred on the catalog, so in a shop of one trade their cosines tell nothing."""
        return self._reader.vectors([self._stems[row] for row in rows.tolist()])

    def _brands_types(self, found: list[_Gathering]) -> dict[str, _Gathering]:
        counts = Counter((self._brands[row], at) for at, it in enumerate(found) for row in it.rows)
        totals = Counter[str]()
        for (brand, _), count in counts.items():
            totals[brand] += count
        shares = ((brand, at, count) for (brand, at), count in counts.items() if count >= self._least)
        return {brand: found[at] for brand, at, count in shares if count >= LEAST_OF_A_BRAND * totals[brand]}

    def _usual_name(self, gathering: _Gathering) -> str:
        """The canonical name, unless these sellers use a synonym far more."""
        words = Counter(self._types[row] for row in gathering.rows if self._canonical[row] == gathering.canonical)
        is_its_own = 2 * words[gathering.canonical] >= max(words.values(), default=0)
        return gathering.canonical if is_its_own else words.most_common(1)[0][0]


def _wider(name: str, family: str | None) -> str | None:
    listed = shipped_toml(__package__, "rankings.toml")["wider"].items()
    akin = ((wider, rule["endings"]) for wider, rule in listed if _family(rule["kind"]) == family)
    return next((wider for wider, endings in akin if wider != name and re.search(f"{any_of(endings)}$", name)), None)


@cache
def _family(kind: str | None) -> str | None:
    akin = shipped_toml(__package__, "rankings.toml")["akin"]
    return next((kinds for kinds in akin if kind in kinds.split()), kind)


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(any_of(" ".join(rules(name))))
