import asyncio

import pytest

from kgcopy.web.cache import ENTRY_BYTES, AnswerCache

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


async def shelf():
    return b"shelf"


async def test_those_who_ask_at_once_share_one_piece_of_work():
    cache, calls = AnswerCache(10_000), []

    def work():
        calls.append(1)
        return shelf()

    answers = await asyncio.gather(*(cache.answer(b"a", work) for _ in range(3)))
    assert answers == [(b"shelf", "fwd=miss"), *[(b"shelf", "fwd=miss; collapsed")] * 2]
    assert await cache.answer(b"a", work) == (b"shelf", "hit")
    assert len(calls) == 1


async def test_a_failure_is_not_kept():
    async def fail():
        raise OSError

    cache = AnswerCache(10_000)
    with pytest.raises(OSError):
        await cache.answer(b"a", fail)
    assert await cache.answer(b"a", shelf) == (b"shelf", "fwd=miss")


async def test_the_least_recently_asked_goes_when_it_is_full():
    cache = AnswerCache(2 * (ENTRY_BYTES + len(b"shelf")))
    hits = [(await cache.answer(question.encode(), shelf))[1] == "hit" for question in "abacab"]
    assert hits == [False, False, True, False, True, False]
