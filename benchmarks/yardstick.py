"""The peers' decoding speed, with random weights, on the yardstick model and on one of the shape of kgcopy's."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import ctranslate2
import numpy as np

from benchmarks.commands import seconds

HEADS, VOCABULARY, BEAM, TITLE_WORDS = 4, 8_000, 4, 16
BATCHES = (2, 4, 8, 16, 32)
WORDS = ["<unk>", "<s>", "</s>", *(f"w{number}" for number in range(3, VOCABULARY))]


class Model(NamedTuple):
    width: int
    hidden: int
    encoder_layers: int
    decoder_layers: int
    shares_keys: bool  # among the heads
    shortlist: int
    copy_words: int


YARDSTICK = Model(256, 1_024, 2, 2, False, 1_500, 60)
# The two layers stand for the title's and the knowledge's. It has no copy head, and nothing steers it.
OWN_SHAPE = Model(192, 512, 2, 2, True, 832, 40)


def title_ids(count: int) -> np.ndarray:
    return np.random.default_rng(0).integers(3, VOCABULARY, (count, TITLE_WORDS))


def save_model(folder: Path, model: Model) -> None:
    layers, width, rng = (model.encoder_layers, model.decoder_layers), model.width, np.random.default_rng(0)
    spec = ctranslate2.specs.TransformerSpec.from_config(layers, HEADS, multi_query_attention=model.shares_keys)
    keys_values = 2 * (width // HEADS if model.shares_keys else width)

    def fill(linear, outputs: int, inputs: int = width) -> None:
        linear.weight = rng.normal(0, inputs**-0.5, (outputs, inputs)).astype(np.float32)

    def reset(*norms) -> None:
        for norm in norms:
            norm.gamma, norm.beta = np.ones(width, np.float32), np.zeros(width, np.float32)

    for table in (spec.encoder.embeddings[0], spec.decoder.embeddings, spec.decoder.projection):
        fill(table, VOCABULARY)
    reset(spec.encoder.layer_norm, spec.decoder.layer_norm)
    for layer in (*spec.encoder.layer, *spec.decoder.layer):
        reset(layer.self_attention.layer_norm, layer.ffn.layer_norm)
        fill(layer.self_attention.linear[0], width + keys_values)
        fill(layer.self_attention.linear[1], width)
        fill(layer.ffn.linear_0, model.hidden)
        fill(layer.ffn.linear_1, width, model.hidden)
    for layer in spec.decoder.layer:
        reset(layer.attention.layer_norm)
        for linear, outputs in zip(layer.attention.linear, (width, keys_values, width), strict=True):
            fill(linear, outputs)
    spec.register_source_vocabulary(WORDS)
    spec.register_target_vocabulary(WORDS)
    spec.validate()
    spec.optimize()
    spec.save(str(folder))
    (folder / "vmap.txt").write_text("\t" + " ".join(WORDS[: model.shortlist]) + "\n")


@dataclass(frozen=True)
class Setting:
    compute_type: str
    inter_threads: int
    intra_threads: int
    batch: int


class CTranslate:
    """It has its shortlist, and is spared returning attention."""

    def __init__(self, folder: Path, model: Model, setting: Setting) -> None:
        self.setting, self.words = setting, model.copy_words
        self.translator = ctranslate2.Translator(
            str(folder),
            compute_type=setting.compute_type,
            inter_threads=setting.inter_threads,
            intra_threads=setting.intra_threads,
        )
        self.write(setting.inter_threads)

    def write(self, count: int) -> None:
        results = self.translator.translate_batch(
            [[WORDS[word] for word in title] for title in title_ids(count)],
            max_batch_size=self.setting.batch,
            beam_size=BEAM,
            min_decoding_length=self.words,
            max_decoding_length=self.words,
            use_vmap=True,
        )
        assert all(len(result.hypotheses[0]) == self.words for result in results)

    def words_a_second(self, count: int) -> float:
        return count * self.words / seconds(lambda: self.write(count))


def settings(cores: int) -> list[Setting]:
    """Return every setting worth trying. Precisions that the CPU only emulates are left out."""
    types = sorted(ctranslate2.get_supported_compute_types("cpu") - {"int8_float32"})
    threads = {(cores, 1), (1, cores)}
    return [Setting(kind, *pair, batch) for kind in types for pair in sorted(threads) for batch in BATCHES]


def generate_words_a_second(batch: int, cores: int) -> float:
    """Time Hugging Face's `generate`, with its cache, on a BART of the yardstick's shape."""
    import torch
    from transformers import BartConfig, BartForConditionalGeneration

    torch.set_num_threads(cores)
    sides = {"layers": YARDSTICK.decoder_layers, "attention_heads": HEADS, "ffn_dim": YARDSTICK.hidden}
    shape = {f"{side}_{name}": value for side in ("encoder", "decoder") for name, value in sides.items()}
    model = BartForConditionalGeneration(BartConfig(vocab_size=VOCABULARY, d_model=YARDSTICK.width, **shape)).eval()
    titles = torch.from_numpy(title_ids(batch))

    def write(words: int) -> None:
        copies = model.generate(titles, num_beams=BEAM, min_new_tokens=words, max_new_tokens=words)
        assert copies.shape == (batch, 1 + words)

    write(2)
    return batch * YARDSTICK.copy_words / seconds(lambda: write(YARDSTICK.copy_words))
