import numpy as np

from kgcopy.replies.canonical import gist
from kgcopy.replies.mining import opening
from kgcopy.replies.request import WRITER
from kgcopy.replies.search import TrieSearch
from kgcopy.writer.text_writer import TextWriter

GISTS = [gist(reply) for reply in ("可以的", "可以开电子发票", "不客气", "麻烦您提供一下订单号", "有货的，可以直接拍")]
CHATS = [["谢谢"], ["能开票吗", "在吗"], []]


def test_a_wide_beam_gives_each_reply_the_probability_that_reading_it_does(with_replies):
    writer = TextWriter.load(with_replies.current.stages[WRITER], "cpu")
    search = TrieSearch(writer, GISTS, [1] * len(GISTS))
    replies = [writer.segmenter.cut(opening(text)) for text in GISTS]
    for lines, chances in zip(CHATS, search.chances(CHATS, beam=8), strict=True):
        read = writer.writer.read([search.brief(lines)] * len(replies), replies)
        assert np.allclose(np.log(chances), [copy.score * (len(copy.words) + 1) for copy in read], atol=1e-2)
    assert ((search.chances(CHATS, beam=1) > 0).sum(1) == 1).all()


def test_replies_that_open_alike_share_by_their_counts(with_replies):
    start = "麻烦您提供订单号" * 2
    search = TrieSearch(TextWriter.load(with_replies.current.stages[WRITER], "cpu"), [start, start + "吗"], [3, 1])
    ((first, second),) = search.chances([["快递到哪了"]], beam=2)
    assert np.isclose(first / second, 3)
