"""Each HTTP route's time, for one client of a server that has just started."""

import threading
import time
from collections.abc import Iterable
from statistics import median

import httpx2
from tabulate import tabulate

from benchmarks.arguments import parser, scratch_copy
from kgcopy import Workspace
from kgcopy.web.guard import Access
from kgcopy.web.server import Server

CALLS = 6  # of each route, each with another question where there is a choice
APPROVED = 30


def timed(client: httpx2.Client, label: str, path: str, questions: Iterable[dict], method: str = "GET") -> list:
    times = []
    for question in questions:
        started = time.perf_counter()
        client.request(method, path, **{"params" if method == "GET" else "json": question}).raise_for_status()
        times.append(1000 * (time.perf_counter() - started))
    return [label or f"`/{path}`", round(times[0]), round(median(times[1:]))]


def after_decisions(workspace: Workspace, tags: list[str]) -> Iterable[dict]:
    for tag in tags:
        workspace.ban(words="套装", tag=tag)
        yield {}


def measure(client: httpx2.Client, workspace: Workspace) -> list[list]:
    tags, same = [tag.tag for tag in workspace.tags(CALLS)], [{}] * CALLS
    products = [workspace.recall(tag, 1, raw=True).matches[0] for tag in tags]
    workspace.approve(top=APPROVED)
    return [
        *(timed(client, "", path, same) for path in ("status", "tags", "categories", "controls")),
        *(timed(client, "", path, ({"tag": tag} for tag in tags)) for path in ("tag", "recall")),
        timed(client, "", "product-tags", ({"id": product.id} for product in products)),
        timed(client, "", "link", ({"title": product.title} for product in products)),
        timed(client, "", "decisions/reject", ({"tags": [f"none{n}"]} for n in range(CALLS)), "POST"),
        timed(client, f"`/review` of {APPROVED} tags, after a ban on one", "review", after_decisions(workspace, tags)),
        timed(client, "`/market` as xlsx", "market", [{"format": "xlsx"}] * CALLS),
        timed(client, "`/write` for a title", "write", ({"titles": [it.title]} for it in products), "POST"),
        timed(client, "`/write` for an id", "write", ({"ids": [it.id]} for it in products), "POST"),
        timed(client, "", "summarize", ({"texts": [f"{it.title}。" * 10]} for it in products), "POST"),
        timed(client, "", "ranking-titles", same),
        timed(client, "", "ranking", ({"title": it.title} for it in workspace.ranking_titles()[:CALLS])),
        timed(client, "", "rankings", same),
    ]


def main() -> None:
    workspace = scratch_copy(parser(__doc__).parse_args().workspace, "routes")
    server = Server(workspace, "127.0.0.1", 0, Access())
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        with httpx2.Client(base_url=f"{server.url}/api/", timeout=None, trust_env=False) as client:
            rows = measure(client, workspace)
    finally:
        server.stop()
        thread.join()
    print(tabulate(rows, ["Route", "First, ms", "Later, median ms"], "github"))


if __name__ == "__main__":
    main()
