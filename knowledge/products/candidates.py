"""The spans of a title that might name what is sold, and the evidence for each."""

from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
from ahocorasick_rs import AhoCorasick

from knowledge.products.names import Names
from knowledge.products.passages import Passages
from knowledge.products.wording import listed
from knowledge.ragged import distinct, ranges
from knowledge.text.denial import BARE_CUES
from knowledge.text.finding import find_all, name_finder

LONGEST_GUESS = 6  # characters in a name that the knowledge base lacks
SHORT_TITLE = 12  # characters
ASIDE_REACH = 10  # characters after 送 or 适用


@dataclass(frozen=True)
class Candidates:
    """In order of their ends. Names are numbers in `Names`, or -1."""

    row: np.ndarray
    start: np.ndarray
    end: np.ndarray
    name: np.ndarray
    ending: np.ndarray  # the longest goods that the span ends in
    ending_size: np.ndarray

    @classmethod
    def find(cls, titles: Passages, names: Names, is_head: np.ndarray) -> "Candidates":
        """Take known goods, and runs of up to three words that end in a character which `is_head` of some goods."""
        size = titles.end - titles.start
        is_goods = names.is_goods[titles.name]
        ending, ending_size = _longest(titles, titles.end, is_goods)
        is_whole = titles.is_edge[titles.start] & titles.is_edge[titles.end]
        is_known = is_goods & (is_whole | (size > 1))

        edges = titles.word_edges
        word = np.flatnonzero(is_head[titles.codes[edges[1:] - 1].clip(max=len(is_head) - 1)])
        end = edges[word + 1]
        is_lone = end - edges[word] == 1
        gaps = np.append(0, np.cumsum(titles.is_break | titles.is_digit))
        starts, ends = [titles.start[is_known]], [titles.end[is_known]]
        for words, is_wanted in enumerate((True, is_lone | (ending_size[end] < 2), is_lone)):
            start = edges[np.maximum(word - words, 0)]
            is_kept = is_wanted & (end - start <= LONGEST_GUESS - words) & (gaps[end] == gaps[start])
            is_kept &= titles.is_han[start] | (edges[titles.word_at[start] + 1] - start <= 3)
            starts.append(start[is_kept])
            ends.append(end[is_kept])

        spans = distinct(_span_keys(np.concatenate(starts), np.concatenate(ends)))
        end = spans >> 8
        start = end - (spans & 255)
        name = _look_up(_span_keys(titles.start, titles.end), titles.name, spans)
        is_thing = names.is_goods | names.has_kind("part") | names.has_kind("material")
        shorter = np.where(np.diff(end, prepend=-1) == 0, np.roll(end - start, 1), 0)  # size of the next with this end
        # 合金项链 holds no 金项链, and no guess starts with 送.
        material, _ = _longest(titles, titles.end, names.has_kind("material")[titles.name] & (size > 1))
        is_robbing = (material[start + 1] >= 0) & (shorter > 1) & (shorter == end - start - 1)
        # 不加绒卫衣 sells 卫衣, though 加绒卫衣 is a name of goods too.
        is_denied = (shorter > 1) & titles.is_among(BARE_CUES)[start - 1]
        is_kept = ((name < 0) | is_thing[name]) & ~is_robbing & ~is_denied
        is_kept &= (name >= 0) | ~titles.is_among("送赠")[start]
        # No guess is a flavour or a colour.
        is_kept &= (ending_size[end] > 1) | (name >= 0) | ~titles.is_among("味色")[end - 1]
        start, end, name = start[is_kept], end[is_kept], name[is_kept]
        is_itself = names.is_goods[name]
        return cls(
            titles.row_at[start],
            start,
            end,
            name,
            np.where(is_itself, name, ending[end]),
            np.where(is_itself, end - start, ending_size[end]),
        )

    def only(self, is_kept: np.ndarray) -> "Candidates":
        return Candidates(*(values[is_kept] for values in vars(self).values()))

    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """Return every two different candidates of one title, each way round."""
        counts = np.bincount(self.row)
        firsts = np.cumsum(counts) - counts
        one = np.repeat(np.arange(len(self.row)), counts[self.row])
        other = ranges(firsts[self.row], counts[self.row])
        return one[one != other], other[one != other]


