"""The exported, rounded and shortlisted ways of running a network, against torch in float32."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcopy.writer.brief import ATTRIBUTES, Brief
from kgcopy.writer.config import PRESETS, SIZES
from kgcopy.writer.decoding import shortlist
from kgcopy.writer.decoding.config import Decoding
from kgcopy.writer.decoding.engine import Eager, Engine
from kgcopy.writer.decoding.free import write_freely
from kgcopy.writer.decoding.stepper import Stepper
from kgcopy.writer.model.storage import Blueprint
from kgcopy.writer.model.vocabulary import SPECIALS, Vocabulary
from kgcopy.writer.onnx import compiling, graph
from kgcopy.writer.writer import Writer

WRITABLE = 960
WORDS = [f"w{number}" for number in range(WRITABLE + 20)]
TEXTS = partial(st.lists, st.sampled_from([*WORDS[:: len(WORDS) // 40], WORDS[-1], "unseen"]))
BRIEFS = st.builds(
    Brief, TEXTS(min_size=1, max_size=20), TEXTS(max_size=30), style=TEXTS(max_size=2), length=st.integers(10, 90)
)
QUICK = settings(derandomize=True, deadline=None, max_examples=12)


def untrained(preset="kobe", device="cpu", **shape):
    vocabulary = Vocabulary([*SPECIALS, *WORDS], WRITABLE, WRITABLE + 10, list(ATTRIBUTES))
    shape = replace(SIZES["tiny"], heads=4, decoder_layers=2, **shape)
    blueprint = Blueprint(preset, shape, vocabulary, 8, knowledge=True, lengths={"<BASE>": 4.0})
    torch.manual_seed(0)
    return Writer(blueprint, blueprint.build().state_dict(), torch.device(device))


@pytest.fixture(scope="module")
def large():
    return untrained(width=compiling.LEAST_WIDTH, key_heads=2)


@pytest.fixture(scope="module")
def ungrouped():
    return untrained()


@pytest.fixture
def fast(trained, monkeypatch):
    """The toy shop's writer, with a shortlist that leaves some of its words out."""
    for module in (compiling, shortlist):
        monkeypatch.setattr(module, "COMMON", 13)
        monkeypatch.setattr(module, "OWN", 5)
    monkeypatch.setattr(compiling, "LEAST_WIDTH", 0)
    return Writer.load(trained)


@QUICK
@given(st.lists(BRIEFS, min_size=1, max_size=4), st.integers(1, 5), st.booleans())
def test_beams_that_branch_and_die_at_random_see_their_own_past(large, ungrouped, briefs, beams, is_grouped):
    writer, rng, steps = large if is_grouped else ungrouped, np.random.default_rng(beams), 40
    stepper, logs = writer.stepper(briefs, beams, steps), np.zeros((len(briefs), beams))
    for step in range(steps):
        probabilities, titles = stepper.predict().numpy(), np.arange(len(logs))[step == 25 and len(logs) > 1 :]
        parents, words = rng.integers(0, beams, (len(titles), beams)), rng.integers(4, 99, (len(titles), beams))
        logs = logs[titles[:, None], parents] + np.log(probabilities[titles[:, None], parents, words])
        stepper.advance(*map(torch.from_numpy, (titles, parents, words)))
    rows = stepper.rows.repeat_interleave(beams).tolist()
    copies = [writer.vocabulary.decode_extended(words, ()) for words in stepper.words.flatten(0, 1).tolist()]
    batch = writer._collate([(briefs[row], words) for row, words in zip(rows, copies, strict=True)])
    followed = writer.network.log_likelihoods(batch, *writer.network.follow(batch), writer.lexicon)
    np.testing.assert_allclose(logs.ravel(), followed[:, :steps].sum(1), atol=2e-3)


@QUICK
@given(st.lists(BRIEFS, min_size=2, max_size=12))
def test_rounded_copy_is_the_same_to_the_bit_alone_and_in_any_batch(large, briefs):
    assert large.fast_engine is not large.engine
    for brief, together in zip(briefs, large.write(briefs, Decoding(max_words=30)), strict=True):
        (alone,) = large.write([brief], Decoding(max_words=30))
        assert (alone.words, alone.score) == (together.words, pytest.approx(together.score, abs=1e-6))
        np.testing.assert_allclose(alone.attention, together.attention, atol=1e-6)


