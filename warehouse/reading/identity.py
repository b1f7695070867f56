"""Decide which product each row is about, so that a product keeps its id and an id its product."""

import logging
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.errors import InputError
from warehouse.reading.product_ids import (
    HASHED,
    SAME_GOODS,
    counts_rows,
    ids_by_text,
    likeness,
    same_goods,
    stable_hash,
)
from warehouse.reading.sifting import with_columns
from warehouse.reading.values import Column

logger = logging.getLogger(__name__)

KNOWN = ["id", "title", "shop"]
SURELY_SAME = 0.7  # the likeness of titles that vouches for a file's numbers
COMPARED = 1_000  # titles, to judge a file by
FEWEST_CLASHES = 3  # fewer are taken for listings that the shop has reused
PLATFORM_ID = r"^\d{9,}$"  # unique across shops


class Identifier:
    """Gives ids to the rows of one command's files in turn. Each sees the stored products and the earlier files."""

    def __init__(self, known: pa.Table, force: bool) -> None:
        """`known` has the `KNOWN` columns of the stored products."""
        self.known = known
        self.renamed: dict[str, str] = {}  # title hashes, and the shop's own ids that have taken their place
        self._force, self._given = force, known[:0]

    def identify(self, rows: pa.Table) -> pa.Table:
        """Return one file's rows with the ids of their products. A row with neither id nor title is left with none."""
        if rows["title"].null_count == len(rows):
            return with_columns(rows, id=self._by_shop(rows))
        if counts_rows(rows["id"]):
            ids = trusted_numbers(rows["id"], rows["title"], self.known)
            if dropped := ids.null_count - rows["id"].null_count:
                logger.warning("%s: %d of its ids are row numbers that other goods have had", rows["file"][0], dropped)
        else:
            ids = _without_shared(with_columns(rows, id=self._by_shop(rows)))
            self._check_clashes(with_columns(rows, id=ids))
        rows = with_columns(rows, id=self._by_title(with_columns(rows, id=ids)))
        self._rename_hashes(rows)
        return rows

    def remember(self, rows: pa.Table) -> None:
        titled = rows.select(KNOWN).filter(rows["title"].is_valid())
        self._given = pa.concat_tables([self._given, titled])
        self.known = pa.concat_tables([self.known, titled.filter(pc.invert(pc.is_in(titled["id"], self.known["id"])))])

    def _by_shop(self, rows: pa.Table) -> Column:
        """The first shop to use an id keeps it, and another's product with that id is `SHOP:ID`."""
        ids, shops = rows["id"], rows["shop"]
        if shops.null_count < len(rows):
            with_shop = pc.binary_join_element_wise(shops, ids, ":")
            ids = pc.if_else(pc.or_(self._is_anothers(rows), pc.is_in(with_shop, self.known["id"])), with_shop, ids)
        seconds = self.known.filter(pc.match_substring(self.known["id"], ":")).drop_null()
        if len(seconds):  # without its shop, an id that two shops use says nothing
            shared = [row["id"].removeprefix(f"{row['shop']}:") for row in seconds.to_pylist()]
            shared_ids = pa.array(set(shared) - set(seconds["id"].to_pylist()), pa.string())
            ids = pc.if_else(pc.and_(shops.is_null(), pc.is_in(ids, shared_ids)), None, ids)
        return ids

    def _is_anothers(self, rows: pa.Table) -> np.ndarray:
        """Mark the rows whose id belongs to another shop, unless they show only that it has changed its name."""
        given = rows.select(KNOWN)
        owners = pa.concat_tables([self.known, given])
        owners = _lookup(rows["id"], owners.filter(owners["shop"].is_valid()))
        differs = pc.not_equal(rows["shop"], owners["shop"]).fill_null(False).to_numpy().copy()
        if differs.any():
            here = pa.concat_tables([self._given, given])
            keys = (pc.binary_join_element_wise(some["shop"], some["id"], ":") for some in (owners, here))
            is_platforms = pc.match_substring_regex(rows["id"], PLATFORM_ID)
            facts = [owners["title"], rows["title"], is_platforms, pc.is_in(*keys)]
            differs[differs] = [
                not _is_renamed(*row) for row in zip(*(fact.filter(differs).to_pylist() for fact in facts), strict=True)
            ]
        return differs

    def _check_clashes(self, rows: pa.Table) -> None:
        shared = with_columns(rows.select(["id", "title"]), was=_lookup(rows["id"], self.known)["title"]).drop_null()
        sample = {row["id"]: row for row in reversed(_sample(shared).to_pylist())}.values()
        clashes = [row for row in sample if not same_goods(row["was"], row["title"])]
        if not clashes:
            return
        example = "{id} was {was}, and here it is {title}".format(**clashes[-1])
        if len(clashes) >= FEWEST_CLASHES and 2 * len(clashes) > len(sample) and not self._force:
            raise InputError(
                f"The ids in {rows['file'][0]} clash with those of other goods: {example}. If it is another shop's "
                "file, give each file a column of shops (店铺). To overwrite those products, add --force."
            )
        logger.warning("%s: an id now stands for other goods: %s", rows["file"][0], example)

    def _by_title(self, rows: pa.Table) -> Column:
        """A row with no id is the product that has its title, unless another row is that. Or else it is a new one."""
        if not rows["id"].null_count:
            return rows["id"]
        titles = pc.if_else(rows["id"].is_null(), rows["title"], None)
        free = self.known.filter(pc.invert(pc.is_in(self.known["id"], rows["id"])))
        hashes, was = stable_hash("t", titles), _lookup(titles, free, "title")
        is_other_shop = pc.not_equal(was["shop"], rows["shop"]).fill_null(False)
        kept = pc.if_else(pc.is_in(hashes, self.known["id"]), hashes, pc.if_else(is_other_shop, None, was["id"]))
        return pc.coalesce(rows["id"], kept, hashes)

    def _rename_hashes(self, rows: pa.Table) -> None:
        """A product that was known by its title alone takes the id that its shop now gives it."""
        hashed = self.known.filter(pc.match_substring_regex(self.known["id"], HASHED))
        hashed = hashed.filter(pc.invert(pc.is_in(hashed["id"], rows["id"])))
        if len(hashed):
            new = rows.select(KNOWN).filter(pc.invert(pc.is_in(rows["id"], self.known["id"])))
            found = _lookup(hashed["title"], new, "title")
            is_same_shop = pc.equal(found["shop"], hashed["shop"]).fill_null(True)
            pairs = pa.table({"old": hashed["id"], "new": found["id"]}).filter(is_same_shop).drop_null()
            by_new = dict(zip(pairs["new"].to_pylist(), pairs["old"].to_pylist(), strict=True))
            self.renamed |= {old: new for new, old in by_new.items()}
            self.known = with_columns(self.known, id=self.rename(self.known["id"]))

    def rename(self, ids: Column) -> Column:
        if not self.renamed:
            return ids
        return pc.coalesce(pa.array(self.renamed.values()).take(pc.index_in(ids, pa.array(self.renamed))), ids)


