"""One of kgcopy's own networks, of any preset, as a policy to tune."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from itertools import cycle, takewhile
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from kgcopy.ads.guard import AdGuard
from kgcopy.ads.pages import Page
from kgcopy.ads.tuning import Draft, greedy_and_drawn
from kgcopy.writer.decoding.engine import Eager, Engine
from kgcopy.writer.decoding.stepper import Stepper
from kgcopy.writer.hardware import pick_device, training_precision
from kgcopy.writer.model.batches import COPY_WORDS, Batch, collate
from kgcopy.writer.model.storage import load_writer, save_writer
from kgcopy.writer.model.vocabulary import END
from kgcopy.writer.training.optimizer import Optimizer

SPEED = 0.25  # of the writer's learning rate


class NetworkPolicy:
    def __init__(self, source: Path, guard: AdGuard, device: str) -> None:
        self._blueprint, weights = load_writer(source)
        self._guard, self._device, shape = guard, pick_device(device), self._blueprint.shape
        # With dropout, the network that is scored would not be the one that drew the sample.
        self.network = replace(self._blueprint, shape=replace(shape, dropout=0.0)).build().to(self._device)
        self.network.load_state_dict(weights)
        self._untuned, self._precision = deepcopy(self.network), training_precision(self._device)
        self._optimizer = Optimizer(self.network, self._precision, 0.0)
        self._longest = min(max(part.words for part in guard.parts.values()), COPY_WORDS - 1)
        self.pages_a_step = max(shape.batch_words // (self._longest + 1), 4)

    @torch.no_grad()
    def roll_out(self, pages: Sequence[Page], samples: int) -> list[Draft]:
        """The texts keep to their pages' topics."""
        vocabulary, device, beams = self._blueprint.vocabulary, self._device, 1 + samples
        characters = torch.tensor([len(word) for word in vocabulary.words[: vocabulary.writable]], device=device)
        engine = Engine(self.network, characters).run_with(partial(Eager, precision=self._precision))
        stepper = Stepper(engine, self._batch(pages, [Draft(())] * len(pages)), beams, self._longest + 1)
        titles, own = torch.arange(len(pages), device=device), torch.arange(beams, device=device)
        allowed = torch.from_numpy(self._guard.allowed(vocabulary, pages)).to(device)
        while stepper.words.shape[2] < self._longest and not (stepper.words == END).any(-1).all():
            probabilities = stepper.predict()
            probabilities[..., : allowed.shape[1]] *= allowed[:, None]
            words = greedy_and_drawn(probabilities)
            stepper.advance(titles, own.expand_as(words), words)
        return [
            Draft(vocabulary.decode_extended(takewhile(END.__ne__, words), page.brief.title))
            for beam in stepper.words.transpose(0, 1).tolist()
            for words, page in zip(beam, pages, strict=True)
        ]

    def draft_of(self, pair: Mapping[str, Any]) -> Draft:
        return Draft(pair["copy_words"])

    def log_chances(self, pages: Sequence[Page], drafts: Sequence[Draft], untuned: bool = False) -> Tensor:
        network, batch = self._untuned if untuned else self.network, self._batch(pages, drafts)
        chances = network.log_likelihoods(batch, *network.follow(batch), network.words.lexicon())
        return chances[:, : self._longest].sum(1)  # a sample that was cut short never chose to end

    def step(self, speed: float) -> None:
        self._optimizer.step(self._blueprint.shape.learning_rate * SPEED * speed)

    def save(self, folder: Path) -> None:
        save_writer(folder, self._blueprint, self.network.state_dict(), [])

    def _batch(self, pages: Sequence[Page], drafts: Sequence[Draft]) -> Batch:
        examples = [self._blueprint.encode(page.brief, draft.words) for draft, page in zip(drafts, cycle(pages))]
        return collate(examples, self._device)
