"""Copies whose knowledge has changed since they were written.

Each logged copy has a digest of the knowledge that it was written from. Comparing that with the title's knowledge now
needs no marks to be kept, so it holds through rollbacks and for runs that overlap a refresh.
"""

from __future__ import annotations

import threading
from functools import cached_property
from typing import TYPE_CHECKING

import pyarrow as pa

from kgcopy.runtime.snapshot import Current

if TYPE_CHECKING:
    from knowledge.linking.entity_file import EntityFile


class KnowledgeDigests:
    """Digests of the knowledge that titles link to in one snapshot. DuckDB asks for them from several threads."""

    def __init__(self, current: Current) -> None:
        self._current = current
        self._lock = threading.Lock()

    def digests(self, titles: pa.ChunkedArray) -> pa.Array:
        """Return two digests for each title: of what the network reads, and of what copy is composed from."""
        from kgcopy.phrasing.digest import own_knowledge_digest
        from knowledge.linking.context import knowledge_digest, knowledge_words
        from knowledge.linking.entity_file import open_reader

        with self._lock:
            segmenter = self._current.segmenter
            words = segmenter.cut_all(titles.to_pylist())
            linker = self._entities.linker_for(words)
            described = knowledge_words(words, linker.link(words), linker.entities, segmenter)
            reader = open_reader(self._current.stages["knowledge"])
        pairs = zip(described.to_pylist(), titles.to_pylist(), strict=True)
        digests = [f"{knowledge_digest(read)} {own_knowledge_digest(title, reader)}" for read, title in pairs]
        return pa.array(digests, pa.string())

    @cached_property
    def _entities(self) -> EntityFile:
        from knowledge.linking.entity_file import EntityFile

        return EntityFile(self._current.stages["knowledge"], self._current.segmenter)
