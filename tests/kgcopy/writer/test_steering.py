from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

from kgcopy.writer.brief import Brief
from kgcopy.writer.decoding.config import Decoding
from kgcopy.writer.decoding.constraints import Rules
from kgcopy.writer.decoding.steering import Steering, asked_leanings, draw_word, expected_shares
from kgcopy.writer.model.vocabulary import END

TITLE = ["acme", "羊毛", "外套"]


def factors(writer, brief, written="很", keeps_lengths=False):
    """What steering multiplies each word's probability by."""
    stepper, ids = writer.stepper([brief], 1, 3), writer.vocabulary.ids
    probabilities = np.ones_like(stepper.probabilities())
    stepper.extend(np.array([[0]]), np.array([[ids[written]]]))
    shares = expected_shares(stepper.batch, *writer.engine.call_up(stepper.batch))
    steering = Steering(stepper.batch, shares, asked_leanings(stepper.batch, writer.leanings), keeps_lengths)
    Rules(stepper, Decoding(coverage_penalty=0, repeat_penalty=0, no_repeat=0), steering)(probabilities)
    chances = probabilities[0, 0].tolist()
    return {word: chances[row] for word, row in ids.items() if row < len(writer.characters)} | {"end": chances[END]}


def test_copy_leans_to_the_aspects_words_until_it_has_them(writer):
    asked = factors(writer, Brief(TITLE, aspect="a"))
    assert asked["好看"] > 2 > 0.5 > asked["实用"]
    assert factors(writer, Brief(TITLE, aspect="a"), written="好看")["好看"] == pytest.approx(1)
    assert set(factors(writer, Brief(TITLE)).values()) == {1}


def test_words_that_the_title_calls_up_are_favoured_less_with_each_use(writer):
    first, second = (factors(writer, Brief(TITLE, length=20), word, keeps_lengths=True) for word in ("很", "保暖"))
    assert first["保暖"] > max(first["透气"], second["保暖"])
    assert first["外套"] > first["帽子"]


def test_copy_cannot_end_well_short_of_its_length(writer):
    ends = [factors(writer, Brief(TITLE, length=length), "保暖", keeps_lengths=True)["end"] for length in (2, 20)]
    assert ends == [1, 0]


def test_unsteered_search_scores_a_copy_by_the_network_alone(writer):
    brief, plain = Brief(TITLE, aspect="a"), Decoding(length_penalty=1, coverage_penalty=0, repeat_penalty=0)
    steered, bare = (next(writer.write([brief], replace(plain, steered=steered))) for steered in (True, False))
    assert steered.score > bare.score == pytest.approx(next(writer.read([brief], [bare.words])).score, abs=1e-4)


def test_sampling_varies_only_where_the_corpus_does(writer, shop):
    draw = partial(draw_word, generator=torch.Generator().manual_seed(0))
    briefs = [Brief(TITLE, ["常见于", "沙滩"])] * 30
    copies = {"".join(copy.words) for copy in writer.write(briefs, Decoding(beam=1, coverage_penalty=0), [draw])}
    assert copies == {f"acme的外套很保暖,适合度假,{ending}。" for ending in shop.endings.values()}
