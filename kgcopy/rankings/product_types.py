"""The product types that are worth ranking, each with the products that surely are one."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.copywriting.vetted.identity import BARRED, Identifier
from kgcopy.rankings.best_sellers import NEVER_RANKED
from kgcopy.rankings.keywords import Mask, Rows, TitleWords, rules
from kgcopy.rankings.mentions import FOR_HOSTS, TWIN_NAMES, Goods, Mentions, listed_domain
from kgcopy.rankings.reasons import Reason, Reasons
from knowledge.vectors.encoder import Encoder
from knowledge.vectors.word_vectors import Matrix, unit
from recall.index.index import Index
from warehouse.resources import shipped_toml

CENTRE_SAMPLE = 200  # products
RIVALS = 1_000  # the largest types, which a product may turn out to be nearer to
AT_ONCE = 20_000  # products
STRAY = 0.08  # the cosine by which a product may be nearer to another type than to its own
LEAST_KEPT = 0.5  # of a type's products; with more strays its name has several senses
LEAST_PLAIN = 0.7  # and so many must be kept for the name to head a list alone
LEAST_SOLD = 0.4  # of the titles with a word, those that sell it; the rest are made of it, or for it
FAR_LARGER = 5  # times the products of a type
TWIN_CENTRES = 0.96  # a cosine; 白板 and 黑板 pass too, so twins are never merged
PER_OTHER_PRODUCT, MOST_OTHER_PRODUCTS = 0.04, 3  # a title that names other goods is often a set, or a spare part
SECOND_CHANCES = 5  # the nearest types, under which a product is tried if it fails its own
LEAST_FIT, SURE_FIT = 0.6, 0.72  # cosines with a centre
WIDEST_GAP = 0.1  # between those two, below the fit of the median product
SET = "套装"


@dataclass(frozen=True)
class ProductType:
    name: str
    twin: str  # the largest type that is much the same goods, which may be itself: 西服 for 西装
    domain: str
    centre: Matrix
    rows: Rows
    vectors: Matrix
    brands: np.ndarray  # as the titles name them; -1 for none
    doubts: Matrix  # what each product loses of its fit
    is_plain: bool  # its name seldom means anything else, as 核桃 does in 核桃乳 and 精油 in 精油洗发水


@dataclass
class _Gathering:
    """A type that products may still join."""

    goods: Goods
    centre: Matrix
    rows: Rows
    least_fit: float
    is_plain: bool


class Sorter:
    """Sorts distinct products into types. `reasons` says, for each row of the index, why it is in none."""

    def __init__(self, index: Index, words: TitleWords, encoder: Encoder, products: Rows, least: int) -> None:
        self._index, self._words, self._encoder, self._least = index, words, encoder, least
        self._mentions, self._identifier = Mentions(words, encoder), Identifier(encoder)
        self.reasons: Reasons = np.where(index.types < 0, Reason.NO_TYPE, Reason.SMALL_TYPE).astype(np.int8)
        self.reasons[_are_barred(index)] = Reason.BARRED
        self._products = np.sort(products)
        self._groups = _by_type(index, self._products[self.reasons[self._products] == Reason.SMALL_TYPE], least)
        self._names, self._sizes = list(self._groups), np.array([len(rows) for rows in self._groups.values()])
        places = pc.index_in(words.vocabulary, pa.array(self._names, pa.string()))
        self._places = places.fill_null(len(self._names)).to_numpy()  # of each word among the names
        self._centres = np.array([_centre(index, rows) for rows in self._groups.values()])

    def sure_types(self) -> Iterator[ProductType]:
        """Yield the types that have enough distinct products, largest first."""
        if not self._groups or not (found := list(self._by_own_type())):
            return
        sets = self._sets(found)
        self._adopt(found)
        by_name = {it.goods.name: it for it in found}
        for gathered in sets:
            if (known := by_name.setdefault(gathered.goods.name, gathered)) is not gathered:
                known.rows = np.union1d(known.rows, gathered.rows)
        found = sorted(by_name.values(), key=lambda it: -len(it.rows))
        meanings, centres = np.array([it.goods.meaning for it in found]), np.array([it.centre for it in found])
        for it in found:
            (name, meaning, domain), vectors = it.goods, self._index.neighbours.vectors(it.rows)
            is_twin = (meanings @ meaning > TWIN_NAMES) & (centres @ it.centre > TWIN_CENTRES)
            twins = (found[at].goods.name for at in np.flatnonzero(is_twin))
            twin = next((other for other in twins if other.endswith(SET) == name.endswith(SET)), name)
            others = self._mentions.read(it.rows, vectors, it.goods)[1] * (not name.endswith(SET))
            doubts = PER_OTHER_PRODUCT * np.minimum(others, MOST_OTHER_PRODUCTS)
            brands = self._words.brands(it.rows, only_leading=domain in FOR_HOSTS)
            yield ProductType(name, twin, domain, it.centre, it.rows, vectors, brands, doubts, it.is_plain)

    def _by_own_type(self) -> Iterator[_Gathering]:
        meanings = unit(self._encoder.encode(self._names))
        elsewhere = self._mentioned_elsewhere()
        for at, (name, rows) in enumerate(self._groups.items()):
            centre, linked = self._centres[at], [name] * (name in self._mentions.names)
            domain, sure_name, _ = self._identifier.identify([name], name, linked, centre)
            goods = Goods(name, meanings[at], domain)
            self.reasons[rows] = Reason.BARRED if domain in BARRED else Reason.VAGUE_TYPE
            if sure_name != name or not _may_head_a_list(goods) or self._mentions.only_describes(rows, goods):
                continue
            vectors = self._index.neighbours.vectors(rows)
            fits = vectors @ centre
            is_stray = fits < _nearest(vectors, self._centres[:RIVALS]) - STRAY
            reasons = self._objections(rows, vectors, goods, self._mentions.read(rows, vectors, goods)[0], is_stray)
            is_kept = reasons == Reason.NONE
            share = is_kept.sum() / max(np.isin(reasons, [Reason.NONE, Reason.OTHER_GOODS, Reason.STRAY]).sum(), 1)
            if share < LEAST_KEPT:
                self.reasons[rows[reasons == Reason.SET]] = Reason.SET
            elif is_kept.sum() < self._least:
                self.reasons[rows] = np.where(is_kept, Reason.SMALL_TYPE, reasons)
            else:
                self.reasons[rows] = reasons
                is_plain = share >= LEAST_PLAIN and len(rows) >= LEAST_SOLD * (len(rows) + elsewhere[at])
                yield _Gathering(goods, centre, rows[is_kept], least_fit(fits[is_kept]), is_plain)

    def _mentioned_elsewhere(self) -> Rows:
        """Count the titles that name each type and sell another sort of thing: 口红…唇膏 does not, 精油洗发水 does."""
        sorts = np.unique([listed_domain(name) or name for name in self._names], return_inverse=True)[1]
        title, word = self._words.of(np.concatenate([*self._groups.values()]))
        is_type = self._places[word] < len(sorts)
        title, named = np.divmod(np.unique(title[is_type] * len(sorts) + self._places[word[is_type]]), len(sorts))
        return np.bincount(named[sorts[named] != np.repeat(sorts, self._sizes)[title]], minlength=len(sorts))

    def _objections(self, rows: Rows, vectors: Matrix, goods: Goods, is_named: Mask, is_stray: Mask) -> Reasons:
        mentions, last = self._mentions, self._mentions.last_goods(rows, goods.name)
        on_larger = _end_on_larger(np.where(last >= 0, self._places[last], -1), goods.name, self._names, self._sizes)
        objections = [
            (~is_named, Reason.OTHER_GOODS),
            (is_stray, Reason.STRAY),
            (mentions.are_spares(rows) & (goods.domain not in FOR_HOSTS), Reason.SPARE),
            (mentions.in_sets(rows, goods), Reason.SET),
            (mentions.end_on_unlike(last, vectors, goods), Reason.OTHER_GOODS),
            (on_larger, Reason.LARGER_TYPE),
        ]
        return np.select(*zip(*objections, strict=True)).astype(np.int8)

    def _sets(self, found: list[_Gathering]) -> list[_Gathering]:
        """Give sets types of their own: 卫衣套装, or 护肤套装 where a domain's sets mix all its goods."""
        names, by_domain = defaultdict(list), dict(pair.split(":") for pair in rules("domain_sets"))
        rows = self._left_over()
        rows = rows[self._mentions.say_set(rows)]
        own = {it.goods.name: it for it in found}
        types = self._index.products["product_type"].take(rows).to_pylist()
        for row, name, (at,) in zip(rows.tolist(), types, self._nearest_types(rows, found, 1), strict=True):
            if (domain := own.get(name, found[at]).goods.domain) in by_domain:
                names[by_domain[domain], domain].append(row)
            elif self.reasons[row] == Reason.SET and name in own and domain not in FOR_HOSTS and SET[0] not in name:
                names[name + SET, domain].append(row)
        sets = []
        for (name, domain), members in names.items():
            self.reasons[members] = Reason.NONE if len(members) >= self._least else Reason.SET
            if len(members) >= self._least:
                goods, rows = Goods(name, unit(self._encoder.encode([name]))[0], domain), np.array(members)
                sets.append(_Gathering(goods, _centre(self._index, rows), rows, LEAST_FIT, is_plain=True))
        return sets

    def _adopt(self, found: list[_Gathering]) -> None:
        """Try each product that failed its own type under the nearest other that its title names: 绿茶…洗面奶."""
        rows, tried = self._left_over(), defaultdict(list)
        rows = rows[self.reasons[rows] != Reason.SET]
        products = self._index.products.select(["title", "product_type"]).take(rows)
        titles, types = pc.utf8_lower(products["title"]).to_pylist(), products["product_type"].fill_null("").to_pylist()
        nearest = self._nearest_types(rows, found, SECOND_CHANCES).tolist()
        for row, title, own, near in zip(rows.tolist(), titles, types, nearest, strict=True):
            for at in near:
                if (name := found[at].goods.name) in title and name != own:
                    tried[at].append((row, own, title.rfind(own) > title.rfind(name)))
                    break
        for at, members in tried.items():
            self._adopt_into(found[at], *map(np.array, zip(*members, strict=True)))

    def _adopt_into(self, kind: _Gathering, rows: Rows, own: np.ndarray, own_is_later: Mask) -> None:
        """`own` are the types that the products were read as. A sure one that comes later is the thing: 鸡蛋灌饼."""
        goods, vectors = kind.goods, self._index.neighbours.vectors(rows)
        is_own_thing = own_is_later & (self.reasons[rows] != Reason.VAGUE_TYPE)
        is_offered = self._mentions.offer(rows, goods.name) & ~is_own_thing
        is_offered |= own == ""  # had the name been cut as a word, it would be the type
        is_synonym = unit(self._encoder.encode(own.tolist())) @ goods.meaning > TWIN_NAMES
        is_named = is_synonym | (is_offered & self._mentions.read(rows, vectors, goods)[0])
        is_stray = vectors @ kind.centre < kind.least_fit
        rows = rows[self._objections(rows, vectors, goods, is_named, is_stray) == Reason.NONE]
        self.reasons[rows], kind.rows = Reason.NONE, np.union1d(kind.rows, rows)

    def _left_over(self) -> Rows:
        return self._products[~np.isin(self.reasons[self._products], [Reason.NONE, Reason.BARRED, Reason.SPARE])]

    def _nearest_types(self, rows: Rows, found: list[_Gathering], count: int) -> Rows:
        """Return each product's nearest among the largest types, in order: (products, count)."""
        centres = np.array([it.centre for it in found[:RIVALS]])
        nearest = np.zeros((len(rows), min(count, len(centres))), np.intp)
        for first in range(0, len(rows), AT_ONCE):
            cosines = self._index.neighbours.vectors(rows[first : first + AT_ONCE]) @ centres.T
            for column in nearest[first : first + AT_ONCE].T:
                column[:] = cosines.argmax(axis=1)
                cosines[np.arange(len(column)), column] = -np.inf
        return nearest


