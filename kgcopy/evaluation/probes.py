"""The measurements that need the network itself. They run in a worker, and import torch only there."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.writer.brief import ATTRIBUTES, Brief
from kgcopy.writer.decoding import Decoding
from knowledge.text import join_words

OTHER_USERS = 5


def sampled_copies(stage: Path, briefs: list[Brief], seed: int) -> list[str]:
    import torch

    from kgcopy.writer.steering import draw_word
    from kgcopy.writer.writer import Writer

    writer = Writer.load(stage)
    draw = partial(draw_word, generator=torch.Generator(writer.device).manual_seed(seed))
    copies = writer.write([brief for brief in briefs if brief.title], Decoding(beam=1), [draw])
    return [join_words(next(copies).words) if brief.title else "" for brief in briefs]


def likelier_under_own_user(stage: Path, pairs: pa.Table, seed: int) -> list[bool]:
    """Compare each pair's own user category with those of other pairs, the rest of its brief being the same."""
    from kgcopy.writer.writer import Writer

    writer, rng = Writer.load(stage), np.random.default_rng(seed)
    known = [value.removeprefix("user=") for value in writer.vocabulary.values if value.startswith("user=")]
    pairs = pairs.filter(pc.is_in(pairs["user"], pa.array(known, pa.string())))
    users, trials = np.array(pairs["user"].to_pylist()), []
    for row in pairs.to_pylist():
        own = Brief(row["title_words"], row["knowledge_words"], **{name: row[name] for name in ATTRIBUTES})
        own = replace(own, types=row.get("title_types", ()))
        for other in rng.permutation(users[users != own.user])[: OTHER_USERS * bool(own.title)]:
            trials += [(own, row["copy_words"]), (replace(own, user=str(other)), row["copy_words"])]
    copies = writer.read([brief for brief, _ in trials], [words for _, words in trials])
    scores = np.reshape([copy.score for copy in copies], (-1, 2))
    return (scores[:, 0] > scores[:, 1]).tolist()
