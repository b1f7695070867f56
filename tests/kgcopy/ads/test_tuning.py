"""A toy shop in English: most ads end in `today`, and only the click model knows that `secret` does better."""

import random
import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
import torch

from kgcopy.ads.click_training import fit_clicks
from kgcopy.ads.composing import AdWriter
from kgcopy.ads.config import TITLE_KIND, TuningConfig
from kgcopy.ads.examples import TEXTS, ad_texts, read_examples
from kgcopy.ads.guard import AdGuard
from kgcopy.ads.opening import OPENING_FILE, choose_titles, opening
from kgcopy.ads.pages import Page
from kgcopy.ads.repair import repair_body
from kgcopy.ads.reward import Reward
from kgcopy.ads.training import train_ad_writer
from kgcopy.ads.tuning import tune_writer
from kgcopy.guard.evidence import Evidence
from kgcopy.guard.guard import Guard
from kgcopy.guard.law import Law
from kgcopy.writer.brief import Brief
from kgcopy.writer.config import WriterConfig
from kgcopy.writer.text_writer import TextWriter
from kgcopy.writer.training.from_texts import segment_texts
from kgcopy.writer.writer import Writer
from knowledge.text.segmenter import Segmenter
from warehouse.reading.options import ReadOptions
from warehouse.reading.sifting import with_columns
from warehouse.store.stages import load_table

GOODS = ["hat", "lamp", "mug", "desk", "sofa", "bike"]
COLOURS = ["red", "blue", "green", "black"]
LIFTS = {"today": 1, "secret": 2, "miracle": 4}
GUARD = Guard(Law(("miracle",)), strict=True)


@pytest.fixture(scope="module")
def clicks():
    rows = [
        {"test": f"{colour} {goods}", "headline": f"The {colour} {goods} {word}", "clicks": 50 * lift}
        | {"image": "", "body": "", "impressions": 5_000}
        for goods in GOODS
        for colour in COLOURS
        for word, lift in LIFTS.items()
    ]
    return fit_clicks(pa.Table.from_pylist(rows)).model


@pytest.fixture(scope="module", params=["ads", "kobe"])
def trained(request, tmp_path_factory):
    torch.set_num_threads(1)
    rng, rows, folder = random.Random(0), [], tmp_path_factory.mktemp("writer")
    for number in range(400):
        thing, word = f"{rng.choice(COLOURS)} {rng.choice(GOODS)}", rng.choices(list(LIFTS), [6, 2, 2])[0]
        rows.append({"heading": f"{thing} no{number}", "target": f"The {thing} {word}", "kind": TITLE_KIND})
    config = WriterConfig(request.param, size="tiny", epochs=3)
    train_ad_writer(folder, pa.Table.from_pylist(rows, TEXTS), Segmenter(), config)
    return folder


def ad_writer(folder, pairs):
    return AdWriter.of(TextWriter(Writer.load(folder), Segmenter()), pairs, GUARD)


def bare_ad(folder, pairs, title="blue lamp no999"):
    writer, product = ad_writer(folder, pairs), {"title": title}
    return writer.spell(writer.write_raw([writer.page(product, TITLE_KIND, raw=True)], 1)[0][0].words, product)


def test_tuning_raises_the_reward_within_the_guard_and_gamma_0_does_not(trained, clicks, tmp_path):
    pairs = load_table(trained, "pairs")
    reward = Reward.learn(clicks, AdGuard.learn(pairs, GUARD), pairs)
    assert bare_ad(trained, pairs) == "The blue lamp today"
    report = tune_writer(tmp_path, trained, pairs, reward, TuningConfig(gamma=0.9, pages=200))
    assert report["reward_after"] > report["reward_before"] + 0.5
    assert report["predicted_gain"] > 0.1
    endings = Counter(bare_ad(tmp_path, pairs, f"{c} {goods} no999").split()[-1] for c in COLOURS for goods in GOODS)
    assert 0 < endings["secret"] < endings.total()  # it is no stock ending
    assert not endings["miracle"]  # it scores higher, and is forbidden
    tune_writer(tmp_path, trained, pairs, reward, TuningConfig(gamma=0, epochs=1, pages=100))
    assert bare_ad(tmp_path, pairs) == "The blue lamp today"


