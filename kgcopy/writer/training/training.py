"""From pairs to a trained writer in a folder."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import torch

from kgcopy.writer.brief import ATTRIBUTES
from kgcopy.writer.config import PRESETS, WriterConfig
from kgcopy.writer.hardware import pick_device, plan
from kgcopy.writer.model.batches import Example
from kgcopy.writer.model.initialization import inherit, new_network
from kgcopy.writer.model.network import Network
from kgcopy.writer.model.storage import Blueprint, load_writer, save_writer
from kgcopy.writer.model.vocabulary import build_vocabulary
from kgcopy.writer.training.corpus import Curriculum, encode_pairs
from kgcopy.writer.training.corpus_statistics import find_leanings, fit_lengths
from kgcopy.writer.training.holdout import split_by_title
from kgcopy.writer.training.objective import word_counts
from kgcopy.writer.training.trainer import Trainer
from knowledge.vectors.word_vectors import WordVectors
from warehouse.errors import InputError
from warehouse.reading.sifting import with_columns
from warehouse.store.atomic import DRAFT_PATTERN

logger = logging.getLogger(__name__)

VECTOR_WIDTH = 128  # where there are no vectors to say otherwise
ONWARD_SPEED = 0.3  # of the learning rate, and of the epochs, for a writer that has been trained before


def train_writer(
    pairs: pa.Table,
    vectors: WordVectors | None,
    folder: Path,
    config: WriterConfig,
    start_from: Path | None = None,
    excerpts: pa.Table | None = None,
) -> None:
    """Train a writer into `folder`, resuming if an interrupted run on the same inputs left its checkpoint there.

    `pairs` has the columns of `PAIRS` and the word lists `title_words`, `copy_words` and `knowledge_words`.
    It may have `title_types`, and `faithful_words`: the copy without its unsupported clauses.
    `excerpts` are more such rows, which teach the kinds of copy; each epoch reads a few.
    A writer in `start_from` gives its shape and weights, and its vocabulary grows by the pairs' new words.
    """
    device, pairs = pick_device(config.device), _usable(pairs, config)
    shape, epochs = plan(config, pc.sum(pc.list_value_length(pairs["copy_words"])).as_py(), device)
    old, old_weights = load_writer(start_from) if start_from else (None, {})
    if old:
        shape = replace(old.shape, dropout=shape.dropout)
        epochs = config.epochs or max(round(epochs * ONWARD_SPEED), 1)
    training_pairs, validation_pairs = split_by_title(pairs)
    vector_words, width = (vectors.words, vectors.matrix.shape[1]) if vectors else ([], VECTOR_WIDTH)
    excerpts = _of_titles(excerpts, training_pairs) if excerpts and config.attributes else training_pairs[:0]
    both = pa.concat_tables([training_pairs, excerpts])
    vocabulary = build_vocabulary(training_pairs, both, vector_words, shape.vocabulary, old.vocabulary if old else None)
    knowledge, lengths = config.knowledge and PRESETS[config.preset].knowledge, fit_lengths(training_pairs, excerpts)
    blueprint = Blueprint(config.preset, shape, vocabulary, width, knowledge, config.vae, lengths, find_leanings(both))
    training, validation = Curriculum.of(training_pairs, excerpts, blueprint), encode_pairs(validation_pairs, blueprint)
    logger.info("Training the %s network on %d pairs for up to %d epochs", config.preset, len(training_pairs), epochs)

    torch.manual_seed(config.seed)
    network = new_network(blueprint, vectors, word_counts(training.examples, vocabulary.writable))
    if old:
        inherit(network, vocabulary, old.vocabulary, old_weights)
        shape = replace(shape, learning_rate=shape.learning_rate * ONWARD_SPEED)
    folder.mkdir(parents=True, exist_ok=True)
    run = _fingerprint((config.seed, shape, epochs), network, [*training.examples, *validation])
    trainer = Trainer(network.to(device), shape, training, validation, config.seed, folder / f"checkpoint-{run}.st")
    save_writer(folder, blueprint, trainer.fit(epochs), trainer.losses)
    for leftover in [*folder.glob("checkpoint-*"), *folder.glob(DRAFT_PATTERN)]:
        leftover.unlink()


def _usable(pairs: pa.Table, config: WriterConfig) -> pa.Table:
    has_title, has_copy = (pc.list_value_length(pc.field(name)) > 0 for name in ("title_words", "copy_words"))
    usable = pairs.filter(has_title & has_copy)
    if not len(usable):
        raise InputError("No pair has words in both its title and its copy. Give pairs that have both.")
    if len(usable) < len(pairs):
        logger.warning("%d pairs have an empty title or copy and are not trained on", len(pairs) - len(usable))
    for name in () if config.attributes else ATTRIBUTES:
        usable = with_columns(usable, **{name: pa.nulls(len(usable), pa.string())})
    return usable


def _of_titles(excerpts: pa.Table, pairs: pa.Table) -> pa.Table:
    """An excerpt of held-out copy is held out too."""
    return excerpts.filter(pc.is_in(excerpts["title"], pc.unique(pairs["title"])))


def _fingerprint(settings: object, network: Network, examples: Sequence[Example]) -> str:
    """Name a run by all that decides its result, so that no other run's checkpoint is ever resumed."""
    digest = hashlib.sha256(repr(settings).encode())
    for tensor in network.state_dict().values():
        digest.update(tensor.numpy().tobytes())
    columns = [column.name for column in fields(Example)]
    for example in examples:
        digest.update(b"|".join(getattr(example, column).tobytes() for column in columns))
    return digest.hexdigest()[:16]
