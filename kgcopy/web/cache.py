"""Answers kept in memory, since a storefront asks for the same few shelves all day."""

import asyncio
from collections.abc import Awaitable, Callable
from hashlib import blake2b

from cachetools import LRUCache

ENTRY_BYTES = 256  # what an entry costs besides its answer


class AnswerCache:
    """Holds up to `size` bytes. Only the event loop touches it, so it needs no lock."""

    def __init__(self, size: int) -> None:
        self._kept: LRUCache[bytes, bytes] = LRUCache(size, lambda answer: len(answer) + ENTRY_BYTES)
        self._pending: dict[bytes, asyncio.Task[bytes]] = {}

    async def answer(self, question: bytes, work: Callable[[], Awaitable[bytes]]) -> tuple[bytes, str]:
        """Return the answer, and how it was found in the words of the Cache-Status header (RFC 9211).

        Those who ask while it is being worked out share that work, which is what softens an emptied cache.
        """
        key = blake2b(question, digest_size=16).digest()
        if key in self._kept:
            return self._kept[key], "hit"
        outcome = "fwd=miss; collapsed" if key in self._pending else "fwd=miss"
        if key not in self._pending:
            self._pending[key] = asyncio.create_task(self._keep(key, work))
        return await asyncio.shield(self._pending[key]), outcome

    async def _keep(self, key: bytes, work: Callable[[], Awaitable[bytes]]) -> bytes:
        try:
            self._kept[key] = answer = await work()
            return answer
        finally:
            del self._pending[key]
