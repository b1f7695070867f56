"""Linking the words of a title to the entities that they name, in their shopping sense.

A title's links depend on that title and on the entities whose names occur in it, and on nothing else.
"""

import re
from functools import cached_property
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knowledge.entity import SHOPPING_KINDS, Entity
from knowledge.linking.clues import Clues
from knowledge.linking.kinds import is_linkable
from knowledge.linking.mentions import Mask, Positions, Titles
from knowledge.linking.names import entity_keys
from knowledge.linking.senses import Sense, has_several_meanings, is_trusted, weigh_senses
from knowledge.products.names import glossary_segmenter
from knowledge.products.reader import ProductReader, glossary_reader
from knowledge.ragged import places, ranges, without_overlaps
from knowledge.text.finding import name_finder
from knowledge.text.segmenter import Segmenter
from warehouse.tall import joined, sort_rows

LINKS = pa.schema(
    [
        ("row", pa.int64()),
        ("start", pa.int32()),
        ("end", pa.int32()),
        *[(name, pa.string()) for name in ("mention", "entity_id", "kind")],
        ("score", pa.float32()),
    ]
)

TITLES_AT_ONCE = 50_000

# Evidence is counted in whole points, so that no rounding can make a link depend on its batch.
TITLE_CLUE = 4  # a clue that the description shares with the rest of the title
NEIGHBOUR_CLUE = 2  # a clue that it shares with the glossary's description of another word in the title
LEADING_BRAND = 4  # sellers put the brand first

_QUANTITY = re.compile(r"[\d\W]+(?:[a-z]{1,2}|[年月日号岁寸米斤克元个只件])?")


class Linker:
    def __init__(self, entities: pa.Table, segmenter: Segmenter) -> None:
        self._segmenter = segmenter
        self.entities = joined(sort_rows(entities.filter(is_linkable(entities)), "id"))
        keys = entity_keys(self.entities)
        names = pc.dictionary_encode(keys.flatten())
        self._keys: list[str] = names.dictionary.to_pylist()
        self._finder = name_finder(self._keys)
        self._owners = pc.list_parent_indices(keys).to_numpy()[np.argsort(names.indices.to_numpy(), kind="stable")]
        self._owner_counts = np.bincount(names.indices.to_numpy())
        self._first_owner = np.cumsum(self._owner_counts) - self._owner_counts
        self._senses: dict[int, list[Sense]] = {}  # filled as names are met: most of a dump never is
        self._rows: dict[str, int] = {}  # of the entities that have been met, by id

    def link(self, words: pa.ListArray) -> pa.Table:
        """Return `LINKS` in reading order. `start` and `end` (exclusive) count words; one word may hold two links."""
        firsts = range(0, len(words), TITLES_AT_ONCE)
        tables = [self._link(Titles(words.slice(first, TITLES_AT_ONCE)), first) for first in firsts]
        return pa.concat_tables(tables).combine_chunks() if tables else LINKS.empty_table()

    @cached_property
    def reader(self) -> ProductReader:
        return reader_for(self.entities)

    def entities_of(self, links: pa.Table) -> pa.Table:
        """Return the entities of its own `links`, with no pass over the others."""
        rows = sorted(map(self._rows.__getitem__, set(links["entity_id"].to_pylist())))
        return self.entities.take(np.array(rows, np.int64))

    def _link(self, titles: Titles, first_row: int) -> pa.Table:
        found, start, end = titles.find(self._finder)
        met, name = np.unique(found, return_inverse=True)
        keys = [self._keys[key] for key in met]
        is_new = np.array(
            [key not in self._segmenter.words and not self._segmenter.is_everyday(key) for key in keys], bool
        )
        readable = titles.respects_words(start, end, is_new[name])
        name, start, end = name[readable], start[readable], end[readable]

        senses_of_name = self._senses_of(met.tolist())
        senses = list(chain.from_iterable(senses_of_name))
        mention, sense, evidence = _choose_senses(titles, name, start, senses_of_name)
        name, start, end = name[mention], start[mention], end[mention]
        builtin = np.array([each.builtin for each in senses], bool)[sense]
        kept = without_overlaps(start, end, np.lexsort((start, builtin, start - end)))

        row = titles.row_at(start[kept])
        columns = [
            row + first_row,
            (titles.word_at[start[kept]] - titles.first_word[row]).astype(np.int32),
            (titles.word_at[end[kept] - 1] + 1 - titles.first_word[row]).astype(np.int32),
            pa.array(keys, pa.string()).take(name[kept]),
            pa.array([each.entity_id for each in senses], pa.string()).take(sense[kept]),
            pa.array([each.kind for each in senses], pa.string()).take(sense[kept]),
            (1 - 0.5 * TITLE_CLUE / (TITLE_CLUE + evidence[kept])).astype(np.float32),
        ]
        return pa.table(columns, schema=LINKS)

    def _senses_of(self, keys: list[int]) -> list[list[Sense]]:
        unmet = [key for key in keys if key not in self._senses]
        if unmet:
            self._meet(unmet)
        return [self._senses[key] for key in keys]

    def _meet(self, keys: list[int]) -> None:
        counts = self._owner_counts[keys]
        rows = self._owners[ranges(self._first_owner[keys], counts)]
        owners = self.entities.take(rows).to_pylist()
        self._rows.update(zip((entity["id"] for entity in owners), rows.tolist(), strict=True))
        entities = iter(owners)
        for key, count in zip(keys, counts.tolist(), strict=True):
            named = list(islice(entities, count))
            if _QUANTITY.fullmatch(self._keys[key]):  # an encyclopedia's 100 or 500ml says nothing of a product
                named = [entity for entity in named if entity["builtin"] or entity["kind"] == "brand"]
            self._senses[key] = weigh_senses(self._keys[key], named, self._segmenter)


