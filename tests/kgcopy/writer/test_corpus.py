import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.writer.brief import Brief
from kgcopy.writer.config import WriterConfig
from kgcopy.writer.decoding.config import Decoding
from kgcopy.writer.training.corpus import Curriculum
from kgcopy.writer.training.holdout import split_by_title
from kgcopy.writer.training.training import train_writer
from kgcopy.writer.writer import Writer
from warehouse.reading.sifting import with_columns


def test_an_epoch_reads_each_pair_once_and_fresh_excerpts():
    curriculum = Curriculum([None] * 250, np.arange(100, 200), excerpts=50)
    first, second = (curriculum.epoch(np.random.default_rng(seed)) for seed in (0, 1))
    assert sorted(first[first < 200] % 100) == list(range(100))
    assert 10 < (first // 100 == 1).sum() < 40
    assert (first >= 200).sum() == 10
    assert set(first[first >= 200]) != set(second[second >= 200])


def test_faithful_copy_and_kinds_are_written_only_when_asked_for(shop, tmp_path):
    pairs = shop.pairs(450)
    pairs = pairs.append_column("faithful_words", pc.list_slice(pairs["copy_words"], 0, 5))
    held_out = pc.is_in(pairs["title"], split_by_title(pairs)[1]["title"].combine_chunks())
    short = pc.list_slice(pairs["copy_words"], 2, 3)
    excerpts = with_columns(pairs, copy_words=short, kind=pc.if_else(held_out, "leaked", pa.scalar("short_title")))
    train_writer(pairs, None, tmp_path, WriterConfig(size="tiny", epochs=8), excerpts=excerpts)
    writer, title = Writer.load(tmp_path), ["acme", "羊毛", "外套"]
    briefs = [Brief(title), Brief(title, faithful=True), Brief(title, kind="short_title")]
    copies = writer.write(briefs, Decoding(beam=1, coverage_penalty=0))
    assert [len(copy.words) for copy in copies] == [11, 5, 1]
    assert pc.any(held_out).as_py()
    assert "kind=leaked" not in writer.vocabulary.values
