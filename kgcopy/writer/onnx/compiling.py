"""Choosing how a writer's network is run."""

from functools import partial

import numpy as np
import torch
from torch import Tensor

from kgcopy.writer.brief import Brief
from kgcopy.writer.decoding.engine import Eager, Engine
from kgcopy.writer.decoding.shortlist import COMMON, OWN
from kgcopy.writer.hardware import training_precision
from kgcopy.writer.model.batches import Batch, collate
from kgcopy.writer.model.network import Network
from kgcopy.writer.model.storage import Blueprint
from kgcopy.writer.onnx.quantize import Rounded, measure_ranges

REHEARSED_TITLES = (1, 1, 3, 12, 24)  # their lengths
REHEARSED_WORDS = 48


def has_fast_engine(blueprint: Blueprint) -> bool:
    return blueprint.preset == "kobe" and blueprint.vocabulary.writable > COMMON + OWN


def make_engine(blueprint: Blueprint, network: Network, characters: Tensor, is_fast: bool) -> Engine:
    """A fast engine wants a shortlist, and on a CPU rounds to 8 bits. The network may be frozen."""
    shared = COMMON if is_fast else None
    if characters.is_cuda:
        precision = training_precision(characters.device)
        return Engine(network, characters, shared).run_with(partial(Eager, precision=precision))
    if blueprint.preset != "kobe":  # an LSTM's few, larger operations gain little from tracing
        return Engine(network, characters)
    from kgcopy.writer.onnx.graph import Graph

    network.words.freeze()
    engine, settings = Engine(network, characters, shared), repr(blueprint.shape)
    if not is_fast:
        return engine.run_with(lambda work: Graph(work, settings))
    batch = _made_up_batch(blueprint)
    ranges = measure_ranges(lambda: (engine.call_up(batch), engine.follow(batch, engine.encode(batch), ())))
    return engine.run_with(lambda work: Graph(Rounded(work, ranges), settings))


def _made_up_batch(blueprint: Blueprint) -> Batch:
    """Words drawn by Zipf's law drive the network about as hard as real ones do."""
    vocabulary, rng = blueprint.vocabulary, np.random.default_rng(0)

    def words(count: int) -> list[str]:
        return [vocabulary.words[int(row)] for row in np.exp(rng.uniform(1.5, np.log(vocabulary.writable), count))]

    briefs = [
        Brief(words(size), words(2 * size), style=words(2), length=2 * REHEARSED_WORDS) for size in REHEARSED_TITLES
    ]
    return collate([blueprint.encode(brief, words(REHEARSED_WORDS)) for brief in briefs], torch.device("cpu"))
