"""Measures of English headlines that owe nothing to kgcopy's click model or its writer. They download two models."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import torch
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.preprocessing import StandardScaler
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer

from benchmarks.upworthy import groups, tested
from kgcopy.ads.click_training import UNEXPLAINED
from kgcopy.writer.hardware import training_precision
from knowledge.vectors.word_vectors import unit

ENCODER, LANGUAGE_MODEL = "sentence-transformers/all-MiniLM-L6-v2", "distilbert/distilgpt2"
STYLE_LAYER = 3  # the last layer keeps the meaning and forgets the wording
PENALTY = 60_000
BATCH = 128


class Judge:
    """Ridge regression on a frozen, pretrained Transformer, fitted within tests and calibrated on others."""

    def __init__(self, training: pa.Table, calibration: pa.Table) -> None:
        self._tokenizer, self._encoder = AutoTokenizer.from_pretrained(ENCODER), _load(AutoModel, ENCODER)
        self._seen: dict[str, np.ndarray] = {}
        training = tested(training)
        self._scaler = StandardScaler().fit(self._embed(training["headline"].to_pylist())[:, 0])
        self._ridge = Ridge(PENALTY, fit_intercept=False).fit(*_within(training, self._features))
        self._scale = 1.0
        self._scale = self.slope(calibration)

    def score(self, texts: Sequence[str]) -> np.ndarray:
        """Return log click rates, up to a constant."""
        return self._scale * self._ridge.predict(self._features(texts))

    def slope(self, ads: pa.Table) -> float:
        """Return how far real log click rates move for each unit of score. A calibrated judge has 1."""
        rows = _within(tested(ads), lambda texts: self.score(texts)[:, None])
        return float(LinearRegression(fit_intercept=False).fit(*rows).coef_[0])

    def likeness(self, texts: Sequence[str], others: Sequence[str]) -> np.ndarray:
        """Return the cosines of the encoder's own sentence vectors."""
        return (unit(self._embed(texts)[:, 1]) * unit(self._embed(others)[:, 1])).sum(1)

    def _features(self, texts: Sequence[str]) -> np.ndarray:
        return self._scaler.transform(self._embed(texts)[:, 0])

    @torch.inference_mode()
    def _embed(self, texts: Sequence[str]) -> np.ndarray:
        for batch in _batches(set(texts) - self._seen.keys()):
            tokens = self._tokenizer(batch, padding=True, pad_to_multiple_of=4, return_tensors="pt")
            layers, mask = self._encoder(**tokens, output_hidden_states=True).hidden_states, tokens.attention_mask
            means = [(layers[at].float() * mask[..., None]).sum(1) / mask.sum(1, True) for at in (STYLE_LAYER, -1)]
            self._seen |= zip(batch, torch.stack(means, 1).numpy(), strict=True)
        return np.array([self._seen[text] for text in texts])


@torch.inference_mode()
def perplexities(systems: Sequence[Sequence[str]]) -> list[float]:
    """Return the perplexity of each list of texts, in lower case, under a small GPT-2."""
    tokenizer, model = AutoTokenizer.from_pretrained(LANGUAGE_MODEL), _load(AutoModelForCausalLM, LANGUAGE_MODEL)
    tokenizer.pad_token, costs = tokenizer.eos_token, {}
    for batch in _batches({text for texts in systems for text in texts}, BATCH // 8):
        tokens = tokenizer([tokenizer.bos_token + text.lower() for text in batch], padding=True, return_tensors="pt")
        logits, mask = model(**tokens).logits[:, :-1], tokens.attention_mask[:, 1:]
        surprise = -logits.log_softmax(-1).gather(2, tokens.input_ids[:, 1:, None])[..., 0].float() * mask
        costs |= zip(batch, torch.stack([surprise.sum(1), mask.sum(1)], 1).numpy(), strict=True)
    return [float(np.exp(np.divide(*sum(costs[text] for text in texts)))) for texts in systems]


def _within(ads: pa.Table, describe: Callable[[list[str]], np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return features and log click rates, each less its test's mean, and the weight of each row."""
    group, impressions, clicks = groups(ads), ads["impressions"].to_numpy(), ads["clicks"].to_numpy()
    expected = impressions * (np.bincount(group, clicks) / np.bincount(group, impressions))[group]
    weights = expected / (1 + UNEXPLAINED * expected)
    rows = np.column_stack([describe(ads["headline"].to_pylist()), np.log((clicks + 0.5) / impressions)])
    sums = np.zeros((group.max() + 1, rows.shape[1]))
    np.add.at(sums, group, rows * weights[:, None])
    rows -= (sums / np.bincount(group, weights)[:, None])[group]
    return rows[:, :-1], rows[:, -1], weights


def _load(kind: type, name: str) -> torch.nn.Module:
    return kind.from_pretrained(name).to(training_precision(torch.device("cpu"))).eval()


def _batches(texts: set[str], size: int = BATCH) -> list[list[str]]:
    ordered = sorted(texts, key=lambda text: (len(text), text))
    return [ordered[first : first + size] for first in range(0, len(ordered), size)]
