"""Constraints that steer free copy: by what counting found in the corpus, or by chance."""

from functools import partial

import torch
from torch import Tensor

from kgcopy.writer.brief import ATTRIBUTES
from kgcopy.writer.constraints import Constraint
from kgcopy.writer.stepper import Stepper
from kgcopy.writer.storage import Blueprint
from kgcopy.writer.vocabulary import END

TEMPERATURE, NUCLEUS = 0.95, 0.7  # as ChatGLM-6B samples for its published score
CANDIDATES = 50
RARE_PENALTY = 0.25  # times the log of a word's rank
LEANING = 1.5
STRONGEST = 1.5  # no word is pushed harder, lest it be written where it makes no sense


def steering(blueprint: Blueprint, device: torch.device) -> list[Constraint]:
    """Rarity is charged for only where the corpus was large enough to give usual lengths, or copy would end early."""
    rules: list[Constraint] = [partial(lean, table=LEANING * leaning_table(blueprint).to(device))]
    return [*rules, partial(favour_common, penalty=RARE_PENALTY)] if blueprint.lengths else rules


def leaning_table(blueprint: Blueprint) -> Tensor:
    """Return (attribute values, writable words). Values other than aspects and kinds lean to nothing."""
    vocabulary = blueprint.vocabulary
    table = torch.zeros(len(vocabulary.values), vocabulary.writable)
    for value in blueprint.leanings.keys() & vocabulary.value_ids.keys():
        words = blueprint.leanings[value]
        rows, leanings = torch.tensor(vocabulary.encode(words), dtype=torch.long), torch.tensor(list(words.values()))
        writable = (rows > END) & (rows < vocabulary.writable)
        table[vocabulary.value_ids[value], rows[writable]] = leanings[writable].clamp(max=STRONGEST)
    return table


def lean(stepper: Stepper, probabilities: Tensor, table: Tensor) -> None:
    """Favour the words of the aspect and the kind that were asked for, each until it is written."""
    asked = stepper.batch.attributes[stepper.rows][:, [ATTRIBUTES.index("aspect"), ATTRIBUTES.index("kind")]]
    of_written = probabilities.gather(2, stepper.words)
    probabilities[..., : table.shape[1]] *= table[asked].sum(1, keepdim=True).exp()
    probabilities.scatter_reduce_(2, stepper.words, of_written, "amin")


def favour_common(stepper: Stepper, probabilities: Tensor, penalty: float) -> None:
    """Charge a word for its rarity, unless the title has it.

    Beam search is drawn to rare set phrases, whose later words cost nothing, and they are seldom true of the product.
    """
    writable, pointers = len(stepper.characters), stepper.context.pointers[:, None].expand_as(stepper.progress.written)
    of_title = probabilities.gather(2, pointers)
    ranks = torch.arange(writable, device=pointers.device) - END  # the vocabulary is in order of frequency
    probabilities[..., :writable] *= ranks.clamp(min=1) ** -penalty
    probabilities.scatter_(2, pointers, of_title)


def draw_word(stepper: Stepper, probabilities: Tensor, generator: torch.Generator) -> None:
    """Leave each beam one word, drawn from the likeliest. With a beam of 1, this is nucleus sampling."""
    tempered = probabilities.flatten(0, 1) ** (1 / TEMPERATURE)
    weights, words = tempered.topk(min(CANDIDATES, tempered.shape[1]))
    weights = weights * (weights.cumsum(1) - weights < NUCLEUS * tempered.sum(1, keepdim=True))
    drawn = words.gather(1, torch.multinomial(weights + 1e-30, 1, generator=generator)).view(
        *probabilities.shape[:2], 1
    )
    chances = probabilities.gather(2, drawn)
    probabilities.zero_().scatter_(2, drawn, chances)
