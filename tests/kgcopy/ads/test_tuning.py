"""A toy shop in English: most ads end in `today`, and only the click model knows that `secret` does better."""

import random
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
import torch

from kgcopy import InputError, Workspace
from kgcopy.ads.click_training import fit_clicks
from kgcopy.ads.config import TITLE_KIND, TuningConfig
from kgcopy.ads.examples import TEXTS
from kgcopy.ads.guard import AdGuard
from kgcopy.ads.kit import Kit
from kgcopy.ads.network import AdWriter
from kgcopy.ads.pages import Page
from kgcopy.ads.reward import Reward
from kgcopy.ads.training import train_ad_writer, tune_writer
from kgcopy.guard.guard import Guard
from kgcopy.guard.law import Law
from kgcopy.runtime.models import SAMPLE
from kgcopy.writer.brief import Brief
from kgcopy.writer.config import WriterConfig
from knowledge.products.record import Record
from knowledge.text.segmenter import Segmenter
from warehouse.store.stages import load_table

GOODS = ["hat", "lamp", "mug", "desk", "sofa", "bike"]
COLOURS = ["red", "blue", "green", "black"]
LIFTS = {"today": 1, "secret": 2, "miracle": 4}
THINGS = [f"{colour} {goods}" for colour in COLOURS for goods in GOODS]
LAW = Law(("miracle",), ())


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


def toy_texts():
    torch.set_num_threads(1)
    rng, rows = random.Random(0), []
    for number in range(400):
        thing, word = f"{rng.choice(COLOURS)} {rng.choice(GOODS)}", rng.choices(list(LIFTS), [6, 2, 2])[0]
        rows.append({"heading": f"{thing} no{number}", "target": f"The {thing} {word}", "kind": TITLE_KIND})
    return pa.Table.from_pylist(rows, TEXTS)


@pytest.fixture(scope="module", params=["ads", "kobe"])
def trained(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("writer")
    train_ad_writer(folder, toy_texts(), Segmenter(), WriterConfig(request.param, size="tiny", epochs=3))
    return folder


def tune(folder, source, clicks, **settings):
    return tune_writer(folder, Kit(source, source, source), clicks, LAW, TuningConfig(**settings))


def bare_ads(folder, things):
    writer = AdWriter(Kit(folder, folder, folder), LAW, "cpu")
    rows = writer.reader.read({"title": [f"{thing} no999" for thing in things], "category": [None] * len(things)})
    return [ads[0]["copy"] for ads in writer.write(rows, TITLE_KIND, 1, None, raw=True)]


def bare_ad(folder):
    return bare_ads(folder, ["blue lamp"])[0]


def reward_of(folder, clicks):
    pairs = load_table(folder, "pairs")
    return Reward.learn(clicks, AdGuard.learn(pairs, Guard(LAW)), pairs)


def page_of(title):
    return Page(Brief(title.split(), kind=TITLE_KIND), Record(title))


def test_tuning_raises_the_reward_within_the_guard_and_gamma_0_does_not(trained, clicks, tmp_path):
    assert bare_ad(trained) == "The blue lamp today"
    report = tune(tmp_path / "keen", trained, clicks, gamma=0.9, pages=200)
    assert report["reward_after"] > report["reward_before"] + 0.5
    assert report["predicted_gain"] > 0.1
    endings = Counter(ad.split()[-1] for ad in bare_ads(tmp_path / "keen", THINGS))
    assert 0 < endings["secret"] < endings.total()  # it is no stock ending
    assert not endings["miracle"]  # it scores higher, and is forbidden
    tune(tmp_path / "same", trained, clicks, gamma=0, epochs=1, pages=100)
    assert bare_ad(tmp_path / "same") == "The blue lamp today"


@pytest.mark.parametrize("trained", ["ads"], indirect=True)
def test_each_way_of_gaming_the_click_model_costs_reward(trained, clicks):
    reward, page = reward_of(trained, clicks), page_of("blue lamp")
    gamed = [
        "the blue lamp miracle",
        "the blue lamp secret secret",
        "the secret",
        "the red sofa secret",
        "secret lamp the blue",
    ]
    texts = [text.split() for text in ["the blue lamp secret", *gamed, "the blue lamp today"]]
    rewards = reward.judge(texts, [page]).reward
    assert np.all(rewards[1:] < rewards[0])
    assert rewards[1] < rewards[-1]  # a forbidden word loses even to a dull one
    assert "the page does not say sofa" in reward.guard.faults(texts[4], page)
    assert "over 22 characters" in reward.guard.faults(["the", "blue", "lamp", "secret", "today"], page)[0]


@pytest.mark.parametrize("trained", ["ads"], indirect=True)
def test_a_stock_phrase_earns_nothing(trained, clicks):
    reward, pages = reward_of(trained, clicks), list(map(page_of, THINGS))

    def edge(secrets):
        """What the first page gains by `secret`, while so many of the others have it."""
        endings = ["secret"] * secrets + ["today"] * (len(THINGS) - secrets)
        texts = [["the", *thing.split(), word] for thing, word in zip(THINGS, endings, strict=True)]
        rewards = reward.judge(texts + [[*text[:3], "today"] for text in texts], pages).reward
        return rewards[0] - rewards[len(THINGS)]

    assert edge(3) > 1 > 0 > edge(len(THINGS))


@pytest.mark.parametrize("trained", ["ads"], indirect=True)
def test_tuning_that_only_does_harm_leaves_the_writer_as_it_was(trained, clicks, tmp_path, monkeypatch):
    monkeypatch.setattr("kgcopy.ads.network_policy.SPEED", 300)
    report = tune(tmp_path, trained, clicks, gamma=0, epochs=1, pages=40)
    assert (report["predicted_gain"], bare_ad(tmp_path)) == (0, "The blue lamp today")


@pytest.fixture(scope="module")
def tiny_t5(tmp_path_factory):
    """A random T5 in a folder, whose tokens are the toy shop's words."""
    transformers, tokenizers = pytest.importorskip("transformers"), pytest.importorskip("tokenizers")
    folder, words = tmp_path_factory.mktemp("t5"), ["<pad>", "</s>", "<unk>", "The", *GOODS, *COLOURS, *LIFTS]
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel({word: n for n, word in enumerate(words)}, "<unk>"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = tokenizers.processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 1)])
    special = dict(zip(("pad_token", "eos_token", "unk_token"), words, strict=False))
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 1, "num_heads": 4, "decoder_start_token_id": 0}
    transformers.T5ForConditionalGeneration(transformers.T5Config(vocab_size=len(words), **shape)).save_pretrained(
        folder
    )
    return folder


