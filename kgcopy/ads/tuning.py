"""Self-critical policy gradient (Rennie et al. 2017) on the shared trainer, for a writer of any preset."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import takewhile
from pathlib import Path

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor

from kgcopy.ads.config import TuningConfig
from kgcopy.ads.pages import Page
from kgcopy.ads.reward import Reward, Verdicts
from kgcopy.writer.decoding.engine import Eager, Engine
from kgcopy.writer.decoding.stepper import Stepper
from kgcopy.writer.hardware import pick_device
from kgcopy.writer.model.batches import COPY_WORDS, Batch, collate
from kgcopy.writer.model.network import Network
from kgcopy.writer.model.storage import Blueprint, load_writer, save_writer
from kgcopy.writer.model.vocabulary import END
from kgcopy.writer.training.corpus import Curriculum, encode_pairs
from kgcopy.writer.training.holdout import split_by_title
from kgcopy.writer.training.trainer import Trainer
from warehouse.store.stages import sample_rows

SAMPLES = 3  # for each page
SPEED = 0.25  # of the writer's learning rate
DEPARTURE = 0.25  # reward lost for each nat by which a sample has become likelier than the untuned writer found it
CHECKED_PAGES = 200


@dataclass(kw_only=True)
class SelfCritic(Trainer):
    """A sample is made likelier by as much as its reward beats that of the greedy text for the same page.

    The reward sees no further than pairs of words. A KL penalty keeps the writer to the language that it had learned.
    """

    blueprint: Blueprint
    untuned: Network
    reward: Reward
    gamma: float
    pages: Sequence[Page]  # of the training examples
    checked: Sequence[Page]
    longest: int  # in words

    def loss(self, rows: np.ndarray, rng: np.random.Generator) -> Tensor:
        policy = self._policy_loss([self.pages[row] for row in rows]) if self.gamma else 0
        return self.gamma * policy + (1 - self.gamma) * super().loss(rows, rng)

    def validation_loss(self) -> float:
        return -float(self.check().reward.mean())

    def check(self) -> Verdicts:
        return self.reward.judge(self._roll_out(self.checked, 0), self.checked)

    def _policy_loss(self, pages: list[Page]) -> Tensor:
        texts = self._roll_out(pages, SAMPLES)
        greedy, *sampled = self.reward.judge(texts, pages).reward.reshape(-1, len(pages))
        batch = self._batch(pages * SAMPLES, texts[len(pages) :])
        drawn = self._log_chances(self.network, batch)
        with torch.no_grad():
            departures = drawn - self._log_chances(self.untuned, batch)
        advantages = drawn.new_tensor((sampled - greedy).ravel()) - DEPARTURE * departures
        advantages -= advantages.mean()  # greedy text beats most samples, and pushing them all down is mere noise
        return -(advantages * drawn).sum() / SAMPLES

    def _log_chances(self, network: Network, batch: Batch) -> Tensor:
        chances = network.log_likelihoods(batch, *network.follow(batch), network.words.lexicon())
        return chances[:, : self.longest].sum(1)  # a sample that was cut short never chose to end

    @torch.no_grad()
    def _roll_out(self, pages: Sequence[Page], samples: int) -> list[list[str]]:
        """Return the greedy text of each page, then a sample for each page, and so on. Both keep to its topics."""
        batch, beams = self._batch(pages, [()] * len(pages)), 1 + samples
        engine = Engine(self.network, self._characters).run_with(partial(Eager, precision=self.precision))
        stepper = Stepper(engine, batch, beams, self.longest + 1)
        titles, own = torch.arange(len(pages), device=self.device), torch.arange(beams, device=self.device)
        allowed = torch.from_numpy(self.reward.guard.allowed(self.blueprint.vocabulary, pages)).to(self.device)
        while stepper.words.shape[2] < self.longest and not (stepper.words == END).any(-1).all():
            probabilities = stepper.predict()
            probabilities[..., : allowed.shape[1]] *= allowed[:, None]
            words = torch.cat([probabilities[:, :1].argmax(-1), _draw(probabilities[:, 1:])], 1)
            stepper.advance(titles, own.expand_as(words), words)
        decode = self.blueprint.vocabulary.decode_extended
        return [
            decode(takewhile(END.__ne__, words), page.brief.title)
            for beam in stepper.words.transpose(0, 1).tolist()
            for words, page in zip(beam, pages, strict=True)
        ]

    def _batch(self, pages: Sequence[Page], texts: Sequence[Sequence[str]]) -> Batch:
        examples = [self.blueprint.encode(page.brief, words) for page, words in zip(pages, texts, strict=True)]
        return collate(examples, self.device)

    @cached_property
    def _characters(self) -> Tensor:
        vocabulary = self.blueprint.vocabulary
        return torch.tensor([len(word) for word in vocabulary.words[: vocabulary.writable]], device=self.device)


def tune_writer(folder: Path, source: Path, pairs: pa.Table, reward: Reward, config: TuningConfig) -> dict[str, float]:
    """Save in `folder` the writer of `source`, tuned on its own `pairs`. Return what changed on the held-out pages."""
    blueprint, weights = load_writer(source)
    # With dropout, the network that is scored would not be the one that drew the sample.
    shape = replace(blueprint.shape, dropout=0.0, learning_rate=blueprint.shape.learning_rate * SPEED)
    network = replace(blueprint, shape=shape).build().to(pick_device(config.device))
    network.load_state_dict(weights)
    training, held_out = (
        part.take(sample_rows(len(part), most, config.seed))
        for part, most in zip(split_by_title(pairs), (config.pages, CHECKED_PAGES), strict=True)
    )
    pages = [Page.of_pair(pair) for pair in training.to_pylist()]
    trainer = SelfCritic(
        network,
        shape,
        Curriculum.of(training, training[:0], blueprint),
        encode_pairs(held_out, blueprint),
        config.seed,
        folder / "checkpoint.st",
        blueprint=blueprint,
        untuned=deepcopy(network),
        reward=reward,
        gamma=config.gamma,
        pages=pages,
        checked=[Page.of_pair(pair) for pair in held_out.to_pylist()] or pages[:CHECKED_PAGES],
        longest=min(max(part.words for part in reward.guard.parts.values()), COPY_WORDS - 1),
    )
    before = trainer.check()
    network.load_state_dict(trainer.fit(config.epochs))
    after = trainer.check()
    if after.reward.mean() < before.reward.mean():  # it only did harm
        network.load_state_dict(weights)
        after = before
    save_writer(folder, blueprint, network.state_dict(), trainer.losses)
    trainer.checkpoint.unlink(missing_ok=True)
    changes = {"predicted_gain": np.exp(after.score).mean() / np.exp(before.score).mean() - 1} | {
        f"{name}_{when}": getattr(verdicts, name).mean()
        for name in ("reward", "faults", "repetition", "sameness", "topics")
        for when, verdicts in (("before", before), ("after", after))
    }
    return {name: round(float(value), 3) for name, value in changes.items()}


def _draw(probabilities: Tensor) -> Tensor:
    """`torch.multinomial` along the last axis, many times faster."""
    totals = probabilities.cumsum(-1)
    return torch.searchsorted(totals, (1 - torch.rand_like(totals[..., :1])) * totals[..., -1:])[..., 0]
