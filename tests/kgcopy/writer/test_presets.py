import pyarrow as pa
import pytest
import torch

from kgcopy.writer.brief import Brief
from kgcopy.writer.config import WriterConfig
from kgcopy.writer.decoding.config import Decoding
from kgcopy.writer.model.copy_head import Pointing, coverage_loss
from kgcopy.writer.model.layers import Dropout
from kgcopy.writer.model.style import reverse_gradient
from kgcopy.writer.training.training import train_writer
from kgcopy.writer.writer import Writer
from warehouse.errors import InputError

PLAIN = Decoding(max_words=14, length_penalty=1, coverage_penalty=0, repeat_penalty=0)


def typed(pairs):
    """The brand moves about the title, so that only its type tells it from the model number, which is as new."""
    rows = pairs.to_pylist()
    for number, row in enumerate(rows):
        brand, *rest = row["title_words"]
        row["title_words"] = [brand, f"m{number}"][:: 1 if number % 2 else -1] + rest
        row["title_types"] = [{brand: "brand", "韩版": "style"}.get(word) for word in row["title_words"]]
    return pa.Table.from_pylist(rows, pairs.schema.append(pa.field("title_types", pa.list_(pa.string()))))


@pytest.fixture(scope="module")
def writers(shop, tmp_path_factory):
    def train(pairs, epochs=4, **settings):
        folder = tmp_path_factory.mktemp("preset")
        train_writer(pairs, None, folder, WriterConfig(size="tiny", epochs=epochs, **settings))
        return Writer.load(folder)

    pairs = shop.pairs(400)
    return {
        "pointer": train(pairs, preset="pointer"),
        "style": train(typed(pairs), preset="style"),
        "vae": train(shop.pairs(800), epochs=5, preset="style", vae=True, attributes=False),
    }


@pytest.mark.parametrize("preset", ["pointer", "style"])
def test_each_preset_copies_infers_and_obeys(writers, shop, preset):
    for (material, benefit), (aspect, ending) in zip(shop.benefits.items(), [*shop.endings.items()] * 2, strict=True):
        brief = Brief(["air max", "新款", material, "外套"], aspect=aspect, types=["brand"])
        (copy,) = writers[preset].write([brief], PLAIN)
        assert (copy.words[:5], copy.words[-2]) == (["air max", "的", "外套", "很", benefit], ending)
        assert brief.title[copy.attention[4].argmax()] == material


@pytest.mark.parametrize("preset", ["pointer", "style", "vae"])
def test_stepping_agrees_with_following_in_any_batch(writers, preset):
    briefs = [Brief(["acme", "羊毛", "外套", "新款", "男女"], variation=3), Brief(["zeta", "鞋子"], variation=5)]
    together = list(writers[preset].write(briefs, PLAIN))
    for brief, copy in zip(briefs, together, strict=True):
        assert next(writers[preset].read([brief], [copy.words])).score == pytest.approx(copy.score, abs=1e-4)


def test_the_style_preset_reads_word_types(writers):
    briefs = [Brief(["acme", "x200", "羊毛", "外套"], types=types) for types in (["brand"], [None, "brand"])]
    assert [copy.words[0] for copy in writers["style"].write(briefs, PLAIN)] == ["acme", "x200"]


def test_the_vae_varies_the_style_and_keeps_the_content(writers, shop):
    briefs = [Brief(["acme", "羊毛", "外套"], variation=number) for number in range(1, 21)]
    copies = [copy.words for copy in writers["vae"].write(briefs, PLAIN)]
    assert all(sum(words[-2] == ending for words in copies) > 1 for ending in shop.endings.values())
    assert {"".join(words[:5]) for words in copies} == {"acme的外套很保暖"}


def test_the_pointer_attends_to_the_end_of_a_long_input(writers):
    title = ["acme", *["新款"] * 200, "羊毛", "外套"]
    (copy,) = writers["pointer"].read([Brief(title)], [["acme", "的", "外套"]])
    assert title[copy.attention[2].argmax()] == "外套"


def test_the_pointer_trains_on_long_inputs(shop, tmp_path):
    rows = [row | {"title_words": row["title_words"] * 150} for row in shop.pairs(3).to_pylist()]
    train_writer(pa.Table.from_pylist(rows, shop.pairs(0).schema), None, tmp_path, WriterConfig("pointer", epochs=1))
    assert all(tensor.isfinite().all() for tensor in Writer.load(tmp_path).network.parameters())


def test_the_encoder_is_pushed_away_from_what_the_style_classifier_wants():
    states = torch.tensor([1.0, 2.0], requires_grad=True)
    reversed_states = reverse_gradient(states, 0.5)
    (reversed_states * torch.tensor([2.0, -4.0])).sum().backward()
    assert (reversed_states.tolist(), states.grad.tolist()) == ([1, 2], [-1, 2])


def test_coverage_charges_only_for_copying_a_word_again():
    def loss(places, gates):
        pointing = Pointing(torch.eye(2)[places][None], torch.tensor(gates)[None, :, None])
        return coverage_loss(pointing, torch.ones(1, 2)).item()

    assert [loss([0, 0], [1.0, 1.0]), loss([0, 1], [1.0, 1.0]), loss([0, 0], [1.0, 0.0])] == [1, 0, 0]


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = Dropout(0.25)(torch.ones(101, 499))
    assert ((dropped == 0).float().mean().item(), dropped.mean().item()) == pytest.approx((0.25, 1), abs=0.01)
    assert Dropout(0.25).eval()(torch.ones(9)).all()


def test_only_the_style_preset_has_a_vae():
    with pytest.raises(InputError, match="kobe has no VAE"):
        WriterConfig(vae=True)