@pytest.mark.parametrize("trained", ["ads"], indirect=True)
def test_each_way_of_gaming_the_click_model_costs_reward(trained, clicks):
    pairs = load_table(trained, "pairs")
    writer = ad_writer(trained, pairs)
    page = writer.page({"title": "blue lamp"}, TITLE_KIND)
    gamed = [
        "the blue lamp miracle",
        "the blue lamp secret secret",
        "the secret",
        "the red sofa secret",
        "secret lamp the blue",
    ]
    texts = [text.split() for text in ["the blue lamp secret", *gamed, "the blue lamp today"]]
    rewards = Reward.learn(clicks, writer.guard, pairs).judge(texts, [page]).reward
    assert np.all(rewards[1:] < rewards[0])
    assert rewards[1] < rewards[-1]  # a forbidden word loses even to a dull one
    assert "the page does not say sofa" in writer.guard.faults(texts[4], page)
    assert (
        "over 22 characters" in writer.guard.faults(["the", "blue", "lamp", "secret", "today"], page)[0]
    )  # spaces count


@pytest.mark.parametrize("trained", ["ads"], indirect=True)
def test_a_stock_phrase_earns_nothing(trained, clicks):
    pairs = load_table(trained, "pairs")
    writer = ad_writer(trained, pairs)
    things = [(colour, goods) for colour in COLOURS for goods in GOODS]
    pages = [writer.page({"title": " ".join(thing)}, TITLE_KIND) for thing in things]

    def edge(secrets):
        """What the first page gains by `secret`, while so many of the others have it."""
        endings = ["secret"] * secrets + ["today"] * (len(things) - secrets)
        texts = [["the", *thing, word] for thing, word in zip(things, endings, strict=True)]
        rewards = Reward.learn(clicks, writer.guard, pairs).judge(texts + [[*t[:3], "today"] for t in texts], pages)
        return rewards.reward[0] - rewards.reward[len(things)]

    assert edge(3) > 1 > 0 > edge(len(things))


@pytest.mark.parametrize("trained", ["ads"], indirect=True)
def test_tuning_that_only_does_harm_leaves_the_writer_as_it_was(trained, clicks, tmp_path, monkeypatch):
    pairs = load_table(trained, "pairs")
    monkeypatch.setattr("kgcopy.ads.tuning.SPEED", 300)
    reward = Reward.learn(clicks, AdGuard.learn(pairs, GUARD), pairs)
    report = tune_writer(tmp_path, trained, pairs, reward, TuningConfig(gamma=0, epochs=1, pages=40))
    assert (report["predicted_gain"], bare_ad(tmp_path, pairs)) == (0, "The blue lamp today")


@pytest.mark.parametrize("trained", ["ads"], indirect=True)
def test_the_pages_opening_is_the_first_choice_only_where_it_beats_the_network(trained, tmp_path):
    pairs = load_table(trained, "pairs")
    choose_titles(tmp_path, pairs, lambda pages: [["nothing"]] * len(pages))
    assert [(folder / OPENING_FILE).exists() for folder in (trained, tmp_path)] == [False, True]
    writer = ad_writer(trained, pairs)
    assert writer.spell(["这款", "双肩包", "防水"], {"title": "双肩包", "details": "防水"}) == "这款双肩包防水"


def page_of(words, goods=None, kind=None):
    return Page(Brief(words.split(), kind=kind), Evidence.of(words.replace(" ", "")), goods)


@pytest.mark.parametrize(
    ("title", "goods", "characters", "wanted"),
    [
        ("男士 石英表 双 日历", None, 6, "男士石英表"),
        ("男士 石英表 双 日历", None, 8, "男士石英表双日历"),
        ("多层 资料册 30 / 40 页", "资料册", 8, "多层资料册"),
        ("复古 简约 新款 便携 帆布 双肩包", "双肩包", 7, "复古简约双肩包"),
        ("【 抢 】 包 邮 纯棉 床单", "床单", 9, "纯棉床单"),
        ("不 清仓 纯棉 床单", "床单", 9, "纯棉床单"),
        ("清仓 ! 纯棉 床单 单件", "床单", 6, "纯棉床单单件"),
    ],
)
def test_an_opening_is_sound_names_the_goods_and_has_no_loose_end(title, goods, characters, wanted):
    def is_sound(words):
        return not re.search("清仓|包邮", "".join(words))

    assert "".join(opening(page_of(title, goods), characters, is_sound)) == wanted


