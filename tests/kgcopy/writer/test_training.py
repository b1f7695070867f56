import multiprocessing
import os
import signal
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
import torch

from kgcopy.writer.brief import Brief
from kgcopy.writer.config import SIZES, WriterConfig
from kgcopy.writer.decoding.config import Decoding
from kgcopy.writer.model.storage import WRITER_FILE, load_tensors
from kgcopy.writer.model.vocabulary import END
from kgcopy.writer.training import trainer
from kgcopy.writer.training.training import train_writer
from kgcopy.writer.writer import Writer
from knowledge.vectors.word_vectors import WordVectors
from warehouse.errors import InputError

QUICK = WriterConfig(size="tiny", epochs=2)
PLAIN = Decoding(coverage_penalty=0)

# Run in a process of its own, which dies at its seventh batch with no chance to tidy up.
KILLED = """
import os, signal, torch
from kgcopy.writer.training import trainer
from kgcopy.writer.training import training

def learn(self, *arguments, learn=trainer.Trainer._learn):
    if self.step == 6:
        os.kill(os.getpid(), signal.SIGKILL)
    learn(self, *arguments)

torch.set_num_threads(1)
trainer.CHECKPOINT_SECONDS, trainer.Trainer._learn = 0, learn
training.train_writer(pairs, None, folder, config)
"""


@pytest.fixture
def steps(monkeypatch):
    """The numbers of the steps that have been trained."""
    seen, learn = [], trainer.Trainer._learn
    monkeypatch.setattr(trainer.Trainer, "_learn", lambda self, *rest: (seen.append(self.step), learn(self, *rest)))
    return seen


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
def test_a_killed_run_resumes_to_the_same_bytes(shop, tmp_path, steps):
    pairs, folder = shop.pairs(45), tmp_path / "killed"
    names = {"pairs": pairs, "folder": folder, "config": QUICK}
    process = multiprocessing.get_context("spawn").Process(target=exec, args=(KILLED, names))
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL
    train_writer(pairs, None, folder, QUICK)
    assert steps[0] == 6
    train_writer(pairs, None, tmp_path / "whole", QUICK)
    assert [path.name for path in folder.iterdir()] == [WRITER_FILE]
    assert (folder / WRITER_FILE).read_bytes() == (tmp_path / "whole" / WRITER_FILE).read_bytes()


def test_another_runs_checkpoint_is_not_resumed(shop, tmp_path, monkeypatch, steps):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
        patch.setattr("kgcopy.writer.training.training.save_writer", lambda *_: 1 / 0)
        train_writer(shop.pairs(9), None, tmp_path, QUICK)
    train_writer(shop.pairs(9, seed=1), None, tmp_path, QUICK)
    assert steps == [0, 1, 0, 1]
    assert [path.name for path in tmp_path.iterdir()] == [WRITER_FILE]


def test_training_stops_early_and_keeps_the_best_weights(shop, tmp_path, monkeypatch):
    """Validation copy is written backwards, so that learning the rest only does harm."""
    forwards, backwards = shop.pairs(18), shop.pairs(10, seed=1)
    reverse = pa.array([words[::-1] for words in backwards["copy_words"].to_pylist()])
    backwards = backwards.drop_columns("copy_words").append_column("copy_words", reverse)
    monkeypatch.setattr("kgcopy.writer.training.training.split_by_title", lambda _: (forwards, backwards))
    train_writer(forwards, None, tmp_path, WriterConfig(size="tiny", epochs=40))
    losses = load_tensors(tmp_path / WRITER_FILE)[1]["validation_losses"]
    assert np.argmin(losses) == len(losses) - 1 - trainer.PATIENCE
    briefs = [Brief(row["title_words"], row["knowledge_words"], row["aspect"]) for row in backwards.to_pylist()]
    scores = [copy.score for copy in Writer.load(tmp_path).read(briefs, reverse.to_pylist())]
    assert -np.mean(scores) == pytest.approx(min(losses), abs=1e-3)


