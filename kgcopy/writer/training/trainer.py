"""The training loop of every preset."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from kgcopy.writer.config import TITLE_WORDS, Shape
from kgcopy.writer.hardware import repeat_exactly, training_precision
from kgcopy.writer.model.batches import Example, bucket, collate
from kgcopy.writer.model.network import Network
from kgcopy.writer.model.storage import load_tensors, save_tensors
from kgcopy.writer.training.corpus import Curriculum, with_controls, with_gaps
from kgcopy.writer.training.objective import sample_lexicon, training_loss, word_counts
from kgcopy.writer.training.optimizer import Optimizer
from warehouse.progress import progress

logger = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 30
PATIENCE = 2  # epochs without a better validation loss
TABLE_DECAY = 0.075  # a run long enough for dropout also draws rare words back toward their word2vec vectors
WARM_UP = 0.02
COOL_DOWN = 0.7  # the share of the steps over which the learning rate falls to zero


@dataclass
class Trainer:
    """Each step's randomness comes from the seed and the step's number, so a resumed run repeats an unbroken one."""

    network: Network
    shape: Shape
    training: Curriculum
    validation: Sequence[Example]
    seed: int
    checkpoint: Path
    step: int = 0
    losses: list[float] = field(default_factory=list)
    best: dict[str, Tensor] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.device = self.network.words.bias.device
        self.precision = training_precision(self.device)
        self.optimizer = Optimizer(self.network, self.precision, TABLE_DECAY if self.shape.dropout else 0.0)
        self.counts = word_counts(self.training.examples, len(self.network.words.bias)).to(self.device)
        self.styles = self.network.stylist.styles.int().cpu().numpy() if self.network.stylist else np.empty(0, np.int32)

    def fit(self, epochs: int) -> dict[str, Tensor]:
        """Return the weights with the best validation loss, or the last ones where there is no validation."""
        repeat_exactly(self.device)
        if self.checkpoint.exists():
            self._restore()
        batches = [self._batches(epoch) for epoch in range(epochs)]
        schedule = [(rows, row == len(epoch) - 1) for epoch in batches for row, rows in enumerate(epoch)]
        saved = time.monotonic()
        with progress("Training the writer", len(schedule) - self.step, "batches") as bar:
            while self.step < len(schedule) and not self._stalled():
                rows, ends_epoch = schedule[self.step]
                done = (self.step + 0.5) / len(schedule)
                self._learn(rows, self.shape.learning_rate * min(done / WARM_UP, 1, (1 - done) / COOL_DOWN))
                self.step += 1
                if ends_epoch and self.validation:
                    self._validate()
                if time.monotonic() - saved >= CHECKPOINT_SECONDS:
                    self._save()
                    saved = time.monotonic()
                bar.update()
        return self.best or self.network.state_dict()

    def loss(self, rows: np.ndarray, rng: np.random.Generator) -> Tensor:
        """Return what to minimise for these rows of the curriculum, summed over their words."""
        examples = [with_controls(self.training.examples[row], rng, self.styles) for row in rows]
        halved = self.precision == torch.bfloat16
        batch = with_gaps(collate(examples, self.device, rounded=halved))
        with torch.autocast(self.device.type, torch.bfloat16, enabled=halved):
            lexicon = sample_lexicon(self.network, batch, self.counts, self.shape.sampled_words)
            return training_loss(self.network, batch, lexicon)

    def validation_loss(self) -> float:
        """Return the held-out words' mean negative log-likelihood, under the full softmax.

        For a VAE it is the bound that training minimises: with no style given, likelihood falls as style is learned.
        """
        lexicon, total = self.network.words.lexicon(), 0.0
        for rows in self._bucket(self.validation, np.random.default_rng(0)):
            batch = collate([self.validation[row] for row in rows], self.device)
            states, pointing, own_loss = self.network.rehearse(batch)
            total -= self.network.log_likelihoods(batch, states, pointing, lexicon).sum().item()
            if self.network.latent:
                total += own_loss.item()
        return total / sum(len(example.copy) for example in self.validation)

    def _batches(self, epoch: int) -> list[np.ndarray]:
        rng = np.random.default_rng([self.seed, 0, epoch])
        rows = self.training.epoch(rng)
        return [rows[batch] for batch in self._bucket([self.training.examples[row] for row in rows], rng)]

    def _bucket(self, examples: Sequence[Example], rng: np.random.Generator) -> list[np.ndarray]:
        """An input far longer than a title takes a copy's room."""
        lengths = np.array([max(len(example.copy), len(example.title) - TITLE_WORDS) for example in examples])
        return bucket(lengths, self.shape.batch_words, rng)

    def _learn(self, rows: np.ndarray, learning_rate: float) -> None:
        rng = np.random.default_rng([self.seed, 1, self.step])
        torch.manual_seed(rng.integers(2**62))
        (self.loss(rows, rng) / self.shape.batch_words).backward()
        self.optimizer.step(learning_rate)

    def _validate(self) -> None:
        self.network.eval()
        with torch.no_grad():
            self.losses.append(self.validation_loss())
        self.network.train()
        logger.info("Epoch %d: validation loss %.3f", len(self.losses), self.losses[-1])
        if self.losses[-1] == min(self.losses):
            self.best = {name: tensor.clone() for name, tensor in self.network.state_dict().items()}

    def _stalled(self) -> bool:
        return len(self.losses) > PATIENCE and min(self.losses[-PATIENCE:]) > min(self.losses)

    def _save(self) -> None:
        parts = {"network": self.network.state_dict(), "best": self.best, "optimizer": self.optimizer.state()}
        tensors = {f"{part}/{name}": tensor for part in parts for name, tensor in parts[part].items()}
        save_tensors(self.checkpoint, tensors, {"step": self.step, "losses": self.losses})

    def _restore(self) -> None:
        tensors, notes = load_tensors(self.checkpoint)
        parts: dict[str, dict[str, Tensor]] = {"network": {}, "best": {}, "optimizer": {}}
        for key, tensor in tensors.items():
            part, name = key.split("/")
            parts[part][name] = tensor
        self.network.load_state_dict(parts["network"])
        self.optimizer.restore(parts["optimizer"])
        self.best, self.step, self.losses = parts["best"], notes["step"], notes["losses"]
        logger.info("Resuming the writer's training at batch %d", self.step)