@pytest.fixture(scope="module")
def chinese():
    ad = "立领 设计 , 修饰 颈部 线条 , 修饰 脖颈 线条 。 设计 , 拉链 方便 ; 穿着 舒适 , 穿着 设计 。 穿着 舒适 。"
    rows = [{"heading": f"夹克 {n}号", "target": f"{ad} {n}号", "kind": None} for n in range(12)]
    pairs = segment_texts(pa.Table.from_pylist(rows, TEXTS), Segmenter(), 20).drop_columns("heading")
    words = [row["target"].split() for row in rows]
    return AdGuard.learn(with_columns(pairs, copy=pa.array(map("".join, words)), copy_words=pa.array(words)), GUARD)


@pytest.mark.parametrize(
    ("page", "body", "wanted"),
    [
        ("夹克", "立领 设计 , 修饰 颈部 线条 , 修饰 脖颈 线条 。", "立领设计,修饰颈部线条。"),
        ("夹克", "立领 设计 , 线条 方便 , 穿着 舒适 , 。", "立领设计,穿着舒适。"),
        ("夹克", "立领 设计 , 拉链 方便 ;", "立领设计,拉链方便。"),
        ("夹克 , 没有 拉链", "立领 设计 , 拉链 方便 ; 穿着 舒适 。", "立领设计。穿着舒适。"),
    ],
)
def test_a_body_loses_its_repeats_its_scraps_and_what_the_page_denies(chinese, page, body, wanted):
    assert "".join(repair_body(body.split(), page_of(page), chinese)) == wanted


@pytest.mark.parametrize("denial", ["没有 拉链", "拉链 : 无", "拉链 : 否"])
def test_a_denial_may_be_repeated_but_not_reversed(chinese, denial):
    page = page_of(f"夹克 , {denial}")
    (fault,) = chinese.faults(["拉链", "方便"], page)
    assert "拉链 is ruled out" in fault
    assert not chinese.faults(denial.split(), page)


def test_stray_marks_are_a_fault_and_other_goods_are_unfamiliar(chinese):
    assert chinese.faults(["夹克", ",", "?"], page_of("夹克")) == ["it has stray punctuation"]
    found = [chinese.is_familiar(page_of("新品", goods)) for goods in ("皮夹克", "电视机", None)]
    assert found == [True, False, False]


@pytest.mark.parametrize(
    "header",
    [
        "title,body,ad_title,ad_body",
        "标题,正文,创意标题,创意描述",
        "落地页标题,落地页内容,广告标题,广告描述",
        "landing_page_title,landing_page_body,headline,description",
        "title,description,ad_title,ad_body",
    ],
)
def test_a_pages_body_is_told_from_its_ads(tmp_path, header):
    (tmp_path / "ads.csv").write_text(f"{header}\n雨伞,页面,轻便雨伞,广告\n", "utf-8")
    (row,) = read_examples([tmp_path / "ads.csv"], ReadOptions()).to_pylist()
    assert row == {"title": "雨伞", "details": "页面", "short_title": "轻便雨伞", "copy": "广告"}


def test_a_banner_is_learned_only_if_it_is_from_the_page():
    page = {"title": "山屿雨伞", "details": None, "short_title": "【山屿】轻便雨伞", "copy": "【抖音爆款】放进包里就走"}
    assert ad_texts(pa.Table.from_pylist([page]))["target"].to_pylist() == ["【山屿】轻便雨伞", "放进包里就走"]


def test_a_page_is_read_without_its_html():
    page = {
        "title": "雨伞",
        "details": f"<style>{'p{}' * 2_000}</style><b>轻便</b>",
        "short_title": "轻便雨伞",
        "copy": "",
    }
    assert ad_texts(pa.Table.from_pylist([page]))["text"].to_pylist() == ["轻便"]
