"""Finding the words that have arrived lately. No label knows them, and their spelling says little."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tagging.mining.mentions import rows_by_tag
from tagging.mining.ngrams import Reals

FEWEST_TEXTS = 4
CHANCE = 1e-4  # that a word in steady use would miss all the earlier texts
CHANCE_IF_ORDINARY = 1e-9  # for a dictionary word, of which many are merely rare
BOUND = 0.8  # a word with this share of its uses inside a longer one is a piece of that


def find_arrivals(texts: pa.Table, discovered: Sequence[str], ordinary: Sequence[str]) -> dict[str, list[int]]:
    """Return the words that only later texts use, with their rows. `texts` has `words`, `batch` and `date`."""
    clocks = [texts["batch"].to_numpy(), texts["date"].cast(pa.int32()).cast(pa.float64()).to_numpy()]
    clocks = [(times, np.sort(times[~np.isnan(times)])) for times in clocks]
    limits = dict.fromkeys(ordinary, CHANCE_IF_ORDINARY) | dict.fromkeys(discovered, CHANCE)
    late = [
        word
        for word, rows in rows_by_tag(texts["words"], list(limits)).items()
        if len(rows) >= FEWEST_TEXTS and min(_chance(times[rows], known) for times, known in clocks) < limits[word]
    ]
    # The segmenter does not know these words and may cut across an edge, so they are counted by their characters.
    spelt = pc.binary_join(texts["words"], "")
    arrived = {word: np.flatnonzero(pc.match_substring(spelt, word)).tolist() for word in late}
    whole = {word for word in arrived if not _is_piece(word, arrived)}
    return {word: arrived[word] for word in sorted(whole) if not any(other in word for other in whole - {word})}


def name_goods(arrivals: Mapping[str, list[int]], titles: pa.ChunkedArray) -> set[str]:
    """Return the words that are most likely brands or models: those that open the titles of their texts."""
    found = set()
    for word, rows in arrivals.items():
        places = pc.find_substring(titles.take(rows).drop_null(), word, ignore_case=True).to_numpy()
        if len(places) and (np.mean(places == 0) >= 0.3 or np.mean(places >= 0) >= BOUND):
            found.add(word)
    return found


def _is_piece(word: str, arrived: Mapping[str, list[int]]) -> bool:
    """Whether it is mostly part of one longer word, or always part of some, as the ending of two new words is."""
    longer = [set(rows) for other, rows in arrived.items() if word in other and word != other]
    uses = len(arrived[word])
    return any(len(rows) >= BOUND * uses for rows in longer) or len(set().union(*longer)) >= 0.95 * uses


def _chance(times: Reals, known: Reals) -> float:
    """Of every use but the first falling as late as it does. An undated use could be of any age."""
    if np.isnan(times).any():
        return 1.0
    return float((1 - np.searchsorted(known, times.min()) / len(known)) ** (len(times) - 1))