def place_features(titles: Passages, spans: Candidates, names: Names, cues: dict[str, np.ndarray]) -> list[np.ndarray]:
    """Describe what each candidate is, where it stands and what stands beside it."""
    start, end, row = spans.start, spans.end, spans.row
    first, last = titles.firsts[row], titles.firsts[row + 1] - 1
    size, words = end - start, titles.word_at[end - 1] - titles.word_at[start]

    def count_before(is_counted: np.ndarray) -> np.ndarray:
        sums = np.append(0, np.cumsum(is_counted))
        return sums[start] - sums[first]

    is_mention = np.zeros(len(titles.name), bool)
    is_mention[titles.mentions] = True
    next_name, _ = _longest(titles, titles.start, titles.is_edge[titles.start])
    previous_name, _ = _longest(titles, titles.end, is_mention)
    is_inside = np.zeros(len(titles.codes), bool)  # of a longer name
    is_inside[ranges(titles.start[is_mention] + 1, (titles.end - titles.start)[is_mention] - 1)] = True
    places = np.arange(len(titles.codes))
    last_aside = np.maximum.accumulate(places * (cues["gift_before"] | cues["host_before"])[:-1])
    last_break = np.maximum.accumulate(places * titles.is_break)
    next_size = titles.word_edges[titles.word_at[end] + 1] - end
    characters, pairs = _repeats(titles)
    return [
        *(size == length for length in (1, 2, 3, 4)),
        words > 0,
        words > 1,
        titles.is_edge[start],
        is_inside[start],
        is_inside[end],
        cues["likeness_after"][start],  # 色美甲 in 巧克力色美甲
        titles.is_edge[end],
        (words > 0) & (titles.word_edges[titles.word_at[start] + 1] - start == 1),
        titles.word_edges[titles.word_at[end - 1]] == end - 1,
        *names.word_kinds[spans.name].T,
        names.is_vague[spans.ending],
        spans.ending_size == 1,
        spans.ending_size > 1,
        *names.word_kinds[next_name[end]].T,
        names.is_vague[next_name[end]],
        *names.word_kinds[previous_name[start]].T,
        *(names.word_kinds[np.where(words > 0, next_name[start], -1)].T),
        start == first,
        end == last,
        (titles.run_ends(end) - end).clip(max=6) / 6,
        (last - first <= SHORT_TITLE) * (last - end).clip(max=4) / 4,  # a short title is a phrase, whose head is last
        np.log1p(start - first) / 3,
        np.log1p(last - end) / 3,
        (start - first) / (last - first),
        np.log1p(last - first) / 3,
        np.minimum(count_before(titles.codes == ord(" ")), 3) / 3,
        count_before(titles.is_han) >= 26,
        count_before(titles.is_among("(【[《")) > count_before(titles.is_among(")】]》")),
        count_before(titles.is_among("+")) > 0,
        *(flags[at] for at in (start - 1, end) for flags in (titles.is_break, titles.is_latin, titles.is_digit)),
        titles.codes[end] == ord("("),
        titles.is_han[end] & (next_size == 1),
        *(marks[end if cue.endswith("_after") else start] for cue, marks in cues.items()),
        *np.log1p([characters[end - 1], pairs[np.maximum(end - 2, start)], pairs[start]]),
        (start - last_aside[start] < ASIDE_REACH) & (last_aside[start] > last_break[start]),
    ]


