"""Beam search held to each product's trie. The network chooses among the passages, and their order."""

from collections.abc import Sequence
from heapq import nlargest
from math import log
from operator import itemgetter
from typing import NamedTuple

import torch

from kgcopy.writer.batches import COPY_WORDS
from kgcopy.writer.brief import Brief
from kgcopy.writer.vetted.trie import Draft, Trie
from kgcopy.writer.vocabulary import PAD
from kgcopy.writer.writer import Writer

BEAM = 4
FLUENCY = 0.06  # what a word's log-probability counts for, beside its passage's merit
RAREST = 1e-4  # the network's doubt of a rare word is no reason to drop an expert's clause
SHORTFALL = 0.03  # taken off a copy's score for each character that it lacks of enough


class Beam(NamedTuple):
    total: float
    draft: Draft
    parent: int
    word: int


@torch.inference_mode()
def vetted_search(writer: Writer, briefs: Sequence[Brief], tries: Sequence[Trie]) -> list[list[Draft]]:
    """Return each product's whole drafts, best first."""
    stepper = writer.stepper(briefs, BEAM, COPY_WORDS)
    ids = [_output_ids(writer, brief, trie) for brief, trie in zip(briefs, tries, strict=True)]
    live = {row: [Beam(0.0, trie.start(), 0, PAD)] for row, trie in enumerate(tries)}
    whole: list[list[tuple[float, Draft]]] = [[] for _ in tries]
    for step in range(1, COPY_WORDS):
        probabilities = stepper.predict().cpu().numpy()
        going = {}
        for at, (row, beams) in enumerate(live.items()):
            trie, longer = tries[row], []
            for parent, beam in enumerate(beams):
                for word, merit, draft in trie.steps(beam.draft):
                    fluency = log(max(probabilities[at, parent, ids[row][word]], RAREST))
                    total = beam.total + merit + FLUENCY * fluency
                    if trie.is_whole(draft):
                        shortfall = max(trie.span.enough - draft.characters, 0)
                        whole[row].append((total / step - SHORTFALL * shortfall, draft))
                    if draft.fitting:
                        longer.append(Beam(total, draft, parent, ids[row][word]))
            if longer:
                going[at] = row, nlargest(BEAM, longer, key=itemgetter(0))
        if not going:
            break
        live = dict(going.values())
        padded = [beams + beams[:1] * (BEAM - len(beams)) for beams in live.values()]
        moves = torch.tensor([[(beam.parent, beam.word) for beam in beams] for beams in padded], device=writer.device)
        stepper.advance(torch.tensor(list(going), device=writer.device), *moves.unbind(-1))
    return [[draft for _, draft in sorted(drafts, key=itemgetter(0), reverse=True)] for drafts in whole]


def _output_ids(writer: Writer, brief: Brief, trie: Trie) -> dict[str, int]:
    words = list({",", "。"}.union(*(passage.words for passage in trie.passages)))
    targets = writer.vocabulary.encode_extended(words, brief.title[: len(writer.blueprint.encode(brief, ()).title)])
    return dict(zip(words, targets, strict=True))
