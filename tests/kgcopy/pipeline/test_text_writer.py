import pyarrow as pa
import pytest

from kgcopy.pipeline.publishing import add_stages
from kgcopy.runtime.workers import Workers
from kgcopy.writer.config import WriterConfig
from kgcopy.writer.decoding.config import Decoding
from kgcopy.writer.spelling import spell
from kgcopy.writer.text_writer import TextWriter
from kgcopy.writer.training.from_texts import make_text_writer, segment_texts
from knowledge.text.segmenter import Segmenter
from warehouse.store.snapshots import Store
from warehouse.store.stages import load_table, training_input


def test_a_writer_trained_in_an_empty_workspace_copies_a_new_name_as_it_was_spelt(tmp_path):
    rows = [{"text": f"we hear that Shop{n} opens today", "target": f"Shop{n} is open"} for n in range(150)]
    store, config = Store(tmp_path), WriterConfig("pointer", "tiny", epochs=5, device="cpu")

    def make(before):
        with Workers(threads=1) as workers:
            return {"model:test": make_text_writer(store, before, workers, pa.Table.from_pylist(rows), config)}, {}

    add_stages(store, "test", make)
    loaded, text = TextWriter.load(store.open().stages["model:test"], "cpu"), "We hear that McFly opens today"
    (copy,) = loaded.writer.write([loaded.brief(text)], Decoding(coverage_penalty=0))
    assert spell(copy.words, text) == "McFly is open"
    assert not list(store.stages.glob("texts*"))


def test_what_a_failed_job_learned_from_leaves_the_disk_and_comes_back_under_its_name(tmp_path):
    store, texts = Store(tmp_path), pa.table({"text": ["a buyer's words"]})
    with pytest.raises(KeyboardInterrupt), training_input(store.stages, "texts", texts=texts) as first:
        raise KeyboardInterrupt
    assert not list(store.stages.iterdir())
    with training_input(store.stages, "texts", texts=texts) as again:
        assert (again, load_table(again, "texts")) == (first, texts)


def test_a_heading_comes_first_and_is_counted():
    texts = pa.table({"heading": ["Big sale", None], "text": ["all shoes are cheap", "连衣裙"], "target": ["a", "b"]})
    pairs = segment_texts(texts, Segmenter(), 4).to_pydict()
    assert pairs["title_words"] == [["big", "sale", "all", "shoes"], ["连衣裙"]] and pairs["heading"] == [2, 0]