def test_the_shortlist_and_rounding_keep_the_copy_and_its_attention(fast, shop):
    rows = shop.pairs(40, seed=2).to_pylist()
    briefs = [Brief(row["title_words"], row["knowledge_words"], aspect=row["aspect"]) for row in rows]
    plain = Decoding(coverage_penalty=0)
    quick, exact = (list(fast.write(briefs, replace(plain, exact=exact))) for exact in (False, True))
    assert fast.fast_engine.shared < fast.vocabulary.writable
    assert np.mean([one.words == other.words for one, other in zip(quick, exact, strict=True)]) >= 0.9
    for copy, read in zip(quick, fast.read(briefs, [copy.words for copy in quick]), strict=True):
        assert np.abs(copy.attention - read.attention).mean() < 0.02


def test_a_shortlist_has_the_titles_words_and_those_of_most_promise(large):
    batch = large._collate([(Brief(["w900", "unseen", "w3", "w900"]), ())])
    columns = shortlist.shortlist(batch, large.characters, torch.arange(WRITABLE, 0.0, -1)[None])
    following = range(shortlist.COMMON, shortlist.COMMON + shortlist.OWN - 1)
    assert columns.own.tolist() == [[*following, large.vocabulary.ids["w900"]]]
    assert columns.outputs.gather(1, columns.pointers).equal(batch.pointers)


def test_bfloat16_predicts_as_float32_does(writer):
    batch = writer._collate([(Brief(["acme", "羊毛", "外套"]), ())])
    halved = Engine(writer.network, writer.characters).run_with(partial(Eager, precision=torch.bfloat16))
    steppers = [Stepper(engine, batch, 2, 5) for engine in (writer.engine, halved)]
    for _ in range(5):
        exact, rough = (stepper.predict() for stepper in steppers)
        assert 0 < (exact - rough).abs().max() < 0.05
        for stepper in steppers:
            stepper.advance(torch.tensor([0]), torch.tensor([[0, 0]]), exact[:, 0].topk(2).indices)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("preset", PRESETS)
def test_cuda_predicts_as_the_cpu_does_and_writes_in_every_way(preset):
    briefs = [Brief(WORDS[first : 2 * first], ["w7"], aspect="a", length=first, heading=2) for first in range(3, 20)]
    cpu, cuda = untrained(preset), untrained(preset, "cuda")
    exact, rough = (writer.stepper(briefs, 2, 5).predict().cpu() for writer in (cpu, cuda))
    assert (exact - rough).abs().sum(-1).max() < 0.1
    styled = [replace(brief, style=["w9"]) for brief in briefs]
    for alternatives in (*write_freely(cuda, briefs, 2), *write_freely(cuda, styled, 1)):
        assert all(copy.words and np.allclose(copy.attention.sum(1), 1, atol=1e-4) for copy in alternatives)


def test_a_cached_graph_serves_other_weights_and_sizes(tmp_path, monkeypatch):
    monkeypatch.setattr(graph, "user_cache_path", lambda _: tmp_path)
    for rows in (2, 7):
        layer, inputs = torch.nn.Linear(3, 4).requires_grad_(False), torch.randn(rows, 3)
        torch.testing.assert_close(graph.Graph(layer, "").bind(inputs)(), layer(inputs))
        monkeypatch.setattr(graph, "_export", None)
    assert len(list(tmp_path.rglob("*.onnx"))) == 1


@pytest.mark.parametrize("fault", ["unwritable", "damaged"])
def test_a_faulty_cache_only_costs_time(tmp_path, monkeypatch, fault):
    monkeypatch.setattr(graph, "user_cache_path", lambda _: tmp_path)
    layer, inputs = torch.nn.Linear(3, 4).requires_grad_(False), torch.randn(2, 3)
    if fault == "damaged":
        graph.Graph(layer, "").bind(inputs)
    next(tmp_path.rglob("*.onnx"), tmp_path / "graphs").write_text("cut short")
    torch.testing.assert_close(graph.Graph(layer, "").bind(inputs)(), layer(inputs))
