import random

import pyarrow as pa
import pytest
import torch

from kgcopy.writer.brief import Brief
from kgcopy.writer.config import WriterConfig
from kgcopy.writer.decoding.config import Decoding
from kgcopy.writer.decoding.steering import Steering
from kgcopy.writer.model.selector import trails
from kgcopy.writer.model.vocabulary import UNKNOWN
from kgcopy.writer.training.training import train_writer
from kgcopy.writer.writer import Writer

BARE = Decoding(max_words=12, length_penalty=1, coverage_penalty=0, repeat_penalty=0, no_repeat=0, steered=False)


def story(seed):
    """A text of random words, and as its summary the stretch between two marks."""
    rng = random.Random(seed)
    words, start = [f"w{number}" for number in rng.sample(range(500), 30)], rng.randrange(20)
    kept = ["据悉", *words[start : start + rng.randint(5, 8)], "。"]
    return [*words[:start], *kept, *words[start + len(kept) :]], kept


@pytest.fixture(scope="module")
def summarizer(shop, tmp_path_factory):
    folder, pairs = tmp_path_factory.mktemp("summary"), shop.pairs(1)
    rows = [pairs.to_pylist()[0] | {"title_words": text, "copy_words": kept} for text, kept in map(story, range(150))]
    train_writer(pa.Table.from_pylist(rows, pairs.schema), None, folder, WriterConfig("summary", "tiny", epochs=3))
    return Writer.load(folder)


def test_a_few_pairs_teach_it_to_copy_whole_runs_in_any_batch(summarizer):
    texts, summaries = zip(*map(story, range(1_000, 1_020)), strict=True)
    briefs = [Brief(text + ["w1"] * row) for row, text in enumerate(texts)]
    copies = list(summarizer.write(briefs, BARE))
    assert sum(copy.words == kept for copy, kept in zip(copies, summaries, strict=True)) >= 16
    assert next(summarizer.read(briefs[:1], [copies[0].words])).score == pytest.approx(copies[0].score, abs=1e-4)


def test_only_the_selected_words_of_a_text_are_expected_and_each_once(summarizer):
    stepper = summarizer.stepper([Brief(["甲", "乙", "丙", "丙"])], 1, 2)
    shares, odds = torch.zeros(1, summarizer.vocabulary.writable), torch.tensor([[9.0, -9.0, -2.0, -2.0]])
    expected = Steering(stepper.batch, shares, None, True, odds).on(stepper.columns)[0]
    assert expected[0, stepper.pointers[0, :3]] == pytest.approx([1, 0, 0.19], abs=0.01)


def test_a_run_goes_on_from_the_unknown_word_that_was_written():
    words, written = torch.tensor([[UNKNOWN, 7, 8, UNKNOWN, 9]]), torch.tensor([[[0, 0, 1, 1, 0]]]).bool()
    one, two, three = trails(words, torch.tensor([[UNKNOWN]]), written)[0, 0].T[:3].tolist()
    assert one == two == [0, 0, 0, 0, 1] and not any(three)
