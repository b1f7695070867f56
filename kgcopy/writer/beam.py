"""Beam search over a batch of titles, for every preset."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from kgcopy.writer.constraints import Constraint
from kgcopy.writer.decoding import Decoding
from kgcopy.writer.stepper import Stepper
from kgcopy.writer.vocabulary import END, PAD

BLOCK = 64


def beam_search(stepper: Stepper, decoding: Decoding, constraints: Sequence[Constraint]) -> tuple[Tensor, Tensor]:
    """Return each title's finished copies, best first: padded words (titles, beams, steps) and scores (titles, beams).

    A score of minus infinity marks a place that the constraints left empty.
    """
    (count, beams, _), steps, device = stepper.words.shape, len(stepper.cache), stepper.words.device
    best_words = stepper.words.new_full((count, beams, steps), PAD)
    best_scores = torch.full((count, beams), -torch.inf, device=device)
    totals = best_scores.clone()
    totals[:, 0] = 0  # the beams start alike, so only one is alive
    for step in range(steps):
        probabilities = stepper.predict()
        for constrain in constraints:
            constrain(stepper, probabilities)
        ended = totals + probabilities[..., END].log()
        probabilities[..., END] = 0
        likeliest, words = _top(probabilities, beams)
        longer, chosen = (totals[..., None] + likeliest.log()).flatten(1).topk(beams)

        # An ending counts if it would have made the beam. At the last step every beam ends as it stands.
        ended = totals if step == steps - 1 else ended.masked_fill(ended < longer[:, -1:], -torch.inf)
        norm, rows = (step + 1) ** decoding.length_penalty, stepper.rows
        scores, kept = torch.cat([best_scores[rows], ended / norm], 1).topk(beams)
        candidates = torch.cat([best_words[rows, :, :step], stepper.words], 1)
        best_scores[rows], best_words[rows, :, :step] = scores, candidates.take_along_dim(kept[..., None], 1)

        hopeful = (longer[:, 0] / norm > scores[:, -1]).nonzero()[:, 0]
        if not len(hopeful):
            break
        totals = longer[hopeful]
        stepper.advance(hopeful, chosen[hopeful] // beams, words.flatten(1).gather(1, chosen)[hopeful])
    return best_words, best_scores


def _top(values: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """`topk` along the last axis, several times faster: the winners can only be in the blocks with the best maxima."""
    width = values.shape[-1]
    if width < 4 * BLOCK * count:
        best, places = functional.pad(values, (0, count)).topk(count)
        return best, places.clamp(max=width - 1)
    whole = width - width % BLOCK
    blocks = values[..., :whole].unflatten(-1, (-1, BLOCK)).amax(-1).topk(count).indices
    places = (blocks[..., None] * BLOCK + torch.arange(BLOCK, device=values.device)).flatten(-2)
    rest = torch.arange(whole, width, device=values.device).expand(*values.shape[:-1], -1)
    places = torch.cat([places, rest], -1)
    best, chosen = values.gather(-1, places).topk(count)
    return best, places.gather(-1, chosen)
