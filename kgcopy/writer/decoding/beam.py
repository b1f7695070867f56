"""Beam search over a batch of titles, for every preset and device."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kgcopy.writer.decoding.config import Decoding
from kgcopy.writer.decoding.constraints import Constraint
from kgcopy.writer.decoding.stepper import WORD, Stepper
from kgcopy.writer.model.vocabulary import END, PAD
from warehouse.machine_code import compiled

IDLE_SHARE = 1 / 4  # dropping titles copies the rest, so those that have finished wait until they are this many
BLOCK = 64


class Finished(NamedTuple):
    """Each title's finished copies, best first. A score of minus infinity marks a place that was left empty."""

    history: NDArray[np.int64]  # (titles, beams, steps, 2) as in `Beams`, and padded
    scores: NDArray[np.float64]  # (titles, beams)


def beam_search(stepper: Stepper, decoding: Decoding, constraints: Sequence[Constraint]) -> tuple[Tensor, Tensor]:
    """`search`, as tensors: padded words (titles, beams, steps) and their scores."""
    history, scores = search(stepper, decoding, constraints)
    return torch.tensor(history[..., WORD], device=stepper.device), torch.tensor(scores).float().to(stepper.device)


def search(
    stepper: Stepper,
    decoding: Decoding,
    constraints: Sequence[Constraint],
    rules: Callable[[NDArray[np.float32]], None] | None = None,
) -> Finished:
    """`rules` rescale each step's probabilities on the host, and then the `constraints` do on the stepper's device."""
    totals = np.full(stepper.beams.previous.shape, -np.inf)
    finished = Finished(np.full_like(stepper.beams.history, PAD), totals.copy())
    totals[:, 0] = 0  # the beams start alike, so only one is alive
    for step in range(stepper.steps):
        probabilities = stepper.probabilities()
        if rules:
            rules(probabilities)
        if constraints:
            on_device = torch.from_numpy(probabilities).to(stepper.device)
            for constrain in constraints:
                constrain(stepper, on_device)
            probabilities = on_device.cpu().numpy()
        norm = float((step + 1) ** decoding.length_penalty)
        parents, words, idle = _choose(probabilities, totals, step, norm, *stepper.beams[:2], *finished)
        if idle == len(totals):
            break
        if idle >= IDLE_SHARE * len(totals):
            hopeful = np.flatnonzero(totals[:, 0] > -np.inf)
            totals, parents, words = totals[hopeful], parents[hopeful], words[hopeful]
            stepper.keep(hopeful)
        stepper.extend(parents, words)
    return finished


@compiled
def _choose(
    probabilities: NDArray,
    totals: NDArray,
    step: int,
    norm: float,
    rows: NDArray,
    history: NDArray,
    finished: NDArray,
    scores: NDArray,
) -> tuple[NDArray, NDArray, int]:
    """Return the next beams' parents and words, and how many titles have no hope. Update the rest in place."""
    titles, beams, width = probabilities.shape
    parents, words, idle = np.zeros((titles, beams), np.int64), np.full((titles, beams), PAD), 0
    longer, chosen, is_last = np.empty(beams), np.empty((beams, 1), np.int64), step == history.shape[2] - 1
    for title, row in enumerate(rows):
        longer[:], chosen[:] = -np.inf, PAD
        for beam in range(beams):
            if totals[title, beam] > -np.inf:
                _offer(probabilities[title, beam], totals[title, beam], beam * width, longer, chosen)
        for beam in range(beams):
            # An ending counts if it would have made the beam. At the last step every beam ends as it stands.
            ended = totals[title, beam] + (0 if is_last else np.log(probabilities[title, beam, END]))
            if (is_last or ended >= longer[-1]) and ended / norm > scores[row, -1]:
                copies = finished[row].reshape(beams, -1)
                place = _make_room(ended / norm, scores[row], copies)
                for entry, value in enumerate(history[title, beam].reshape(-1)):
                    copies[place, entry] = value
        is_hopeful = longer[0] / norm > scores[row, -1] and not is_last
        idle += not is_hopeful
        for beam in range(beams):
            totals[title, beam] = longer[beam] if is_hopeful else -np.inf
            parents[title, beam], words[title, beam] = divmod(chosen[beam, 0], width)
    return parents, words, idle


@compiled
def _offer(probabilities: NDArray, total: float, offset: int, longer: NDArray, chosen: NDArray) -> None:
    """Enter a beam's next words among the best so far. Few beat the worst, so whole blocks are passed over."""
    least = np.float32(np.exp(longer[-1] - total))
    for start in range(0, len(probabilities), BLOCK):
        stop, has_any = min(start + BLOCK, len(probabilities)), False
        for word in range(start, stop):
            has_any |= probabilities[np.uint64(word)] > least  # with no negative index to allow for, this is vectorised
        for word in range(start, stop if has_any else start):
            if probabilities[word] > least and word != END:
                score = total + np.log(probabilities[word])
                if score > longer[-1]:
                    chosen[_make_room(score, longer, chosen), 0] = offset + word
                    least = np.float32(np.exp(longer[-1] - total))


@compiled
def _make_room(score: float, scores: NDArray, items: NDArray) -> int:
    """Put `score` among the falling `scores`, at the cost of the last, and return its place. `items` move with them."""
    place = len(scores) - 1
    while place and scores[place - 1] < score:
        scores[place] = scores[place - 1]
        for entry in range(items.shape[1]):
            items[place, entry] = items[place - 1, entry]
        place -= 1
    scores[place] = score
    return place