def rival_features(titles: Passages, spans: Candidates, names: Names, strength: np.ndarray) -> list[np.ndarray]:
    """Describe each candidate's rivals, weighted by their `strength`. Sellers repeat what they sell."""
    one, other = spans.pairs()
    start, end, other_start, other_end = spans.start[one], spans.end[one], spans.start[other], spans.end[other]
    is_known = names.is_goods[spans.name]
    is_after, is_before = other_start >= end, other_end <= start
    is_apart = is_after | is_before

    def is_same(values: np.ndarray) -> np.ndarray:
        return is_apart & (values[one] == values[other])

    same_head = is_same(titles.codes[spans.end - 1])
    parents = names.parents[spans.ending]
    same_parent = is_same(parents) & (parents[one] >= 0)
    is_next = other_start == end
    same_pair = is_same(titles.hashes(np.maximum(spans.end - 2, spans.start), spans.end))
    relations = [
        is_after,
        is_before,
        same_head,
        same_pair,
        same_pair & is_before,
        is_same(titles.codes[spans.start]),
        same_parent,
        is_next & ~same_head & ~same_parent,
        is_next & (same_head | same_parent),
        is_after & (other_start <= end + 3) & ~same_head,
        other_end == start,
        (other_end == end) & (other_start < start),
        (other_end == end) & (other_start > start),
        (other_end > end) & (other_start < end),
        (other_end < end) & (other_end > start),
    ]
    features = []
    for is_related in relations:
        pairs = np.flatnonzero(is_related)
        owners, rivals = one[pairs], other[pairs]
        features += [np.bincount(owners, each[rivals], len(strength)) for each in (strength, is_known)]
    return list(np.log1p(np.array(features, np.float32)))


def _repeats(titles: Passages) -> np.ndarray:
    """Count how often its title says again the character at each place, and the two that start there."""
    codes = titles.codes.astype(np.int64)
    keys = titles.row_at << 42 | codes << 21 | np.roll(codes, -1)
    order, repeats = np.argsort(keys), np.empty((2, len(keys)), np.int64)
    for counts, ordered in zip(repeats, (keys[order] >> 21, keys[order]), strict=True):
        sizes = np.diff(np.flatnonzero(np.diff(ordered, prepend=-1, append=-1)))
        counts[order] = np.repeat(sizes - 1, sizes)
    return repeats


def _longest(titles: Passages, position: np.ndarray, is_wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return, for each place in the text, the longest wanted name whose `position` is there, and its size."""
    longest = np.full(len(titles.codes) + 1, (1 << 32) - 1)
    np.maximum.at(longest, position[is_wanted], ((titles.end - titles.start) << 32 | titles.name)[is_wanted])
    return longest.astype(np.int32), longest >> 32


def _span_keys(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    return end << 8 | (end - start)


def _look_up(keys: np.ndarray, values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Return the value of each of the sorted `wanted` keys, or -1."""
    found, places = np.full(len(wanted), -1), np.searchsorted(wanted, keys)
    is_wanted = np.append(wanted, -1)[places] == keys
    found[places[is_wanted]] = values[is_wanted]
    return found


def cue_marks(titles: Passages) -> dict[str, np.ndarray]:
    """Mark, for each cue, the places that come right after it, right before it, or anywhere in its title."""
    cues, finder, owners = _cues()
    word, start, end = find_all(finder, titles.text)
    marks = np.zeros((len(cues), len(titles.codes) + 1), bool)
    is_before = np.char.endswith(cues, "_before")[owners[word]]
    marks[owners[word], np.where(is_before, end, start)] = True
    for cue in np.flatnonzero(np.char.endswith(cues, "_anywhere")):
        marks[cue, :-1] = np.bincount(titles.row_at[start[owners[word] == cue]], minlength=len(titles))[titles.row_at]
    return dict(zip(cues, marks, strict=True))


@cache
def _cues() -> tuple[list[str], AhoCorasick, np.ndarray]:
    lists = [words.split() for words in listed("cues").values()]
    owners = np.repeat(np.arange(len(lists)), list(map(len, lists)))
    return list(listed("cues")), name_finder(chain(*lists)), owners
