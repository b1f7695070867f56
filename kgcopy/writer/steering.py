"""Constraints that steer free copy: by what counting found in the corpus, or by chance."""

import torch
from torch import Tensor

from kgcopy.writer.brief import ATTRIBUTES
from kgcopy.writer.stepper import Stepper
from kgcopy.writer.storage import Blueprint
from kgcopy.writer.vocabulary import END

TEMPERATURE, NUCLEUS = 0.95, 0.7  # as ChatGLM-6B samples for its published score
CANDIDATES = 50
STRONGEST = 1.5  # no word is pushed harder, lest it be written where it makes no sense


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


def steer(stepper: Stepper, probabilities: Tensor, table: Tensor, leaning: float, rare_penalty: float) -> None:
    """Favour the words of the aspect and kind asked for, and common words over rare ones that the title lacks.

    Beam search is drawn to rare set phrases, whose later words cost nothing, and they are seldom true of the product.
    """
    writable = table.shape[1]
    ranks = (torch.arange(writable, device=table.device) - END).clamp(min=1)  # the vocabulary is in order of frequency
    pointers = stepper.context.pointers
    rarity = ranks.log().repeat(len(pointers), 1).scatter_(1, pointers * (pointers < writable), 0)
    asked = stepper.batch.attributes[stepper.rows][:, [ATTRIBUTES.index("aspect"), ATTRIBUTES.index("kind")]]
    probabilities[..., :writable] *= (leaning * table[asked].sum(1) - rare_penalty * rarity).exp()[:, None]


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
