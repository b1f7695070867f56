import itertools
import re
from random import Random
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcopy.copywriting.vetted.borrowing import akin_sources, borrowed_passages
from kgcopy.copywriting.vetted.drafts import Draft, Drafter, Span
from kgcopy.copywriting.vetted.judging import best_drafts, finalists
from kgcopy.copywriting.vetted.lists import listed
from kgcopy.copywriting.vetted.passage import Passage, Place
from kgcopy.copywriting.vetted.pool import Steering, choose_passages
from kgcopy.copywriting.vetted.store import Source, read_clause
from kgcopy.copywriting.vetted.subject import Subject, slots_of
from kgcopy.copywriting.vetted.vetting import Vetter
from kgcopy.guard.checks import Guard
from kgcopy.guard.claims import Claims, Record
from kgcopy.guard.law import Law
from kgcopy.writer.brief import Brief
from kgcopy.writer.decoding.config import Decoding
from knowledge.glossary import load_glossary
from knowledge.text.segmenter import Segmenter
from recall.shelves.restrictions import Trait

COLLAR = "这款衬衫采用经典的圆领,修饰颈部线条,口袋也很实用。全场包邮。"


@pytest.fixture(scope="module")
def cut():
    return Segmenter(["圆领"]).cut


@pytest.fixture(scope="module")
def claims():
    return Claims.known_to(load_glossary())


@pytest.fixture
def borrow(claims, cut):
    """What a product may take from `count` shirts that all have the copy COLLAR."""
    vetter = Vetter(claims, {"圆领": "part", "口袋": "part"}, set(), pa.chunked_array([[cut(COLLAR)]]))
    pair = {"title": "圆领衬衫", "copy_words": cut(COLLAR), "product_type": "衬衫"}
    clauses = [read_clause(**clause) for clause in vetter.clauses(pair)]
    loose = frozenset(word for clause in clauses for word in clause.loose)

    def texts(title, name, count=3, traits=0):
        subject = Subject(Record(title), name, name, "clothing", "", traits, {}, [])
        sources = [Source(f"衬衫{row}", "衬衫", clauses, loose) for row in range(count)]
        store = SimpleNamespace(types=["衬衫"] * count, traits=[0] * count, source=sources.__getitem__)
        neighbours = akin_sources(subject, [(row, 0.9) for row in range(count)], store)
        return {passage.text for passage in borrowed_passages(subject, neighbours, False)}

    return texts


def test_a_clause_is_borrowed_with_the_products_own_name_and_only_its_own_details(borrow):
    assert borrow("圆领针织衫", "针织衫") == {"这款针织衫采用经典的圆领", "这款针织衫采用经典的圆领,修饰颈部线条"}
    assert any("口袋" in text for text in borrow("圆领口袋针织衫", "针织衫"))
    assert borrow("V领针织衫", "针织衫") == set()


def test_nothing_is_borrowed_from_another_sort_of_product(borrow):
    assert borrow("圆领水壶", "水壶") == set()
    assert borrow("儿童圆领衬衫", "衬衫", traits=Trait.CHILD) == set()


def test_one_copy_cannot_vouch_for_its_rare_words(borrow):
    assert borrow("圆领衬衫", "衬衫", count=1) == {"这款衬衫采用经典的圆领"}


def test_no_slot_takes_an_empty_word():
    assert slots_of("") == []


def test_house_wording_claims_nothing_of_its_own(claims, cut):
    frames, guard = listed("frames"), Guard(claims, Law.load())
    wordings = [wording for name in ("goods", "gains") for rows in listed(name).values() for wording in rows.values()]
    wordings += [*frames["padding"], *(wording for frame in frames["frame"] for wording in frame["says"])]
    wordings += [wording for remarks in frames["remarks"].values() for wording in remarks]
    texts = {
        "".join(choice)
        for wording in wordings
        for choice in itertools.product(*(part.split("|") for part in re.split(r"[()]", wording)))
    }
    faults = {text: guard.fault(cut(re.sub(r"\{\w+\}", "@", text)), Record()) for text in texts}
    assert len(texts) > 1_000
    assert {text: fault for text, fault in faults.items() if fault} == {}


def passage(text, merit=0.5, place=Place.BODY):
    return Passage(tuple(text.split()), merit, place)


POOL = [
    passage("这款 外套", 1.5, Place.NAMING),
    passage("采用 羊毛 材质 , 很 保暖", 0.9),
    passage("线条 简约 , 很 耐看", 0.8),
    passage("设计 简洁 , 很 大方", 0.7),
    passage("带着 复古 的 格调", 0.1),
    passage("适合 通勤", 0.4, Place.USE),
    passage("放进 衣橱 , 多个 选择", 0.1, Place.REMARK),
]


def search(span, styles=()):
    return list(Drafter(POOL, span, styles).drafts())


def test_the_best_draft_names_the_product_and_runs_on_without_a_comma():
    assert "".join(search(Span(10, 24, 40))[0].words).startswith("这款外套采用羊毛材质,很保暖。")


def test_the_network_picks_between_drafts_of_like_merit_and_gives_the_attention_of_its_pick(writer):
    briefs = [Brief(["acme", "羊毛", "外套"]), Brief(["羊毛", "外套"])]
    fluent = Draft(tuple(next(writer.write(briefs, Decoding())).words), 0.5, [])
    garbled = fluent._replace(words=fluent.words[::-1], merit=0.51)
    (first, copy), (second, _) = best_drafts(writer, briefs, [[garbled, fluent], [garbled._replace(merit=9), fluent]])
    assert (first.words, second.words) == (fluent.words, garbled.words)
    assert np.allclose(copy.attention, next(writer.read(briefs[:1], [fluent.words])).attention, atol=0.03)
    assert finalists([garbled, fluent, fluent._replace(merit=0.1)]) == [garbled, fluent]


def test_an_aspect_keeps_the_passages_that_lean_to_it(claims):
    texture, look = {"羊毛": 1.0, "材质": 1.0}, {"简约": 1.0, "简洁": 1.0, "复古": 1.0}
    subject = Subject(Record("保暖羊毛外套"), "外套", "外套", "clothing", "", 0, {}, [])

    def chosen(aspect, other):
        steering = Steering(aspect=aspect, other_aspects=[other])
        return set(choose_passages(POOL, subject, steering, Guard(claims, Law.load()), Random(0)))

    assert {passage.text for passage in chosen(texture, look)} == {POOL[0].text, POOL[1].text}
    assert {passage.text for passage in chosen(look, texture)} == {POOL[row].text for row in (0, 2, 3, 4)}


def test_a_style_is_written_however_little_its_merit_or_nothing_is():
    drafts = search(Span(10, 24, 40), ["复古"])
    assert drafts
    assert all("复古" in draft.words for draft in drafts)
    assert search(Span(10, 24, 40), ["甜美"]) == []


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.integers(8, 45), st.integers(8, 20))
def test_drafts_keep_to_the_span_and_make_no_point_twice(least, slack):
    drafts = search(Span(least, least, least + slack))
    assert drafts
    for draft in drafts:
        text = "".join(draft.words)
        assert least <= len(text) <= least + slack
        assert not ("简约" in text and "简洁" in text)
        assert all(text.count(used.text) == 1 for used in draft.passages)
