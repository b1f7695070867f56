"""The rules that free copy obeys at every step, and the form of a caller's own."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from kgcopy.writer.decoding.config import Decoding
from kgcopy.writer.decoding.steering import Steering
from kgcopy.writer.decoding.stepper import WORD, Stepper
from kgcopy.writer.model.vocabulary import END
from warehouse.machine_code import compiled

# Rescales, in place, the (titles, beams, output ids) probabilities of the next word. Zero forbids a word.
Constraint = Callable[[Stepper, Tensor], None]

USUAL_CHANCE = 0.4  # a word with this chance is neither rewarded nor charged


class Rules:
    """A word has one factor until the copy has it, worked out once. Only the few words written need another."""

    def __init__(self, stepper: Stepper, decoding: Decoding, steering: Steering) -> None:
        expected, leanings, least = steering.on(stepper.columns)
        strength, unmet = steering.strength, np.exp(-expected)
        first = leanings + strength * (1 - unmet - USUAL_CHANCE)
        # Rewarding a title word's first use comes to the same as charging for those left out.
        first[np.arange(len(first))[:, None], stepper.pointers] += decoding.coverage_penalty
        first[:, END] = 0
        again = np.minimum(leanings, 0) - first  # a word that is written loses its rewards, and keeps a dislike
        self._stepper, self._tables = stepper, (np.exp(first), again, expected, unmet, stepper.lengths, least)
        self._settings = strength, float(decoding.repeat_penalty), decoding.no_repeat

    def __call__(self, probabilities: NDArray[np.float32]) -> None:
        step, beams = self._stepper.step, self._stepper.beams
        _apply(probabilities, step, beams.rows, beams.history, beams.characters, *self._tables, *self._settings)


@compiled
def _apply(
    probabilities: NDArray,
    step: int,
    rows: NDArray,
    history: NDArray,
    characters: NDArray,
    first: NDArray,
    again: NDArray,
    expected: NDArray,
    unmet: NDArray,
    lengths: NDArray,
    least: NDArray,
    strength: float,
    repeat_penalty: float,
    no_repeat: int,
) -> None:
    """The tables are (briefs, columns). `first` has factors, and `again` the logarithms of what undoes them."""
    _, beams, width = probabilities.shape
    uses = np.zeros(width, np.int64)
    for title, row in enumerate(rows):
        for beam in range(beams):
            chances, words, factors = probabilities[title, beam], history[title, beam, :step, WORD], first[row]
            for word in range(width):
                chances[word] *= factors[word]
            for word in words:
                uses[word] += 1
            for word in words:
                count = int(uses[word])
                if count:
                    reward = strength * (_chance_of_more(count, expected[row, word], unmet[row, word]) - USUAL_CHANCE)
                    charge = repeat_penalty * count * (lengths[row, word] > 1)  # punctuation and particles are free
                    chances[word] *= math.exp(np.float32(again[row, word] + reward - charge))
                    uses[word] = 0
            chances[: END if step and characters[title, beam] >= least[row] else END + 1] = 0
            if no_repeat and step:
                _block_repeats(chances, words, no_repeat)


@compiled
def _chance_of_more(uses: int, mean: float, chance_of_none: float) -> float:
    """Return the chance that a Poisson count is over `uses`."""
    term = total = chance_of_none
    for count in range(1, uses + 1):
        term *= mean / count
        total += term
    return 1 - total


@compiled
def _block_repeats(chances: NDArray, words: NDArray, run: int) -> None:
    """Forbid the word just written, and any word that would complete a `run` of words for the second time."""
    chances[words[-1]] = 0
    for last in range(run - 1, len(words)):
        alike = 1
        while alike < run and words[last - alike] == words[len(words) - alike]:
            alike += 1
        if alike == run:
            chances[words[last]] = 0
