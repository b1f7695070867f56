import numpy as np
import torch

from kgcopy.copywriting.passages import Pair, find_passages
from kgcopy.copywriting.taste import Learned, LearnedTaste, find_places
from kgcopy.guard.guard import Guard
from kgcopy.guard.law import Law
from kgcopy.phrasing.composer import Composer, Wish
from kgcopy.phrasing.points import selling_points
from kgcopy.phrasing.product import Product
from kgcopy.writer.preferences import Preferences
from kgcopy.writer.writer import Writer
from knowledge.products.reader import read_product
from knowledge.products.record import Record

TITLE = "2024新款牛仔裤女高腰直筒加绒破洞"


def compose(passages=None, preferences=None, places=()):
    product = Product(Record(TITLE), read_product(TITLE))
    taste = LearnedTaste(Learned(passages, preferences, dict(places)), [], product.kind, {})
    points = selling_points(product)
    return Composer(product, points, lambda text: True, taste).compose(points, Wish())


class Fond:
    def __init__(self, word):
        self.word = word

    def lift(self, keywords, text):
        return 3 if self.word in text else -3


class Experts:
    def of(self, word, kind):
        return ["视觉上拉长双腿比例"] if (word, kind) == ("高腰", "服装") else []


def test_the_writer_chooses_the_order():
    for order in (["高腰", "直筒", "破洞", "加绒"], ["破洞", "直筒", "高腰", "加绒"]):
        draft = compose(places={word: place / 3 for place, word in enumerate(order)})
        assert [part.worded.point.fact for part in draft.parts] == order


def test_the_writer_chooses_among_the_wordings_of_knowledge_and_of_experts():
    assert "视觉上拉长双腿比例" in compose(Experts(), Fond("视觉")).text
    assert "比例立刻" in compose(Experts(), Fond("比例立刻")).text


def test_a_place_is_where_the_writer_attends_most():
    attention = [0.1, 0.9, 0.4, 0.6, 0.8, 0.2, 0.5, 0.5]
    assert find_places([["棉", "衫"]] * 3 + [["罕见", "衫"]], [attention] * 4) == {"棉": 0.5, "衫": 0}


def test_a_passage_is_kept_if_experts_agree_on_it_and_it_claims_nothing(tmp_path):
    copies = {
        "高腰设计,视觉上拉长双腿比例。": 3,
        "高腰设计,搭配真丝拉长比例。": 3,
        "高腰设计,坐着不会硌到肋骨。": 1,
        "圆领设计,轻松修饰颈部线条。": 30,
    }
    pairs = [Pair(f"{copy}{n}", "服装", copy) for copy, count in copies.items() for n in range(count)]
    found = find_passages(pairs, Guard(Law.load(tmp_path), strict=True)).to_pylist()
    assert [row["passage"] for row in found if row["word"] == "高腰"] == ["视觉上拉长双腿比例"]


def test_preferences_are_the_networks_own(built):
    stage = built.current.stages["writer"]
    writer, preferences = Writer.load(stage, "cpu"), Preferences(stage)
    for row in (10, len(writer.vocabulary.words) - 1):
        logits = writer.network.head.call_up(writer.network.words(torch.tensor([row])), writer.lexicon)
        found = preferences.call_up(np.array([row]), np.arange(writer.vocabulary.writable))
        np.testing.assert_allclose(found, logits.softmax(-1)[0], rtol=1e-3)
