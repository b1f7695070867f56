"""Constraints that steer free copy: by what counting found in the corpus, or by chance."""

from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from kgcopy.writer.brief import ATTRIBUTES
from kgcopy.writer.constraints import Constraint
from kgcopy.writer.stepper import Stepper
from kgcopy.writer.storage import Blueprint
from kgcopy.writer.vocabulary import END

TEMPERATURE, NUCLEUS = 0.95, 0.7  # as ChatGLM-6B samples for its published score
CANDIDATES = 50
EXPECTATION = 2.5
USUAL_CHANCE = 0.4  # a word with this chance is neither rewarded nor charged
WORDS_A_CHARACTER = 0.65
LEAST_LENGTH = 0.9  # of the length asked for
LEANING = 2.0
STRONGEST = 1.5  # no word is pushed harder, lest it be written where it makes no sense


def steering(stepper: Stepper, leanings: Tensor, keeps_lengths: bool) -> list[Constraint]:
    """Return the rules for one batch. All but leaning need a corpus large enough to have given usual lengths."""
    rules: list[Constraint] = [partial(lean, table=leanings)]
    if keeps_lengths:
        counts = expected_counts(stepper)
        rules += [partial(favour_expected, counts=counts, unused=_reward(1 - (-counts).exp())), reach_length]
    return rules


def leaning_table(blueprint: Blueprint) -> Tensor:
    """Return (attribute values, writable words). Values other than aspects and kinds lean to nothing."""
    vocabulary = blueprint.vocabulary
    table = torch.zeros(len(vocabulary.values), vocabulary.writable)
    for value in blueprint.leanings.keys() & vocabulary.value_ids.keys():
        words = blueprint.leanings[value]
        rows, leanings = torch.tensor(vocabulary.encode(words), dtype=torch.long), torch.tensor(list(words.values()))
        writable = (rows > END) & (rows < vocabulary.writable)
        table[vocabulary.value_ids[value], rows[writable]] = leanings[writable].clamp(max=STRONGEST)
    return LEANING * table


def lean(stepper: Stepper, probabilities: Tensor, table: Tensor) -> None:
    """Favour the words of the aspect and the kind that were asked for, each until it is written."""
    asked = stepper.batch.attributes[stepper.rows][:, [ATTRIBUTES.index("aspect"), ATTRIBUTES.index("kind")]]
    of_written = probabilities.gather(2, stepper.words)
    probabilities[..., : table.shape[1]] *= table[asked].sum(1, keepdim=True).exp()
    probabilities.scatter_reduce_(2, stepper.words, of_written, "amin")


def expected_counts(stepper: Stepper) -> Tensor:
    """Return (titles, output ids): how often an expert's copy would have each word, by the head's associations."""
    batch, network, in_title = stepper.batch, stepper.network, stepper.context.in_title.float()
    keywords, title = batch.title.unique(return_inverse=True)
    shares = in_title.new_zeros(len(title), len(keywords)).scatter_add_(1, title, in_title / in_title.sum(1, True))
    called = shares @ network.head.call_up(network.words(keywords), stepper.lexicon).softmax(-1)
    counts = functional.pad(called * batch.length * WORDS_A_CHARACTER, (0, title.shape[1]))
    return counts.scatter_add_(1, batch.pointers, in_title)


def favour_expected(stepper: Stepper, probabilities: Tensor, counts: Tensor, unused: Tensor) -> None:
    """Reward a word by the chance that an expert would use it once more, its count being Poisson.

    This is minimum Bayes risk on single words. Without it, beam search is drawn to set phrases, whose later words cost
    nothing and which are seldom true of the product. `unused` has the rewards for a first use.
    """
    words, endings = stepper.words, probabilities[..., END].clone()
    uses = (words[..., None] == words[:, :, None]).sum(-1)
    expected = counts[stepper.rows[:, None, None], words]
    again = probabilities.gather(2, words) * _reward(torch.special.gammainc(uses + 1.0, expected))
    probabilities.mul_(unused[stepper.rows, None]).scatter_(2, words, again)[..., END] = endings


def reach_length(stepper: Stepper, probabilities: Tensor) -> None:
    probabilities[..., END] *= stepper.progress.characters >= LEAST_LENGTH * stepper.context.length


def _reward(chances: Tensor) -> Tensor:
    return (EXPECTATION * (chances - USUAL_CHANCE)).exp()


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
