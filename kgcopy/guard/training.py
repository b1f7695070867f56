"""Expert copy without what its product's record does not support, for a writer to learn from."""

from collections.abc import Iterator

import pyarrow as pa

from kgcopy.guard.evidence import Evidence
from kgcopy.guard.guard import Guard
from kgcopy.guard.repair import keep_clauses
from knowledge.products.record import Record
from knowledge.text.normalizing import join_words
from warehouse.reading.sifting import with_columns

LEAST_CHARACTERS = 12


def faithful_pairs(pairs: pa.Table, guard: Guard) -> pa.Table:
    """Return the same rows with the unsupported clauses gone. `copy` and `copy_words` are null where little is left."""
    fields = [field for field in (*Record._fields, "copy_words") if field in pairs.column_names]
    kept = [words for part in pairs.select(fields).to_batches(2_000) for words in _supported(part.to_pylist(), guard)]
    copies = pa.array([words and join_words(words) for words in kept], pairs["copy"].type)
    return with_columns(pairs, copy=copies, copy_words=pa.array(kept, pairs["copy_words"].type))


def _supported(pairs: list[dict], guard: Guard) -> Iterator[list[str] | None]:
    for pair, evidence in zip(pairs, guard.evidence(list(map(Record.of, pairs))), strict=True):
        yield _without_unsupported(pair["copy_words"], evidence, guard)


def _without_unsupported(words: list[str], evidence: Evidence, guard: Guard) -> list[str] | None:
    if not guard.unsupported(words, evidence):
        return words
    kept = keep_clauses(words, lambda _, clause: not guard.unsupported(clause, evidence))
    return kept if sum(map(len, kept)) >= LEAST_CHARACTERS else None
