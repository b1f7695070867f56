"""Pairs with every label that training takes."""

import pyarrow as pa

from kgcopy.writer.config import WriterConfig
from kgcopy.writer.labels.aspects import label_aspects
from kgcopy.writer.labels.kinds import label_kinds
from kgcopy.writer.labels.names import rename
from kgcopy.writer.labels.users import user_codes
from knowledge.vectors.word_vectors import WordVectors
from warehouse.reading.sifting import with_columns


def label_pairs(pairs: pa.Table, users: pa.Table | None, vectors: WordVectors, config: WriterConfig) -> pa.Table:
    """Fill in and name `aspect`, `user` and `kind`. `stated_aspect` keeps apart the aspects that no classifier gave."""
    stated, copies = rename(pairs["aspect"].combine_chunks(), config.aspect_names), pairs["copy_words"].combine_chunks()
    return with_columns(
        pairs,
        aspect=label_aspects(copies, stated, config.seed_words, vectors, config.seed),
        stated_aspect=stated,
        user=rename(user_codes(pairs, users), config.user_names),
        kind=label_kinds(pairs),
    )