def trusted_numbers(numbers: Column, texts: Column, known: pa.Table) -> Column:
    """Return ids for rows that are numbered 1, 2, 3…, which may be ids or may change with every export.

    `known` starts with the stored ids and their texts. A known text keeps its id. A number stands only while the file
    agrees with what is stored, and is otherwise null.
    """
    known = known.select([0, 1]).rename_columns(["id", "text"])
    if not len(known):
        return numbers
    was = _lookup(numbers, known)["text"]
    is_settled = pc.or_kleene(pc.equal(was, texts), texts.is_null()).fill_null(False)
    free = known.filter(pc.invert(pc.is_in(known["id"], numbers.filter(is_settled))))
    by_text = ids_by_text(pc.if_else(is_settled, None, texts), free)
    is_disputed = pc.and_not(was.is_valid(), is_settled)
    is_displaced = pc.and_(is_disputed, pc.or_(by_text.is_valid(), pc.is_in(numbers, by_text.drop_null())))
    compared = pa.table({"was": was, "now": texts, "is_displaced": is_displaced})
    sample = _sample(compared.drop_null()).to_pylist()
    common = _common([*_sample(known)["text"].to_pylist(), *_sample(compared)["now"].drop_null().to_pylist()])
    least = SURELY_SAME if len(sample) > 1 else SAME_GOODS
    agreeing = sum(not row["is_displaced"] and likeness(row["was"], row["now"], common) >= least for row in sample)
    if 2 * agreeing < len(sample):
        return pc.if_else(is_settled, numbers, by_text)
    edited = np.flatnonzero(pc.and_not(is_disputed, is_displaced).to_numpy())
    stands = pc.invert(is_disputed).to_numpy().copy()
    stands[edited] = [
        likeness(row["was"], row["now"], common) >= SAME_GOODS for row in compared.take(edited).to_pylist()
    ]
    if not pc.any(is_displaced).as_py():  # nothing has shifted, so an old title under a new number is a new listing
        by_text = pc.if_else(pc.match_substring_regex(by_text, r"^\d{1,8}$"), None, by_text)
    return pc.coalesce(by_text, pc.if_else(stands, numbers, None))


def _is_renamed(was: str | None, title: str | None, is_platforms_id: bool, is_owner_here: bool) -> bool:
    if is_platforms_id:
        return not was or not title or same_goods(was, title)
    return not is_owner_here and bool(was and title and (was == title or likeness(was, title) >= SURELY_SAME))


def _without_shared(rows: pa.Table) -> Column:
    """Drop an id that one file gives to unrelated goods at one time. SKUs may differ that much, but few of them."""
    ids = rows["id"]
    if pc.count_distinct(ids).as_py() == len(ids) - ids.null_count:
        return ids
    groups = rows.group_by(["id", "date"], use_threads=False).aggregate([("title", "distinct"), ("sku", "count")])
    groups = groups.filter(
        pc.and_(pc.greater(pc.list_value_length(groups["title_distinct"]), 1), groups["id"].is_valid())
    )
    shared = []
    for group in groups.to_pylist():
        first, *others = group["title_distinct"]
        unrelated = sum(not same_goods(first, title) for title in others)
        if unrelated > (1 if group["sku_count"] else 0) and 2 * unrelated >= len(others):
            shared.append(group["id"])
    if not shared:
        return ids
    logger.warning(
        "%s: %d ids, such as %s, each stand for unrelated goods, which get ids from their SKUs or titles",
        *(rows["file"][0], len(shared), shared[0]),
    )
    return pc.if_else(pc.is_in(ids, pa.array(shared)), rows["sku"], ids)


def _lookup(keys: Column, table: pa.Table, column: str = "id") -> pa.Table:
    """Return the first row that has each key, or a row of nulls."""
    return table.take(pc.index_in(keys, table[column], skip_nulls=True))


def _sample(rows: pa.Table) -> pa.Table:
    return rows.take(np.arange(0, len(rows), len(rows) // COMPARED + 1))


def _common(titles: Sequence[str]) -> frozenset[str]:
    """Return the characters that most of these titles have, such as those of the shop's brand."""
    counts = Counter(chain.from_iterable(set(title.casefold()) for title in titles))
    return frozenset(character for character, count in counts.items() if count > max(2, 0.7 * len(titles)))
