"""Rules that beam search applies at every step."""

import math
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from kgcopy.writer.decoding import Decoding
from kgcopy.writer.stepper import Stepper
from kgcopy.writer.vocabulary import END, PAD

# Rescales, in place, the (titles, beams, output ids) probabilities of the next word. Zero forbids a word.
Constraint = Callable[[Stepper, Tensor], None]


def standard_constraints(decoding: Decoding) -> list[Constraint]:
    return [
        write_real_words,
        partial(block_repeats, run=decoding.no_repeat),
        partial(penalise_repeats, penalty=decoding.repeat_penalty),
        partial(favour_unwritten, bonus=decoding.coverage_penalty),
    ]


def write_real_words(stepper: Stepper, probabilities: Tensor) -> None:
    """Forbid the special words, and ending before the first word."""
    probabilities[..., : END if stepper.words.shape[2] else END + 1] = 0


def block_repeats(stepper: Stepper, probabilities: Tensor, run: int) -> None:
    """Forbid the word just written, and any word that would complete a `run` of words for the second time."""
    words = stepper.words
    if not run:
        return
    probabilities.scatter_(2, words[..., -1:], 0)
    if words.shape[2] >= run:
        runs = words.unfold(2, run, 1)  # (titles, beams, runs, run)
        repeating = (runs[..., :-1] == runs[:, :, -1:, 1:]).all(-1)
        probabilities.scatter_(2, torch.where(repeating, runs[..., -1], PAD), 0)


def penalise_repeats(stepper: Stepper, probabilities: Tensor, penalty: float) -> None:
    """Discourage words that the copy already has. Punctuation and particles, one character long, are free."""
    factors = torch.where(stepper.count_characters(stepper.words) > 1, math.exp(-penalty), 1.0)
    probabilities.scatter_reduce_(2, stepper.words, factors, "prod")


def favour_unwritten(stepper: Stepper, probabilities: Tensor, bonus: float) -> None:
    """Reward the first use of each title word, which comes to the same as charging for those left out."""
    pointers = stepper.context.pointers[:, None].expand_as(stepper.progress.written)
    factors = torch.where(stepper.progress.written, 1.0, math.exp(bonus))
    probabilities.scatter_(2, pointers, probabilities.gather(2, pointers) * factors)
