import itertools
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcopy.writer.brief import Brief
from kgcopy.writer.decoding.beam import search
from kgcopy.writer.decoding.config import Decoding
from kgcopy.writer.decoding.stepper import WORD, Beams
from kgcopy.writer.model.vocabulary import END, START

BRIEF = Brief(["acme", "新款", "羊毛", "外套"], ["常见于", "沙滩"])
BARE = Decoding(length_penalty=1, coverage_penalty=0, repeat_penalty=0, no_repeat=0)


def only(writer, words, length):
    """A constraint: exactly `length` of these words, then the end."""

    def constrain(stepper, probabilities):
        allowed = torch.zeros(probabilities.shape[2])
        allowed[writer.vocabulary.encode(words) if stepper.words.shape[2] < length else END] = 1
        probabilities *= allowed

    return constrain


def test_a_wide_beam_finds_what_exhaustive_search_finds(writer):
    words = ["很", "保暖", "。"]
    every = list(itertools.product(words, repeat=3))
    best = max(writer.read([BRIEF] * len(every), every), key=lambda copy: copy.score)
    (found,) = writer.write([BRIEF], replace(BARE, beam=27), [only(writer, words, 3)])
    assert (found.words, found.score) == (best.words, pytest.approx(best.score, abs=1e-3))


def test_repeats_are_blocked_even_with_few_words_to_choose_from(writer):
    rule = only(writer, ["很", "保暖", "的", ","], 14)
    (copy,) = writer.write([BRIEF], replace(BARE, no_repeat=3), [rule])
    runs = list(zip(copy.words, copy.words[1:], copy.words[2:], strict=False))
    assert len(set(runs)) == len(runs) == 12
    assert all(word != following for word, following in itertools.pairwise(copy.words))


def test_the_repeat_penalty_spreads_the_words(writer):
    (copy,) = writer.write(
        [BRIEF], replace(BARE, repeat_penalty=40), [only(writer, ["保暖", "适合", "度假", "好看"], 4)]
    )
    assert len(set(copy.words)) == 4


def test_the_coverage_penalty_brings_in_title_words(writer):
    plain, covering = (next(writer.write([BRIEF], replace(BARE, coverage_penalty=cost))) for cost in (0, 25))
    assert "新款" not in plain.words
    assert set(BRIEF.title) <= set(covering.words)


def test_a_copy_stops_at_the_limit(writer):
    (copy,) = writer.write([BRIEF], replace(BARE, max_words=3))
    assert copy.words == ["acme", "的", "外套"]


def test_a_constraint_that_forbids_everything_gives_no_words(writer):
    (copy,) = writer.write([BRIEF], BARE, [lambda _, probabilities: probabilities.zero_()])
    assert (copy.words, copy.score) == ([], -torch.inf)


class Scripted:
    """A stepper whose next word depends on the last alone, by a table for each title."""

    def __init__(self, tables, beams, steps):
        self.tables, self.steps, self.step, shape = tables, steps, 0, (len(tables), beams)
        self.beams = Beams(
            np.arange(len(tables)), np.zeros((*shape, steps, 2), int), np.full(shape, START), *[None] * 3
        )

    def probabilities(self):
        return self.tables[self.beams.rows[:, None], self.beams.previous]

    def keep(self, titles):
        self.beams = Beams(*(part[titles] for part in self.beams[:3]), *[None] * 3)

    def extend(self, parents, words):
        history = np.take_along_axis(self.beams.history, parents[..., None, None], 1)
        history[:, :, self.step, WORD] = words
        self.beams, self.step = self.beams._replace(history=history, previous=words), self.step + 1


def plain_search(table, beam, steps):
    live, finished = [(0.0, [START])], []
    for step in range(1, steps + 1):
        options = [
            (total + np.log(p), [*words, word]) for total, words in live for word, p in enumerate(table[words[-1]])
        ]
        longer = sorted((option for option in options if option[1][-1] != END), reverse=True)[:beam]
        ended = [(total, words[:-1]) for total, words in options if words[-1] == END and total >= longer[-1][0]]
        finished += [(total / step, words[1:]) for total, words in (live if step == steps else ended)]
        live, finished = longer, sorted(finished, reverse=True)[:beam]
        if len(finished) == beam and live[0][0] / step <= finished[-1][0]:
            break
    return finished


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(1, 10), st.integers(8, 80), st.integers(1, 5), st.integers(2, 9))
def test_the_search_is_the_textbook_one(titles, width, beam, steps):
    rng = np.random.default_rng(width)
    tables = (rng.dirichlet(np.full(width, 0.3), (titles, width)) + 1e-9).astype(np.float32)
    tables[..., END] = rng.uniform(0.01, 0.5, (titles, width))
    history, scores = search(Scripted(tables, beam, steps), Decoding(beam, length_penalty=1), [])
    for table, found, own in zip(tables.astype(float), history[..., WORD], scores, strict=True):
        totals, copies = zip(*plain_search(table, beam, steps), strict=True)
        assert own.tolist() == pytest.approx(totals, abs=1e-5)
        assert found[0, : len(copies[0])].tolist() == copies[0]