def least_fit(fits: Matrix) -> float:
    """Return the fit below which a product is unlike those that have these."""
    return float(np.clip(np.median(fits) - WIDEST_GAP, LEAST_FIT, SURE_FIT)) if len(fits) else LEAST_FIT


def _end_on_larger(last: Rows, name: str, names: list[str], sizes: Rows) -> Mask:
    """A title that ends on a far larger type is of that type (短裙…连衣裙), unless `name` is a kind of it by name."""
    larger = np.flatnonzero(sizes >= FAR_LARGER * sizes[names.index(name)]).tolist()
    return np.isin(last, [at for at in larger if not name.endswith(names[at])])


def _are_barred(index: Index) -> Mask:
    """A regulated product is barred however few are like it, so that no other type takes it in."""
    types = index.products["product_type"].cast(pa.string())
    barred = [name for name in types.unique().drop_null().to_pylist() if listed_domain(name) in BARRED]
    return (index.traits & NEVER_RANKED != 0) | np.asarray(pc.is_in(types, pa.array(barred, pa.string())))


def _may_head_a_list(goods: Goods) -> bool:
    name, _, domain = goods
    generic, endings = (
        shipped_toml("knowledge.products", "product_types.toml")[key].split() for key in ("generic", "generic_endings")
    )
    is_vague = len(name) < 2 or name in generic or name.endswith((*endings, *rules("vague_endings")))
    is_likeness = domain == "toys" and not listed_domain(name)  # among toys, a 挖掘机 is a set of bricks
    return not (is_vague or is_likeness or domain in BARRED)


def _by_type(index: Index, rows: Rows, least: int) -> dict[str, Rows]:
    rows = rows[np.argsort(index.types[rows], kind="stable")]
    groups = [group for group in np.split(rows, np.flatnonzero(np.diff(index.types[rows])) + 1) if len(group) >= least]
    names = index.products["product_type"].take(np.array([group[0] for group in groups], np.int64)).to_pylist()
    return dict(sorted(zip(names, groups, strict=True), key=lambda named: (-len(named[1]), named[0])))


def _centre(index: Index, rows: Rows) -> Matrix:
    return unit(index.neighbours.vectors(rows[:: -(-len(rows) // CENTRE_SAMPLE)]).sum(axis=0))


def _nearest(vectors: Matrix, centres: Matrix) -> Matrix:
    parts = (vectors[first : first + AT_ONCE] for first in range(0, len(vectors), AT_ONCE))
    return np.concatenate([(part @ centres.T).max(axis=1) for part in parts])
