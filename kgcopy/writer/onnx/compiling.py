"""Choosing how a writer's network is run."""

from functools import partial

import numpy as np
import torch
from torch import Tensor

from kgcopy.writer.brief import Brief
from kgcopy.writer.decoding.engine import Eager, Engine
from kgcopy.writer.decoding.shortlist import COMMON, OWN, shortlist
from kgcopy.writer.hardware import training_precision
from kgcopy.writer.model.batches import Batch, collate
from kgcopy.writer.model.network import Network, progress_along
from kgcopy.writer.model.storage import Blueprint
from kgcopy.writer.onnx.quantize import Rounded, measure_ranges

LEAST_WIDTH = 128
REHEARSED_TITLES = (1, 1, 3, 12, 24)  # their lengths
REHEARSED_WORDS, REHEARSED_BEAMS = 48, 7


def has_fast_engine(blueprint: Blueprint) -> bool:
    """Exporting takes some seconds, which a tiny network or an LSTM's few, larger operations would not repay."""
    is_large = blueprint.shape.width >= LEAST_WIDTH and blueprint.vocabulary.writable > COMMON + OWN
    return blueprint.preset == "kobe" and is_large


def make_engine(blueprint: Blueprint, network: Network, characters: Tensor, is_fast: bool) -> Engine:
    """A fast engine wants a shortlist, and on a CPU rounds to 8 bits. The network may be frozen."""
    shared = COMMON if is_fast else None
    if characters.is_cuda:
        precision = training_precision(characters.device)
        return Engine(network, characters, shared).run_with(partial(Eager, precision=precision))
    if not is_fast:
        return Engine(network, characters)
    from kgcopy.writer.onnx.graph import Graph

    network.words.freeze()
    engine, settings = Engine(network, characters, shared), repr(blueprint.shape)
    batch = _made_up_batch(blueprint)
    ranges = measure_ranges(partial(_follow, engine, batch))
    engine.run_with(lambda work: Graph(Rounded(work, ranges), settings))
    _rehearse(engine, batch)
    return engine


def _follow(engine: Engine, batch: Batch) -> None:
    """Run every pass, with all the steps of the batch's copies at once."""
    engine.call_up(batch)
    engine.step.bind(engine.encode(batch), progress_along(batch), ())()


def _rehearse(engine: Engine, batch: Batch) -> None:
    """A pass is exported with its first inputs, and would take a size of 1 among a user's for a fixed one."""
    from kgcopy.writer.decoding.stepper import Stepper

    called, keywords = engine.call_up(batch)
    columns = shortlist(batch, engine.characters, called[keywords].sum(1))
    Stepper(engine, batch, REHEARSED_BEAMS, REHEARSED_WORDS, columns).predict()


def _made_up_batch(blueprint: Blueprint) -> Batch:
    """Words drawn by Zipf's law drive the network about as hard as real ones do."""
    vocabulary, rng = blueprint.vocabulary, np.random.default_rng(0)

    def words(count: int) -> list[str]:
        return [vocabulary.words[int(row)] for row in np.exp(rng.uniform(1.5, np.log(vocabulary.writable), count))]

    briefs = [
        Brief(words(size), words(2 * size), style=words(2), length=2 * REHEARSED_WORDS) for size in REHEARSED_TITLES
    ]
    return collate([blueprint.encode(brief, words(REHEARSED_WORDS)) for brief in briefs], torch.device("cpu"))
