import pyarrow as pa
import pytest

from kgcopy.writer.brief import Brief
from kgcopy.writer.training.corpus_statistics import BREVITY, find_leanings, fit_lengths, usual_length


def test_the_usual_length_follows_the_title_or_the_kind():
    rows = [
        {"title_words": [word], "copy_words": ["好"] * n, "kind": None} for word, n in [("裙", 100), ("糖", 20)] * 1_000
    ]
    pairs = pa.Table.from_pylist([*rows, {"title_words": ["裙"], "copy_words": ["好"] * 9, "kind": "brand"}])
    weights = fit_lengths(pairs[:-1], pairs[-1:])
    lengths = [usual_length(weights, brief) for brief in (Brief(["裙"]), Brief(["糖"]), Brief(["裙"], kind="brand"))]
    assert lengths == pytest.approx([100 * BREVITY, 20 * BREVITY, 9], abs=1.5)
    assert usual_length(fit_lengths(pairs[:50], pairs[:0]), Brief(["裙"])) is None


def test_an_aspect_leans_to_its_own_words(shop):
    leanings = find_leanings(shop.pairs(200))
    assert set(leanings) == {"aspect=a", "aspect=b"}
    assert leanings["aspect=a"]["好看"] > 0.4 > abs(leanings["aspect=a"].get("适合", 0))
    assert leanings["aspect=a"]["实用"] < -1
