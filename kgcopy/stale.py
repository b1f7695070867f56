"""Copies whose knowledge has changed since they were written.

Each logged copy has a digest of the knowledge that it was written from. Comparing that with the title's knowledge now
needs no marks to be kept, so it holds through rollbacks and for runs that overlap a refresh.
"""

from __future__ import annotations

import hashlib
import threading
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import pyarrow as pa

if TYPE_CHECKING:
    from kgcopy.current import Current
    from knowledge.linker import Linker
    from warehouse.snapshots import OpenSnapshot


def knowledge_digest(words: Sequence[str]) -> str:
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:16]


def stale_copies(current: OpenSnapshot) -> pa.Table:
    """Return the latest copy of each product, where that is stale, with the writer and settings of its run."""
    from importlib.resources import files

    from kgcopy.database import query

    with query(current.store, (files("kgcopy") / "stale.sql").read_text("utf-8")) as result:
        return result.read_all()


class KnowledgeNow:
    """Digests of the knowledge that titles link to in one snapshot. DuckDB asks for them from several threads."""

    def __init__(self, current: Current) -> None:
        self._current = current
        self._lock = threading.Lock()

    def digests(self, titles: pa.ChunkedArray) -> pa.Array:
        from knowledge.context import knowledge_words

        with self._lock:
            (entities, linker), segmenter = self._knowledge, self._current.segmenter
            words = segmenter.cut_all(titles.to_pylist())
            described = knowledge_words(words, linker.link(words), entities, segmenter)
        return pa.array(map(knowledge_digest, described.to_pylist()), pa.string())

    @cached_property
    def _knowledge(self) -> tuple[pa.Table, Linker]:
        from kgcopy.pipeline.inputs import load_entities
        from knowledge.linker import Linker

        entities = load_entities(self._current.stages["knowledge"])
        return entities, Linker(entities, self._current.segmenter)
