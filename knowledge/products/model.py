"""The small learned model that says what a title sells. `benchmarks/train_reader.py` makes its weights.

Word vectors and rates come from unlabelled titles, and words are stored as hashes. One network ranks a title's
candidates, and linear layers give the broader kind and the confidence.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

import numpy as np
import safetensors.numpy

from knowledge.products.candidates import Candidates, cue_marks, place_features, rival_features
from knowledge.products.names import Names
from knowledge.products.passages import Passages
from knowledge.products.wording import broader_kinds
from knowledge.vectors.word_vectors import unit

WEIGHTS_FILE = "weights.safetensors"
VECTOR_SCALE = 32  # vectors are stored as whole numbers
RATES = ("seen", "chosen", "last", "leading")  # the columns of `rates`: a word's log count, and how often it is each
BUCKET_SHIFT = 15  # words are found by the leading bits of their hashes
SHARPNESS = 12  # turns cosines into logits
BOOKS, TOYS = "图书", "玩具"
NOTABLE = 0.1  # a share
OFTEN = 12  # titles; a word that so many have and none sells is no candidate


class Evidence:
    """What can be said of some normalised titles and their categories before their candidates are weighed."""

    def __init__(self, titles: Sequence[str], categories: Sequence[str], names: Names, model: "TypeModel") -> None:
        self.names, self.titles = names, Passages(titles, names)
        spans = Candidates.find(self.titles, names, model.is_head)
        is_hopeless = model.is_hopeless[model.rows(self.titles, spans.start, spans.end)]
        self.spans = spans.only(names.is_goods[spans.name] | ~is_hopeless)
        cues = cue_marks(self.titles)
        self.places = np.array(place_features(self.titles, self.spans, names, cues), np.float32)
        firsts = self.titles.firsts[:-1]
        self.is_bookish, self.has_bricks = cues["book_anywhere"][firsts], cues["bricks_anywhere"][firsts]
        numbers: dict[str, int] = {}
        self.category = np.array([numbers.setdefault(text, len(numbers)) for text in categories], np.int64)
        self.categories = Passages(list(numbers), names)
        self.has_category = (np.diff(self.categories.firsts) > 1)[self.category]
        self.category_goods = _last_goods(self.categories, names)[self.category]


@dataclass(frozen=True)
class Bags:
    """Passages as bags of words."""

    word: np.ndarray  # each word's row in the vectors, or its last character's, or -1
    vectors: np.ndarray  # (passages, width)
    kinds: np.ndarray  # (passages, broader kinds), log-probabilities


@dataclass(frozen=True)
class Choices:
    """One row a title."""

    candidate: np.ndarray  # or -1, where no word of the title names the goods
    kind_features: np.ndarray
    confidence_features: np.ndarray


class TypeModel:
    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        self.weights = weights
        self.is_head = weights["heads"][:, 0] > 0
        # A last row of zeros is for words that are not known.
        self.vectors = np.pad(weights["vectors"].astype(np.float32) / VECTOR_SCALE, ((0, 1), (0, 0)))
        self.rates = np.pad(weights["rates"].astype(np.float32) / 255, ((0, 1), (0, 0)))
        self._words = np.append(weights["words"], np.uint32(2**32 - 1))
        sizes = np.bincount(weights["words"] >> BUCKET_SHIFT, minlength=2 ** (32 - BUCKET_SHIFT))
        self._first_rows, self._fullest_bucket = np.cumsum(sizes) - sizes, sizes.max()
        self.is_hopeless = (self.rates[:, 0] > np.log(OFTEN) / 10) & (self.rates[:, 1] == 0)

    def rows(self, passages: Passages, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """Return each span's row in the vectors and rates, or -1."""
        hashes, known = passages.hashes(start, end), self._words
        rows = self._first_rows.take(hashes >> BUCKET_SHIFT)
        for _ in range(self._fullest_bucket - 1):  # three times as quick as a binary search
            rows += known.take(rows) < hashes
        return np.where(known.take(rows) == hashes, rows, -1)

    def word_rows(self, passages: Passages) -> np.ndarray:
        start, end = passages.word_edges[:-1], passages.word_edges[1:]
        word = self.rows(passages, start, end)
        unknown = np.flatnonzero((word < 0) & passages.is_han[end - 1])
        word[unknown] = self.rows(passages, end[unknown] - 1, end[unknown])
        return word

    def bags(self, passages: Passages) -> Bags:
        word, firsts = self.word_rows(passages), passages.word_at[passages.firsts[:-1]]
        sizes = np.maximum(np.add.reduceat(word >= 0, firsts, dtype=np.float32), 1)
        vectors = np.add.reduceat(self.vectors.take(word, axis=0), firsts) / np.sqrt(sizes)[:, None]
        return Bags(word, vectors, log_softmax(self.layer("bag_kinds", vectors)))

    def features(self, evidence: Evidence, bags: Bags, categories: Bags) -> list[np.ndarray]:
        """Return the ranker's input in blocks of (candidates, features), which it would be slow to join."""
        titles, spans, names = evidence.titles, evidence.spans, evidence.names
        own, last_word = self.rows(titles, spans.start, spans.end), bags.word[titles.word_at[spans.end - 1]]
        word = np.where(own < 0, last_word, own)
        following, previous = bags.word[titles.word_at[spans.end]], bags.word[titles.word_at[spans.start - 1]]
        vector, after, before = (self.vectors.take(rows, axis=0) for rows in (word, following, previous))
        title, category = bags.vectors.take(spans.row, axis=0), evidence.category[spans.row]
        head = titles.codes[spans.end - 1].clip(max=len(self.is_head) - 1)
        parent = names.parents[spans.ending]
        kind = np.where((parent >= 0) & (spans.ending_size > 1), parent, self.layer("bag_kinds", vector).argmax(axis=1))
        has_category = evidence.has_category[spans.row]
        category_goods = evidence.category_goods[spans.row]
        heads = self.weights["heads"][head].T / np.float32(255)
        strength = np.where(own < 0, heads[1] / 2, self.rates[own, RATES.index("chosen")])
        strongest = np.zeros(len(titles), np.float32)
        np.maximum.at(strongest, spans.row, strength)
        groups = ([BOOKS], [TOYS], broader_kinds("not_goods"), broader_kinds("edible"))
        beside = titles.codes[np.array([spans.start - 1, spans.end])].clip(max=len(self.is_head) - 1)
        rows = [
            *(np.exp(bags.kinds) @ np.transpose([np.isin(broader_kinds(), group) for group in groups]))[spans.row].T,
            strength - strongest[spans.row],
            *self.weights["heads"][beside, 1] / 255,
            _cosines(vector, after),
            _cosines(vector, before),
            *rival_features(titles, spans, names, strength),
            *heads[1:],
            own < 0,
            np.sqrt(strength),
            _cosines(vector, title),
            _cosines(vector, categories.vectors[category]),
            np.exp(bags.kinds[spans.row, kind]),
            np.maximum(bags.kinds[spans.row, kind], -10) / 5,
            has_category * np.exp(categories.kinds[category, kind]),
            has_category * np.maximum(categories.kinds[category, kind], -10) / 5,
            (category_goods >= 0) & (category_goods == spans.ending),
            (category_goods >= 0) & (parent >= 0) & (names.parents[category_goods] == parent),
        ]
        # An unknown compound is judged by its parts: its last two characters, and what it is without the last one.
        ending = self.rows(titles, np.maximum(spans.end - 2, spans.start), spans.end)
        stem = self.rows(titles, spans.start, np.maximum(spans.end - 1, spans.start + 1))
        rates = self.rates.take(np.column_stack([own, last_word, following, previous, ending, stem]), axis=0)
        columns = rates.reshape(len(own), rates.shape[1] * len(RATES))
        return [evidence.places.T, np.array(rows, np.float32).T, columns, vector, after]

    def scores(self, features: list[np.ndarray]) -> np.ndarray:
        edges = np.cumsum([block.shape[1] for block in features])[:-1]
        products = map(np.matmul, features, np.split(self.weights["ranker_1.weight"].T, edges))
        hidden = np.maximum(sum(products, self.weights["ranker_1.bias"]), 0)
        return self.layer("ranker_3", np.maximum(self.layer("ranker_2", hidden), 0))[:, 0]

    def choose(self, evidence: Evidence, bags: Bags, categories: Bags, scores: np.ndarray) -> Choices:
        """Take each title's likeliest candidate, unless it is likelier that none names the goods."""
        titles, spans, names, count = evidence.titles, evidence.spans, evidence.names, len(evidence.titles)
        shares, none = candidate_shares(scores, spans.row, count)
        # Names with one ending back each other up.
        head = titles.codes[spans.end - 1].astype(np.int64)
        _, family = np.unique(spans.row << 21 | head, return_inverse=True)
        backing = np.bincount(family, shares)[family]
        # A wide word such as 玩具 is true, but says less than the 积木 beside it, which it backs up too.
        is_wide = names.is_wide[spans.name]
        parents = names.parents[spans.ending]
        widest = np.full(count, -2)
        widest[spans.row[is_wide]] = parents[is_wide]
        is_narrower = names.is_goods[spans.name] & ~is_wide & (parents == widest[spans.row]) & (shares > NOTABLE)
        backing += is_narrower * np.bincount(spans.row, shares * is_wide, count)[spans.row]
        merit, most, best = np.where(is_narrower, backing, shares) * backing, np.zeros(count), np.full(count, -1)
        np.maximum.at(most, spans.row, merit)
        leading = np.flatnonzero(merit == most[spans.row])
        best[spans.row[leading]] = leading

        def of_best(values: np.ndarray, missing: int = 0) -> np.ndarray:
            return np.append(values, missing)[best]

        best[none > np.maximum(of_best(backing), 0.5)] = -1
        parent, ending_size = of_best(parents, -1), of_best(spans.ending_size)
        is_known = of_best(names.is_goods[spans.name]) > 0
        word = of_best(bags.word[titles.word_at[spans.end - 1]], -1)
        one_hot = np.eye(len(broader_kinds()) + 1, len(broader_kinds()), dtype=np.float32)
        votes = np.zeros((count, len(one_hot)))
        np.add.at(votes, (spans.row, parents), shares * (spans.ending_size > 1))
        books, toys = map(broader_kinds().index, (BOOKS, TOYS))
        kind_features = [
            one_hot[np.where(evidence.is_bookish, books, -1)],
            one_hot[np.where(evidence.has_bricks, toys, -1)],
            bags.kinds,
            log_softmax(self.layer("bag_kinds", self.vectors[word])),
            evidence.has_category[:, None] * categories.kinds[evidence.category],
            one_hot[np.where(is_known, parent, -1)],
            one_hot[np.where(is_known, parent, -1)] * (of_best(backing) * np.minimum(ending_size - 1, 2))[:, None],
            one_hot[np.where(~is_known & (ending_size > 1), parent, -1)],
            one_hot[names.parents[evidence.category_goods]],
            votes[:, :-1],
        ]
        # Other goods end the same run of words, as 纸 does in 空气炸锅专用纸.
        run_end = titles.run_ends(spans.end)
        is_followed = np.isin(run_end, spans.end) & (titles.codes[run_end - 1] != head) & (run_end - spans.end <= 4)
        same_parent = np.take_along_axis(votes, parent[:, None], 1)[:, 0] * (parent >= 0)
        confidence_features = [
            *(_logits(each) for each in (of_best(shares), of_best(backing), none)),
            same_parent,
            evidence.is_bookish & (parent != books),
            np.exp(bags.kinds[:, books]) * (parent != books),
            evidence.has_bricks & (parent != toys),
            of_best(scores) / 5,
            is_known,
            of_best(is_followed),
            ending_size > 1,
            of_best(spans.end - spans.start) == 1,
            of_best(names.is_vague[spans.ending]),
            np.exp(bags.kinds.max(axis=1)),
            np.exp(np.take_along_axis(bags.kinds, parent[:, None], 1)[:, 0]) * (parent >= 0),
            np.log1p(np.bincount(spans.row, minlength=count)),
        ]
        return Choices(best, np.stack(kind_features, -1, dtype=np.float32), np.array(confidence_features, np.float32).T)

    def kind_shares(self, choices: Choices) -> np.ndarray:
        return np.exp(log_softmax(self.layer("kind", choices.kind_features)[..., 0]))

    def confidence(self, choices: Choices) -> np.ndarray:
        return 1 / (1 + np.exp(-self.layer("confidence", choices.confidence_features)[:, 0]))

    def nearest_goods(self, vectors: np.ndarray, names: Names) -> tuple[np.ndarray, np.ndarray]:
        """Return the known goods that each title's words point to most, as 乐高 does to 积木, and their share."""
        goods, directions = _goods_directions(self, names)
        shares = np.exp(log_softmax(SHARPNESS * unit(vectors) @ directions.T))
        return goods[shares.argmax(axis=1)], shares.max(axis=1)

    def layer(self, name: str, inputs: np.ndarray) -> np.ndarray:
        return inputs @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]


