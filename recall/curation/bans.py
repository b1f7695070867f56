"""Which products a set of bans covers."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knowledge.linking.names import name_key
from knowledge.products.options import without_options
from knowledge.text.normalizing import normalize
from recall.curation.decisions import Decision
from recall.curation.listings import Listings
from recall.index.arrays import Mask, Rows
from recall.index.grams import gram_code
from recall.index.index import Index
from recall.search.query import Query
from recall.search.ranking import Ranker, Ranking
from recall.search.recaller import Recaller
from recall.shelves.shelves import in_categories
from recall.shelves.variants import near_copies, variant_keys

_UNSEEN, _CLEAR, _COPY = 0, 1, 2
_TO_FULL_WIDTH = ord("Ａ") - ord("A")


class Banned:
    """The products that some bans cover. Near copies are told as they come up, which spares a pass over all titles."""

    def __init__(self, index: Index, unnamed: Mask, titles: list[str]) -> None:
        self.unnamed = unnamed  # by any ban, or by the variant key of any banned product
        self._index, self._titles = index, titles
        self._verdicts = np.zeros(len(index), np.uint8)

    def spares(self, rows: Rows) -> Mask:
        if self._titles and len(unseen := rows[self._verdicts[rows] == _UNSEEN]):
            is_copy = near_copies(self._index.titles(unseen), self._titles)
            self._verdicts[unseen] = np.where(is_copy, _COPY, _CLEAR)
        return self.unnamed[rows] & (self._verdicts[rows] != _COPY)


class SparingRanker(Ranker):
    """A ranker that never proposes a banned product."""

    def __init__(self, index: Index, query: Query, banned: Sequence[Banned]) -> None:
        super().__init__(index, query)
        self._banned = banned

    def search(self, asked: int, allowed: Mask) -> Ranking:
        ranking = super().search(asked, allowed)
        for banned in self._banned:
            ranking = ranking[banned.spares(ranking.rows)]
        return ranking


class BanReader:
    """Finds what bans cover in one index, and remembers the words that it has looked up."""

    def __init__(self, recaller: Recaller) -> None:
        self._index, self._segmenter = recaller.index, recaller.reader.segmenter
        self.listings = Listings(recaller.index)
        self._holders: dict[str, Rows] = {}

    def row_of(self, decision: Decision) -> int | None:
        return self.listings.row(decision.product, decision.title, decision.product_type)

    def read(self, bans: Sequence[Decision], retyped: Mapping[int, str]) -> Banned:
        """`retyped` has the operator's corrections of products' types, by row."""
        index = self._index
        rows = [row for ban in bans if ban.product and (row := self.row_of(ban)) is not None]
        listed = index.titles(np.array(rows, np.int64))
        titles = set(listed)
        unlisted = [ban for ban in bans if ban.product and ban.title and ban.title not in titles]
        keys = [index.variants[rows], self._keys(unlisted)]
        if categories := [ban.category for ban in bans if ban.category]:
            keys.append(index.variants[in_categories(index, categories)])  # a duplicate often has no category
        named = pc.is_in(index.variants, pa.array(np.concatenate(keys))).to_numpy(False, writable=True)
        for ban in bans:
            if ban.word:
                named[self._rows_with_word(ban.word)] = True
        if types := {name_key(ban.type) for ban in bans if ban.type}:
            is_typed = pc.is_in(index.products["product_type"], pa.array(types)).to_numpy().copy()
            is_typed[list(retyped)] = [name_key(kind) in types for kind in retyped.values()]
            named |= is_typed
        return Banned(index, ~named, listed + [ban.title for ban in unlisted if ban.title])

    def _rows_with_word(self, word: str) -> Rows:
        """Return the products whose title holds the word, whatever its case, width or script."""
        word = normalize(word)
        if word not in self._holders:
            self._holders[word] = self._find_latin(word) if word.isascii() else self._find_chinese(name_key(word))
        return self._holders[word]

    def _find_latin(self, word: str) -> Rows:
        pattern = "".join(
            r"[\s\pZ]*" if letter == " " else rf"[\x{{{ord(letter):x}}}{chr(ord(letter) + _TO_FULL_WIDTH)}]"
            for letter in word
        )
        return np.flatnonzero(pc.match_substring_regex(self._index.products["title"], pattern, ignore_case=True))

    def _find_chinese(self, key: str) -> Rows:
        rows = np.arange(len(self._index))
        for character in set(key):
            if "\u4e00" <= character <= "\u9fff":
                rows = rows[np.isin(rows, self._index.title_grams.holders(gram_code(character)), kind="table")]
        titles = self._index.titles(rows)
        return rows[np.array([key in title or key in name_key(title) for title in titles], bool)]

    def _keys(self, bans: list[Decision]) -> np.ndarray:
        """Work out the variant keys of listings that the index lacks. A stored key would not outlive a rebuild."""
        if not bans:
            return np.empty(0, np.uint64)
        columns = {name: [getattr(ban, name) for ban in bans] for name in ("title", "brand", "product_type")}
        columns["stem"] = list(map(without_options, columns["title"], columns["product_type"]))
        products = pa.table(columns, pa.schema(dict.fromkeys(columns, pa.string())))
        return variant_keys(products, self._segmenter.cut_all(columns["title"]))
