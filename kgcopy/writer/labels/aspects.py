"""Aspects: what a copy is mostly about, such as looks, texture or function."""

import logging
from collections.abc import Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.writer.labels.classifier import spread_labels
from kgcopy.writer.labels.seeds import seed_words
from knowledge.text.normalizing import normalize
from knowledge.vectors.word_vectors import WordVectors
from warehouse.errors import InputError

logger = logging.getLogger(__name__)


def label_aspects(
    copies: pa.Array, stated: pa.Array, seeds: Mapping[str, Sequence[str]], vectors: WordVectors, seed: int
) -> pa.Array:
    """Keep the `stated` aspects and classify the rest. With neither aspects nor seeds, the built-in seeds stand in."""
    seeds = {aspect: [normalize(word) for word in words] for aspect, words in seeds.items()}
    for aspect, words in seeds.items():
        if not pc.any(pc.is_in(copies.flatten(), pa.array(words, pa.string()))).as_py():
            raise InputError(
                f"No copy has a seed word of {aspect} ({', '.join(words)}). Give single words that it uses."
            )
    if seeds and len({*seeds, *pc.unique(stated).drop_null().to_pylist()}) < 2:
        raise InputError(f"{next(iter(seeds))} is the only aspect. Give seed words for two or more.")
    if not seeds and stated.null_count == len(stated):
        seeds = seed_words("aspect")
    aspects = spread_labels(copies, stated, seeds, vectors, seed)
    logger.info(
        "Aspects: %d stated, %d classified", len(stated) - stated.null_count, stated.null_count - aspects.null_count
    )
    return aspects
