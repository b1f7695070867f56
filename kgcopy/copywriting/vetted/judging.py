"""The network's say in vetted decoding: it reads each product's best few drafts in one pass, and picks one."""

from collections.abc import Iterable, Sequence
from itertools import islice, takewhile
from math import log

import numpy as np

from kgcopy.copywriting.vetted.drafts import Draft
from kgcopy.writer.brief import Brief, Copy
from kgcopy.writer.writer import Writer

FINALISTS = 3
MARGIN = 0.02  # the merit that fluency seldom makes up for
FLUENCY = 0.06  # what a word's log-probability counts for, beside its passage's merit
RAREST = 1e-4  # the network's doubt of a rare word is no reason to drop an expert's clause
PRODUCTS_AT_ONCE = {"cpu": 16, "cuda": 256}


def finalists(drafts: Iterable[Draft]) -> list[Draft]:
    """Keep those of the `drafts`, which come best first, that the network might prefer."""
    best = list(islice(drafts, FINALISTS))
    return list(takewhile(lambda draft: draft.merit >= best[0].merit - MARGIN, best))


def best_drafts(writer: Writer, briefs: Sequence[Brief], drafts: Sequence[Sequence[Draft]]) -> list[tuple[Draft, Copy]]:
    """Return the best of each brief's drafts, and the same as a copy with its attention."""
    order = sorted(range(len(briefs)), key=lambda row: max(len(draft.words) for draft in drafts[row]))
    size, best = PRODUCTS_AT_ONCE[writer.device.type], dict[int, tuple[Draft, Copy]]()
    for rows in (order[first : first + size] for first in range(0, len(order), size)):
        texts = [[draft.words for draft in drafts[row]] for row in rows]
        for row, followed in zip(rows, writer.follow([briefs[row] for row in rows], texts), strict=True):
            fluencies = np.array([logs.clip(log(RAREST)).mean() for _, logs in followed])
            pick = int(np.argmax([draft.merit for draft in drafts[row]] + FLUENCY * fluencies))
            best[row] = drafts[row][pick], followed[pick][0]
    return [best[row] for row in range(len(briefs))]
