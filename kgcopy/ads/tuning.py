"""Self-critical policy gradient (Rennie et al. 2017), for any writer that can sample texts and score them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor, nn

from kgcopy.ads.config import TuningConfig
from kgcopy.ads.pages import Page
from kgcopy.ads.reward import Reward, Verdicts
from kgcopy.writer.training.holdout import split_by_title
from warehouse.progress import progress
from warehouse.store.stages import sample_rows

SAMPLES = 3  # for each page
DEPARTURE = 0.25  # reward lost for each nat by which a sample has become likelier than the untuned writer found it
CHECKED_PAGES = 200
WARM_UP, COOL_DOWN = 0.05, 0.5  # shares of the steps


class Draft(NamedTuple):
    words: Sequence[str]  # normalised, for the reward
    tokens: Sequence[int] = ()  # a pretrained writer's own


class Policy(Protocol):
    """A writer in training. Its drafts come in rounds, each with one for every page."""

    pages_a_step: int

    @property
    def network(self) -> nn.Module: ...

    def roll_out(self, pages: Sequence[Page], samples: int) -> list[Draft]:
        """Return a round of greedy texts, and then `samples` rounds of samples."""

    def draft_of(self, pair: Mapping[str, Any]) -> Draft: ...

    def log_chances(self, pages: Sequence[Page], drafts: Sequence[Draft], untuned: bool = False) -> Tensor: ...

    def step(self, speed: float) -> None:
        """Follow the gradients, at this share of the learning rate."""

    def save(self, folder: Path) -> None: ...


def tune_policy(policy: Policy, pairs: pa.Table, reward: Reward, config: TuningConfig) -> dict[str, float]:
    """Leave the policy with the weights, perhaps its first, that did best on held-out pages. Return what changed."""
    training, held_out = (
        part.take(sample_rows(len(part), most, config.seed)).to_pylist()
        for part, most in zip(split_by_title(pairs), (config.pages, CHECKED_PAGES), strict=True)
    )
    checked = [Page.of_pair(pair) for pair in held_out or training[:CHECKED_PAGES]]

    def check() -> tuple[Verdicts, dict[str, Tensor]]:
        weights = {name: it.detach().clone() for name, it in policy.network.named_parameters() if it.requires_grad}
        return reward.judge([draft.words for draft in policy.roll_out(checked, 0)], checked), weights

    before, _ = best = check()
    for epoch in range(config.epochs):
        learn(policy, training, config, epoch, reward)
        best = max(best, check(), key=lambda each: each[0].reward.mean())
    after, weights = best
    policy.network.load_state_dict(weights, strict=False)
    changes = {"predicted_gain": np.exp(after.score).mean() / np.exp(before.score).mean() - 1} | {
        f"{name}_{when}": getattr(verdicts, name).mean()
        for name in ("reward", "faults", "repetition", "sameness", "topics")
        for when, verdicts in (("before", before), ("after", after))
    }
    return {name: round(float(value), 3) for name, value in changes.items()}


def learn(
    policy: Policy, pairs: Sequence[Mapping[str, Any]], config: TuningConfig, epoch: int, reward: Reward | None = None
) -> None:
    """Run one epoch. With no reward, the writer learns the pairs' own ads alone."""
    rng, gamma = np.random.default_rng([config.seed, epoch]), config.gamma if reward else 0
    torch.manual_seed(rng.integers(2**62))
    batches = np.array_split(rng.permutation(len(pairs)), max(len(pairs) // policy.pages_a_step, 1))
    with progress("Tuning", len(batches), "batches") as bar:
        for step, rows in enumerate(batches):
            pages = [Page.of_pair(pairs[row]) for row in rows]
            if reward and gamma:
                (gamma * _policy_loss(policy, reward, pages)).backward()
            if gamma < 1:
                drafts = [policy.draft_of(pairs[row]) for row in rows]
                ((gamma - 1) * policy.log_chances(pages, drafts).mean()).backward()
            done = (epoch + (step + 0.5) / len(batches)) / config.epochs
            policy.step(min(done / WARM_UP, 1, (1 - done) / COOL_DOWN))
            bar.update()


def _policy_loss(policy: Policy, reward: Reward, pages: list[Page]) -> Tensor:
    """A sample is made likelier by as much as its reward beats that of the greedy text for the same page.

    The reward sees no further than pairs of words. A KL penalty keeps the writer to the language that it had learned.
    """
    drafts = policy.roll_out(pages, SAMPLES)
    greedy, *sampled = reward.judge([draft.words for draft in drafts], pages).reward.reshape(-1, len(pages))
    drawn = policy.log_chances(pages, drafts[len(pages) :])
    with torch.no_grad():
        departures = drawn - policy.log_chances(pages, drafts[len(pages) :], untuned=True)
    advantages = drawn.new_tensor((sampled - greedy).ravel()) - DEPARTURE * departures
    advantages -= advantages.mean()  # greedy text beats most samples, and pushing them all down is mere noise
    return -(advantages * drawn).mean()


def greedy_and_drawn(probabilities: Tensor) -> Tensor:
    """Pick from (pages, 1 + samples, words): the likeliest word for a page's first text, and a draw for the others."""
    totals = probabilities[:, 1:].cumsum(-1)  # many times faster than `torch.multinomial`
    drawn = torch.searchsorted(totals, (1 - torch.rand_like(totals[..., :1])) * totals[..., -1:])[..., 0]
    return torch.cat([probabilities[:, :1].argmax(-1), drawn], 1)
