from dataclasses import replace
from functools import partial

import torch

from kgcopy.writer.brief import Brief
from kgcopy.writer.decoding import Decoding
from kgcopy.writer.habits import BASE
from kgcopy.writer.steering import draw_word, steering

TITLE = ["acme", "羊毛", "外套"]


def factors(writer, brief, written=None, **habits):
    """What steering multiplies each word's probability by."""
    stepper, ids = writer.stepper([brief], 1, 3), writer.vocabulary.ids
    probabilities = torch.ones_like(stepper.predict())
    if written:
        stepper.advance(torch.tensor([0]), torch.tensor([[0]]), torch.tensor([[ids[written]]]))
    for rule in steering(replace(writer.blueprint, **habits), writer.device):
        rule(stepper, probabilities)
    return {word: probabilities[0, 0, ids[word]].item() for word in ("好看", "实用", "外套", "帽子", "适合")}


def test_copy_leans_to_the_aspects_words_until_it_has_them(writer):
    asked = factors(writer, Brief(TITLE, aspect="a"))
    assert asked["好看"] > 2 > 0.5 > asked["实用"]
    assert factors(writer, Brief(TITLE, aspect="a"), written="好看")["好看"] == 1
    assert set(factors(writer, Brief(TITLE)).values()) == {1}


def test_a_rare_word_is_charged_for_unless_the_title_has_it(writer):
    found = factors(writer, Brief(TITLE), lengths={BASE: 3.0})
    assert found["帽子"] < found["适合"] < found["外套"] == 1


def test_sampling_varies_only_where_the_corpus_does(writer, shop):
    draw = partial(draw_word, generator=torch.Generator().manual_seed(0))
    briefs = [Brief(TITLE, ["常见于", "沙滩"])] * 30
    copies = {"".join(copy.words) for copy in writer.write(briefs, Decoding(beam=1, coverage_penalty=0), [draw])}
    assert copies == {f"acme的外套很保暖,适合度假,{ending}。" for ending in shop.endings.values()}