def test_training_onward_learns_new_words(shop, trained, tmp_path):
    pairs = shop.pairs(150, seed=2, benefits={"帆布": "耐磨", "网眼": "透气"})
    train_writer(pairs, None, tmp_path, WriterConfig(epochs=6), start_from=trained)
    (copy,) = Writer.load(tmp_path).write([Brief(["acme", "帆布", "鞋子"], ["常见于", "沙滩"], aspect="b")], PLAIN)
    assert "".join(copy.words) == "acme的鞋子很耐磨,适合度假,实用。"


def test_training_onward_starts_from_what_the_writer_knew(shop, trained, tmp_path):
    train_writer(shop.pairs(4, benefits={"帆布": "耐磨"}), None, tmp_path, WriterConfig(epochs=1), start_from=trained)
    (copy,) = Writer.load(tmp_path).write([Brief(["acme", "羊毛", "鞋子"], ["常见于", "沙滩"], aspect="b")], PLAIN)
    assert "".join(copy.words) == "acme的鞋子很保暖,适合度假,实用。"


def test_a_word_known_only_by_its_vector_is_read_like_its_neighbour(shop, tmp_path):
    words = [*shop.benefits, "羊绒", "镂空"]
    matrix = np.random.default_rng(0).normal(size=(4, 16)).astype(np.float32)[[0, 1, 2, 3, 0, 1]]
    train_writer(shop.pairs(300), WordVectors(words, matrix), tmp_path, WriterConfig(size="tiny", epochs=3))
    briefs = [Brief(["acme", material, "外套"], ["常见于", "沙滩"]) for material in ("羊绒", "镂空")]
    assert [copy.words[4] for copy in Writer.load(tmp_path).write(briefs, PLAIN)] == ["保暖", "透气"]


@pytest.mark.parametrize("precision", [torch.float32, torch.bfloat16])
def test_awkward_rows_give_finite_weights(shop, tmp_path, monkeypatch, caplog, precision):
    monkeypatch.setattr(trainer, "training_precision", lambda _: precision)
    pairs = shop.pairs(5)
    changes = [{"title_words": []}, {"copy_words": None}, {"knowledge_words": None}, {"copy_words": ["很"] * 300}, {}]
    rows = [row | change for row, change in zip(pairs.to_pylist(), changes, strict=True)]
    train_writer(pa.Table.from_pylist(rows, pairs.schema), None, tmp_path, QUICK)
    assert "2 pairs have an empty title or copy" in caplog.text
    assert all(tensor.isfinite().all() for tensor in load_tensors(tmp_path / WRITER_FILE)[0].values())


def test_knowledge_and_attributes_can_be_left_out(shop, tmp_path):
    train_writer(shop.pairs(9), None, tmp_path, WriterConfig(epochs=1, knowledge=False, attributes=False))
    briefs = [Brief(["羊毛"]), Brief(["羊毛"], ["沙滩"], aspect="a")]
    bare, informed = Writer.load(tmp_path).read(briefs, [["保暖"]] * 2)
    assert bare.score == pytest.approx(informed.score, abs=1e-6)


def test_heads_with_their_own_keys_train_and_decode(shop, tmp_path, monkeypatch):
    """The published size's layout, at a width that a test can afford."""
    narrow = replace(SIZES["published"], width=32, hidden=32)
    monkeypatch.setitem(SIZES, "published", narrow)
    train_writer(shop.pairs(4), None, tmp_path, WriterConfig(size="published", epochs=1))
    writer, briefs = Writer.load(tmp_path), [Brief(["羊毛", "外套"], ["沙滩"])]
    assert len(writer.network.encoder.knowledge.layers) == 6

    def end_at_four(stepper, probabilities):
        probabilities *= (torch.arange(probabilities.shape[2]) == END) == (stepper.words.shape[2] == 4)

    (copy,) = writer.write(briefs, Decoding(length_penalty=1, coverage_penalty=0, repeat_penalty=0), [end_at_four])
    assert next(writer.read(briefs, [copy.words])).score == pytest.approx(copy.score, abs=1e-4)


def test_no_usable_pair_is_refused(shop, tmp_path):
    with pytest.raises(InputError, match="No pair"):
        train_writer(shop.pairs(0), None, tmp_path, QUICK)