@cache
def shipped_model() -> TypeModel:
    return TypeModel(safetensors.numpy.load(files(__package__).joinpath(WEIGHTS_FILE).read_bytes()))


@lru_cache(2)
def _goods_directions(model: TypeModel, names: Names) -> tuple[np.ndarray, np.ndarray]:
    goods = np.flatnonzero(names.is_goods & ~names.is_vague)
    keys = Passages([names.keys[number] for number in goods], names)
    rows = model.rows(keys, keys.firsts[:-1], keys.firsts[1:] - 1)
    is_sold = model.rates[rows, 1] * np.expm1(10 * model.rates[rows, 0]) >= OFTEN
    return goods[is_sold], unit(model.vectors[rows[is_sold]])


def candidate_shares(scores: np.ndarray, row: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """A softmax within each title, beside a score of 0 for "none of these". Return the shares of both."""
    odds = np.exp(scores.astype(np.float64))
    totals = np.bincount(row, odds, count) + 1
    return odds / totals[row], 1 / totals


def log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def _logits(shares: np.ndarray) -> np.ndarray:
    shares = shares.clip(1e-3, 1 - 1e-3)
    return np.log(shares / (1 - shares))


def _cosines(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    lengths = np.einsum("ij,ij->i", left, left) * np.einsum("ij,ij->i", right, right)
    return np.einsum("ij,ij->i", left, right) / np.sqrt(lengths + 1e-6)


def _last_goods(categories: Passages, names: Names) -> np.ndarray:
    """Return the goods that each category's path ends in, or -1."""
    ends_it = categories.codes[categories.end] == ord("\n")
    found = np.flatnonzero(ends_it & names.is_goods[categories.name] & ~names.is_vague[categories.name])
    found = found[np.argsort((categories.end - categories.start)[found], kind="stable")]
    found = found[(categories.end - categories.start > 1)[found] | categories.is_edge[categories.start[found]]]
    goods = np.full(len(categories), -1)
    goods[categories.row_at[categories.start[found]]] = categories.name[found]
    return goods