def reader_for(entities: pa.Table) -> ProductReader:
    """Return a reader that knows the shop's own words. It weighs no senses, so it takes none that are in doubt."""
    is_placed = pc.field("parent").is_valid() | (pc.list_value_length(pc.field("points")) > 0)
    own = entities.filter(is_linkable(entities))
    own = own.filter(~pc.field("builtin") & (pc.field("kind").isin(SHOPPING_KINDS) | is_placed))
    trusted = [Entity(**row) for row in own.to_pylist() if is_trusted(row, glossary_segmenter())]
    return ProductReader(trusted) if trusted else glossary_reader()


def _choose_senses(
    titles: Titles, name: Positions, start: Positions, senses_of_name: list[list[Sense]]
) -> tuple[Positions, Positions, Positions]:
    """Return the mentions that have a fitting sense, that sense's place among all senses, and its evidence."""
    senses = list(chain.from_iterable(senses_of_name))
    counts = np.array([len(each) for each in senses_of_name], np.int64)
    first_sense = np.cumsum(counts) - counts

    # A candidate is one sense of one mention. Those of a mention lie side by side.
    mention = np.repeat(np.arange(len(name)), counts[name])
    first_candidate = (np.cumsum(counts[name]) - counts[name])[mention]
    sense = ranges(first_sense[name], counts[name])
    row = titles.row_at(start)[mention]

    builtin = np.array([each.builtin for each in senses], bool)[sense]
    support = np.array([each.support for each in senses], np.int64)[sense]
    is_ambiguous = np.array([has_several_meanings(each) for each in senses_of_name], bool)[name[mention]]
    is_brand = np.array([each.kind == "brand" for each in senses], bool)[sense]
    twin = np.array([-1 if each.twin is None else each.twin for each in senses], np.int64)[sense]

    evidence = _shared_clues(titles, senses, row, sense, builtin & ~is_ambiguous, builtin & is_ambiguous)
    evidence += LEADING_BRAND * (is_brand & (titles.word_at[start[mention]] == titles.first_word[row]))
    # A user's entity takes over the evidence for its twin, so it beats that sense without beating the others.
    evidence = np.where(twin < 0, evidence, np.maximum(evidence, evidence[first_candidate + twin]))

    fitting = np.flatnonzero(evidence >= TITLE_CLUE * support)
    ranked = fitting[np.lexsort((builtin[fitting], -evidence[fitting], mention[fitting]))]
    best = ranked[places(mention[ranked]) == 0]
    return mention[best], sense[best], evidence[best]


def _shared_clues(
    titles: Titles, senses: list[Sense], row: Positions, sense: Positions, is_plain: Mask, is_ambiguous: Mask
) -> Positions:
    """Count each candidate's evidence. Ambiguous ones also hear from the plain glossary words in their title."""
    clues = Clues([each.clues for each in senses])
    evidence = TITLE_CLUE * clues.shared(clues.of_titles(titles), row, sense)
    if is_ambiguous.any():
        is_heard = is_plain & np.isin(row, row[is_ambiguous])
        neighbours = clues.of_senses(row[is_heard], sense[is_heard])
        evidence[is_ambiguous] += NEIGHBOUR_CLUE * clues.shared(neighbours, row[is_ambiguous], sense[is_ambiguous])
    return evidence
