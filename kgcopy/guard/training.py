"""Expert copy without what its product's record does not support, for a writer to learn from."""

import pyarrow as pa

from kgcopy.guard.checks import keep_clauses
from kgcopy.guard.claims import RECORD_FIELDS, Claims, Record
from knowledge.text.normalizing import join_words

LEAST_CHARACTERS = 12


def faithful_pairs(pairs: pa.Table, entities: pa.Table) -> pa.Table:
    """Return the same rows with the unsupported clauses gone. `copy` and `copy_words` are null where little is left."""
    claims = Claims.known_to(entities)
    fields = [field for field in (*RECORD_FIELDS, "copy_words") if field in pairs.column_names]
    kept = [_supported(pair, claims) for part in pairs.select(fields).to_batches(2_000) for pair in part.to_pylist()]
    columns = {"copy_words": kept, "copy": [words and join_words(words) for words in kept]}
    for name, values in columns.items():
        pairs = pairs.set_column(pairs.column_names.index(name), name, pa.array(values, pairs[name].type))
    return pairs


def _supported(pair: dict, claims: Claims) -> list[str] | None:
    record, words = Record.of(pair), pair["copy_words"]
    if not claims.unsupported(words, record):
        return words
    kept = keep_clauses(words, lambda _, clause: not claims.unsupported(clause, record))
    return kept if sum(map(len, kept)) >= LEAST_CHARACTERS else None
