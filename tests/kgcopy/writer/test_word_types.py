import pyarrow as pa

from kgcopy.writer.word_types import word_types
from knowledge.linking.linker import LINKS


def test_words_take_the_kind_of_the_link_that_covers_them():
    words = pa.array([["air", "max", "新款"], [], ["真皮沙发", "大"]])
    spans = [(0, 0, 2, "brand"), (2, 0, 1, "material"), (2, 0, 1, "product"), (2, 1, 2, None)]
    links = pa.Table.from_pylist([dict(zip(("row", "start", "end", "kind"), s, strict=True)) for s in spans], LINKS)
    assert word_types(words, links).to_pylist() == [["brand", "brand", None], [], ["product", None]]
    assert word_types(words, links[:0]).to_pylist() == [[None] * 3, [], [None] * 2]