def test_a_pretrained_model_is_tuned_by_the_same_loop(tiny_t5, clicks, tmp_path, monkeypatch):
    monkeypatch.setattr("kgcopy.ads.pretrained.LEARNING_RATE", 1e-2)
    (start := tmp_path / "start").mkdir()
    train_ad_writer(start, toy_texts(), Segmenter(), WriterConfig("ads", epochs=3), str(tiny_t5))
    assert bare_ad(start) == "The blue lamp today"
    monkeypatch.setattr("kgcopy.ads.pretrained.LEARNING_RATE", 2e-3)
    report = tune(tmp_path / "tuned", start, clicks, gamma=0.9, pages=200)
    assert report["reward_after"] > report["reward_before"] and report["predicted_gain"] > 0.05
    assert "secret" in " ".join(bare_ads(tmp_path / "tuned", THINGS))


def test_a_model_that_is_missing_or_cannot_spell_the_ads_is_refused(tiny_t5, tmp_path):
    chinese = pa.Table.from_pylist([{"heading": "雨伞", "target": "轻便雨伞"}], TEXTS)
    for model, message in ((tmp_path, "Cannot load"), (tiny_t5, "cannot spell")):
        with pytest.raises(InputError, match=message):
            train_ad_writer(tmp_path, chinese, Segmenter(), WriterConfig("ads"), str(model))


def test_the_command_trains_tunes_and_writes_with_a_pretrained_model(tiny_t5, cli, write_rows, tmp_path):
    workspace = Workspace(tmp_path / "shop")
    workspace.train_clicks(SAMPLE / "simulated_clicks.csv")
    rows = [{"title": row["heading"], "short_title": row["target"]} for row in toy_texts()[:40].to_pylist()]
    pairs = write_rows("pairs.jsonl", rows)
    result = cli(workspace, "ads", "tune", "--pretrained", tiny_t5, "--pairs", pairs, "--epochs", 1, "--json")
    assert (result.rows[0]["writer"], result.rows[0]["tuned_from"]) == ("pretrained-tuned", "pretrained")
    assert workspace.write_ads("blue lamp", writer="pretrained-tuned", raw=True)[0].ad_title is not None
