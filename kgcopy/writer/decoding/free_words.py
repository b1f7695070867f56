"""The words that a writer may use though its source lacks them."""

import re

import numpy as np
import pyarrow.compute as pc

from knowledge.vectors.bags import WordLists, bags, vocabulary_of

LEAST_USES = 3  # different targets that have a free word though their source does not


def find_free_words(sources: WordLists, targets: WordLists, most_pull: float) -> frozenset[str]:
    """Return the words that targets use whatever their sources say: `why` and 彰显, not `cancer`, 连衣裙 or a number.

    A word's pull is how much likelier a source is to have it when the target does. `most_pull` is measured against the
    share of all the targets' words that their sources have. Punctuation is not counted as words.
    """
    words = vocabulary_of(targets)
    in_target, in_source = bags(targets, words), bags(sources, words)
    wholes = pc.binary_join(targets, " ")
    distinct = pc.index_in(wholes, pc.unique(wholes)).to_numpy()
    once = 1 / np.bincount(distinct)[distinct]  # a target that several sources share counts once
    uses, copied = once @ in_target, once @ (in_target * in_source)
    pull = copied / uses - once @ in_source / once.sum()
    is_free = (uses - copied >= LEAST_USES) & (pull <= most_pull * copied.sum() / max(uses.sum(), 1))
    return frozenset(word for word in words.filter(is_free).to_pylist() if not re.search(r"\d", word))
