import pyarrow as pa

from kgcopy.writer.training.holdout import split_by_title


def test_a_title_is_never_on_both_sides(shop):
    training, validation = split_by_title(pa.concat_tables([shop.pairs(1_000)] * 2))
    assert len(training) + len(validation) == 2_000
    assert len(validation) >= 20
    assert set(training["title"].to_pylist()).isdisjoint(validation["title"].to_pylist())


def test_a_tiny_corpus_is_all_trained_on(shop):
    assert [len(part) for part in split_by_title(shop.pairs(30))] == [30, 0]
