"""The click model: a linear score over a text's words, pieces of words and length, in any language."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.feature_extraction.text import HashingVectorizer

from knowledge.text.normalizing import normalize
from recall.index.arrays import load_arrays, save_arrays

HASHES = 2**19
SCALE_FILE = "scale.json"

_TOKEN = re.compile(r"[^\W\u3040-\u9fff]+|\S")  # a word where there are spaces, a character where there are none
STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


class Scale(NamedTuple):
    """What the scores of the training texts were like."""

    rate: float  # clicks an impression
    mean: float
    spread: float
    ceiling: float  # few texts scored more above the mean, so a higher score is extrapolation
    lengths: tuple[int, int]  # the shortest and the longest, in characters


@dataclass(frozen=True)
class ClickModel:
    weights: np.ndarray
    scale: Scale

    def score(self, texts: Sequence[str]) -> np.ndarray:
        """Return the logarithm of each text's predicted click rate over an average text's. A blank text scores 0."""
        found = features(texts, self.scale.lengths)
        return found @ self.weights - self.scale.mean * (np.diff(found.indptr) > 0)

    def rate(self, scores: np.ndarray | float) -> np.ndarray:
        return np.minimum(self.scale.rate * np.exp(scores), 1)

    def save(self, folder: Path) -> None:
        save_arrays(folder, weights=self.weights)
        (folder / SCALE_FILE).write_text(json.dumps(self.scale._asdict()), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(load_arrays(folder, "weights")[0], Scale(**json.loads((folder / SCALE_FILE).read_bytes())))


def features(texts: Sequence[str], lengths: tuple[int, int]) -> csr_array:
    """Case and spacing play no part, so a writer's words score as the text that they spell."""
    spaced = [_spaced(text) for text in texts]
    sizes = np.array([size(text) for text in texts])
    held = sizes.clip(*lengths) / lengths[1]
    hashing = partial(HashingVectorizer, n_features=HASHES, alternate_sign=False, binary=True, dtype=np.float32)
    words, pieces = hashing(token_pattern=r"\S+", ngram_range=(1, 2)), hashing(analyzer="char_wb", ngram_range=(3, 5))
    shape = np.column_stack([np.log(held) / 2, held]) * (sizes > 0)[:, None]
    blocks = [words.transform(spaced), pieces.transform(spaced), csr_array(shape.astype(np.float32))]
    return csr_array(hstack(blocks, format="csr"))


def size(text: str) -> int:
    return len(text) - text.count(" ")


def _spaced(text: str) -> str:
    return " ".join(_TOKEN.findall(normalize(text).translate(STRAIGHT_QUOTES)))
