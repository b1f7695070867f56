"""Shelves over HTTP on loopback: a steady rate through a catalog refresh, then the most that can be served uncached.

The server and the refresh are the real commands, in processes of their own. Requests leave on a timetable whether or
not earlier ones were answered, and latency counts from the time that a request was due.
"""

import asyncio
import json
import os
import random
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import aiohttp
import numpy as np

from benchmarks.arguments import WORK, parser, scratch_copy
from kgcopy import Workspace

RATE = 200
ONE_OFF_SHARE = 0.05  # of the steady requests: phrases that are asked only once
NEW_PRODUCTS = 1000
CLIENTS = 8
TIMEOUT = 10


@dataclass(frozen=True)
class Answer:
    seconds: float
    error: str | None = None
    snapshot: int | None = None
    cached: bool = False
    products: int = 0


def command(workspace: Workspace, *arguments: object) -> list[str]:
    return [sys.executable, "-m", "kgcopy", "--quiet", "--workspace", str(workspace.folder), *map(str, arguments)]


@contextmanager
def serving(workspace: Workspace) -> Iterator[str]:
    arguments, environment = command(workspace, "serve", "--port", 0), os.environ | {"KGCOPY_TOKEN": ""}
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            greeting = server.stderr.readline()
            yield (re.search(r"http://\S+", greeting) or sys.exit(greeting))[0]
        finally:
            server.terminate()
            print(server.stderr.read(), end="", file=sys.stderr)


def new_products(workspace: Workspace) -> Path:
    titles = workspace.sql(f"select title from products order by hash(id) limit {NEW_PRODUCTS}")["title"].to_pylist()
    rows = (json.dumps({"id": f"new-{at}", "title": f"{title} 新款"}) for at, title in enumerate(titles))
    path = WORK / "serving.jsonl"
    path.write_text("\n".join(rows))
    return path


def storefront(tags: list[str], count: int) -> list[str]:
    """Every mined tag, the k-th strongest in proportion to 1/k, and some one-off phrases."""
    rng = random.Random(0)
    asked = rng.choices(tags, [1 / rank for rank in range(1, len(tags) + 1)], k=count)
    return ["".join(rng.sample(tags, 2)) if rng.random() < ONE_OFF_SHARE else tag for tag in asked]


async def ask(session: aiohttp.ClientSession, tag: str, due: float) -> Answer:
    try:
        async with session.get("/api/recall", params={"tag": tag}) as response:
            shelf = await response.json()
    except (aiohttp.ClientError, TimeoutError) as error:
        return Answer(time.perf_counter() - due, repr(error))
    seconds = time.perf_counter() - due
    if response.status != 200 or shelf["tag"] != tag:
        return Answer(seconds, f"HTTP {response.status}")
    snapshot, cached = int(response.headers["Kgcopy-Snapshot"]), "hit" in response.headers["Cache-Status"]
    return Answer(seconds, None, snapshot, cached, len(shelf["matches"]))


def connect(url: str) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(url, timeout=aiohttp.ClientTimeout(TIMEOUT))


async def steady(url: str, tags: list[str], refresh: list[str]) -> tuple[list[Answer], float]:
    """Start the refresh a quarter of the way in."""
    async with connect(url) as session:
        start, asking = time.perf_counter(), []
        for at, tag in enumerate(tags):
            await asyncio.sleep(start + at / RATE - time.perf_counter())
            asking.append(asyncio.create_task(ask(session, tag, start + at / RATE)))
            if at == len(tags) // 4:
                job = await asyncio.create_subprocess_exec(*refresh, stdout=subprocess.DEVNULL)
        answers = await asyncio.gather(*asking)
        seconds = time.perf_counter() - start
    if await job.wait():
        sys.exit("The refresh failed.")
    return answers, seconds


async def flat_out(url: str, tags: list[str], seconds: float) -> tuple[list[Answer], float]:
    """Ask for each tag once, until they or the time run out."""
    start, left, answers = time.perf_counter(), iter(tags), []

    async def client(session: aiohttp.ClientSession) -> None:
        while time.perf_counter() - start < seconds and (tag := next(left, None)):
            answers.append(await ask(session, tag, time.perf_counter()))

    async with connect(url) as session:
        await asyncio.gather(*(client(session) for _ in range(CLIENTS)))
    return answers, time.perf_counter() - start


def report(name: str, answers: list[Answer], seconds: float) -> int:
    errors = Counter(answer.error for answer in answers if answer.error)
    median, p99, slowest = np.percentile([1000 * answer.seconds for answer in answers], [50, 99, 100])
    print(
        f"{name}: {len(answers):,} requests in {seconds:.1f} s, {len(answers) / seconds:.0f} a second; "
        f"errors {dict(errors) or 0}; cache hits {np.mean([answer.cached for answer in answers]):.0%}; "
        f"ms: median {median:.1f}, 99th percentile {p99:.0f}, slowest {slowest:.0f}; "
        f"{np.mean([answer.products for answer in answers]):.1f} products a shelf; "
        f"by snapshot {dict(Counter(answer.snapshot for answer in answers))}"
    )
    return errors.total()


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--seconds", type=int, default=60)
    arguments = options.parse_args()
    workspace = scratch_copy(arguments.workspace, "serving")
    tags = [tag.tag for tag in workspace.tags()]
    asked = storefront(tags, RATE * arguments.seconds)
    refresh = command(workspace, "refresh", "--catalog", new_products(workspace))
    print(f"{len(workspace.current.recaller.index):,} products; {len(set(asked)):,} distinct tags and phrases asked")

    with serving(workspace) as url:
        answers, seconds = asyncio.run(steady(url, asked, refresh))
    errors = report("Through a refresh", answers, seconds)
    with serving(workspace) as url:  # with an empty cache
        shuffled = random.Random(0).sample(tags, len(tags))
        errors += report("All distinct", *asyncio.run(flat_out(url, shuffled, arguments.seconds)))
    if errors:
        sys.exit(f"{errors} requests failed.")
    if len({answer.snapshot for answer in answers}) < 2:
        sys.exit("The refresh ended after the last request. Give more --seconds.")


if __name__ == "__main__":
    main()
