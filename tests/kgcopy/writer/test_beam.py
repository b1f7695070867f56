import itertools
from dataclasses import replace

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcopy.writer.beam import _top
from kgcopy.writer.brief import Brief
from kgcopy.writer.decoding import Decoding
from kgcopy.writer.vocabulary import END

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


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(4, 3_000), st.integers(1, 4))
def test_the_fast_top_is_topk(width, count):
    values = torch.randperm(3 * width, generator=torch.Generator().manual_seed(width)).view(1, 3, width) + 1.0
    assert all(map(torch.equal, _top(values, count), values.topk(count)))
