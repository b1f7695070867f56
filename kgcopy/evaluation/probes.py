"""The measurements that need the network itself. They run in a worker, and import torch only there."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from kgcopy.writer.brief import Brief
from kgcopy.writer.decoding.config import Decoding
from knowledge.text.normalizing import join_words

OTHER_USERS = 5


def sampled_copies(stage: Path, briefs: list[Brief], seed: int) -> list[str]:
    import torch

    from kgcopy.writer.decoding.steering import draw_word
    from kgcopy.writer.writer import Writer

    writer = Writer.load(stage)
    draw = partial(draw_word, generator=torch.Generator(writer.device).manual_seed(seed))
    copies = writer.write([brief for brief in briefs if brief.title], Decoding(beam=1), [draw])
    return [join_words(next(copies).words) if brief.title else "" for brief in briefs]


def likelier_under_own_user(stage: Path, briefs: list[Brief], words: list[list[str]], seed: int) -> list[bool]:
    """Compare each brief's own user category with those of other briefs, the rest of it being the same."""
    from kgcopy.writer.writer import Writer

    writer, rng, users, trials = Writer.load(stage), np.random.default_rng(seed), np.array([b.user for b in briefs]), []
    for own, copy in zip(briefs, words, strict=True):
        for other in rng.permutation(users[users != own.user])[: OTHER_USERS * bool(own.title)]:
            trials += [(own, copy), (replace(own, user=str(other)), copy)]
    copies = writer.read([brief for brief, _ in trials], [copy for _, copy in trials])
    scores = np.reshape([copy.score for copy in copies], (-1, 2))
    return (scores[:, 0] > scores[:, 1]).tolist()
