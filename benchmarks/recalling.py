"""Recall on a large catalog: its speed beside bm25s, finished shelves, agreement with exact search, and a cold start.

The search's settings were chosen on other tags and searches than these.
"""

import json
import os
import random
import shutil
import subprocess
import time
from collections.abc import Callable, Sequence
from functools import partial
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import bm25s
import numpy as np
import orjson  # bm25s reads its file with it, where it is installed
import pyarrow.compute as pc
import rjieba
from bm25s.tokenization import Tokenized
from bm25s.utils.corpus import JsonlCorpus
from tabulate import tabulate

from benchmarks import relevance
from benchmarks.arguments import WORK, data_parser
from benchmarks.ranking import bm25_tokens
from benchmarks.serving import command, serving
from kgcopy import Workspace
from recall.shelves.reverse import tag_products
from recall.shelves.shelves import Filters

TOP, ROUNDS, SEARCHES, CHECKED, COLD_RUNS = 100, 1, 400, 25, 4
BATCH, MOST_TAGGED = 3_000, 200_000
PARTS = ("batch", "peers", "recall", "latency")

Tokenizer = Callable[[str], list[str]]
Queries = dict[str, list[str]]


def words(text: str) -> list[str]:
    return [word for word in rjieba.cut(text.lower()) if word.strip()]


TOKENIZERS = {"words": words, "words, characters and pairs": bm25_tokens}


def index_bm25(titles: Sequence[str], tokenize: Tokenizer) -> bm25s.BM25:
    numbers: dict[str, int] = {}
    tokens = [[numbers.setdefault(token, len(numbers)) for token in tokenize(title)] for title in titles]
    peer = bm25s.BM25(backend="numba")
    peer.index(Tokenized(tokens, numbers), show_progress=False)
    return peer


def open_peer(workspace: Workspace, tokenize: Tokenizer) -> bm25s.BM25:
    """Return bm25s, in memory, with its Numba backend. Indexing takes minutes, so its index is kept."""
    folder = WORK / "bm25s" / f"{workspace.current.stages['index'].name}-{tokenize.__name__}"
    if not folder.exists():
        index_bm25(workspace.current.recaller.index.products["title"].to_pylist(), tokenize).save(folder)
    return bm25s.BM25.load(folder, show_progress=False)


def report_peer_quality(data: Path) -> None:
    found = relevance.multi_cpr(data)
    for name, tokenize in TOKENIZERS.items():
        peer, asked = index_bm25(list(found.titles.values()), tokenize), [tokenize(it.text) for it in found.queries]
        rankings = peer.retrieve(asked, np.array(list(found.titles)), relevance.DEPTH, show_progress=False).documents
        print(f"bm25s on {name}: Multi-CPR MRR@10 {found.scores(rankings).mean():.3f}")


def open_documents(workspace: Workspace) -> dict[str, np.ndarray | JsonlCorpus]:
    """Return the products as bm25s can hold them: as dictionaries made beforehand, and in a mapped file."""
    products = workspace.current.recaller.index.products.to_pylist()
    file = WORK / "bm25s" / f"{workspace.current.stages['index'].name}.jsonl"
    if not file.exists():
        file.parent.mkdir(exist_ok=True)
        with file.open("wb") as lines:
            lines.writelines(orjson.dumps(product) + b"\n" for product in products)
    return {"in memory": np.array(products), "on disk": JsonlCorpus(str(file), show_progress=False)}


def report_speed(workspace: Workspace, queries: Queries) -> None:
    """Every contender starts from the text, and they take turns."""

    def ours(texts: list[str]) -> object:
        return [(shelf.ids, shelf.scores) for shelf in workspace.recall_all(texts, TOP, raw=True, lazy=True)]

    def theirs(peer: bm25s.BM25, tokenize: Tokenizer, documents: object, texts: list[str]) -> object:
        threads = -1 if len(texts) > 1 else 0
        return peer.retrieve(list(map(tokenize, texts)), documents, TOP, show_progress=False, n_threads=threads)

    contenders: dict[str, Callable] = {
        "kgcopy, ids and scores": ours,
        "kgcopy, products and reasons": lambda texts: list(map(list, workspace.recall_all(texts, TOP, raw=True))),
    }
    stores = open_documents(workspace)
    for name, tokenize in TOKENIZERS.items():
        peer = open_peer(workspace, tokenize)
        for where, documents in stores.items():
            contenders[f"bm25s on {name}, products {where}"] = partial(theirs, peer, tokenize, documents)
    columns = {}
    for kind, texts in queries.items():
        for way, calls in {"one at a time": [[text] for text in texts], "in a batch": [texts]}.items():
            rounds = [[timed(ask, calls).sum() for ask in contenders.values()] for _ in range(1 + ROUNDS)]
            columns[f"{kind}, {way}"] = len(texts) / np.median(rounds[1:], axis=0)
    print(tabulate({"top 100, queries a second": list(contenders), **columns}, "keys", floatfmt=",.0f"), flush=True)


def report_batch(workspace: Workspace) -> None:
    """Time the raw top 100 for 3,000 tags, and giving every product its tags."""
    tags = [tag.tag for tag in workspace.tags()]
    batch = list(islice(cycle(tags), BATCH))
    for label, ask in {
        "ids and scores": lambda: [(it.ids, it.scores) for it in workspace.recall_all(batch, TOP, raw=True, lazy=True)],
        "products and reasons": lambda: workspace.recall_all(batch, TOP, raw=True),
    }.items():
        print(f"The raw top {TOP} for {BATCH:,} tags, {label}: {timed(lambda run: run(), [ask])[0]:.1f} s", flush=True)
    if len(workspace.current.recaller.index) <= MOST_TAGGED:
        seconds = timed(partial(tag_products, workspace.current.bare_curator), [tags])[0]
        print(f"Giving every product its tags, of {len(tags):,}: {seconds:.1f} s", flush=True)


def timed(ask: Callable, questions: Sequence) -> np.ndarray:
    seconds = []
    for question in questions:
        started = time.perf_counter()
        ask(question)
        seconds.append(time.perf_counter() - started)
    return np.array(seconds)


def choose_filters(workspace: Workspace) -> dict[str, dict]:
    """Return those of some filters that the catalog has the columns for, and that some product passes."""
    index = workspace.current.recaller.index
    products = index.products
    low, middle, high = pc.quantile(products["price"], [0.5, 0.55, 0.99]).to_pylist()
    categories = pc.value_counts(products["category"].drop_null()).sort("descending", by="counts").field("values")
    filters: dict[str, dict] = {
        "the dearer half": {"min_price": low},
        "a band of prices": {"min_price": low, "max_price": middle},
        "the dearest": {"min_price": high},
        "the 20 largest categories": {"categories": categories[:20].to_pylist()},
        "the largest category": {"categories": categories[:1].to_pylist()},
        "the 50th category, cheaper half": {"categories": categories[49:50].to_pylist(), "max_price": low},
    }
    return {"none": {}} | {
        name: given
        for name, given in filters.items()
        if None not in given.values() and Filters(**given).mask(index).any()
    }


def report_recall(workspace: Workspace, queries: Queries, filters: dict[str, dict]) -> None:
    """Exact search gives every product its full score. A product that ties with its hundredth is as good as it."""
    recaller = workspace.current.recaller
    every = np.arange(len(recaller.index))
    passing = {name: every[Filters(**given).mask(recaller.index)] for name, given in filters.items()}
    columns = {"share of products": [len(rows) / len(every) for rows in passing.values()]}
    for kind, texts in queries.items():
        shares = []
        for text in texts[:: len(texts) // CHECKED + 1]:
            ranker = recaller.request(text).ranker
            if not ranker.query.vector.any():  # no product has a meaningful score
                continue
            exact = np.concatenate([ranker.score(rows) for rows in np.array_split(every, len(every) // 2000 + 1)])
            for name, given in filters.items():
                best = np.sort(exact[passing[name]])[-TOP:]
                found = np.array(workspace.recall(text, TOP, raw=True, **given).scores)
                shares.append(np.count_nonzero(found >= best[0].round(4)) / len(best))
        columns[kind] = np.reshape(shares, (-1, len(filters))).mean(axis=0)
    print(tabulate({"recall@100, by filter": list(filters), **columns}, "keys", floatfmt=".4f"), flush=True)


def curate(workspace: Workspace, tags: list[str]) -> None:
    """Ban words, a category and products everywhere, and give some tags a pin and a ban of their own."""
    shelves = [shelf for shelf in workspace.recall_all(tags[:40]) if len(shelf) > 2]
    workspace.ban(
        words=["二手", "清仓"], force=True, categories=choose_filters(workspace)["the largest category"]["categories"]
    )
    workspace.ban(products=[shelf.ids[0] for shelf in shelves])
    for shelf in workspace.recall_all(tags[:5]):
        if len(shelf) > 2:
            workspace.pin(shelf.tag, shelf.ids[-1])
            workspace.ban(products=shelf.ids[0], tag=shelf.tag)


def report_latency(workspace: Workspace, queries: Queries, filters: dict[str, dict]) -> None:
    texts = [text for each in queries.values() for text in each]
    workspace.recall(texts[-1])
    seconds = {
        "shelf of 20": timed(lambda text: workspace.recall(text).matches, texts),
        "shelf of 100": timed(lambda text: workspace.recall(text, TOP).matches, texts[::2]),
        "shelf of 20, filtered": np.concatenate(
            [
                timed(lambda text, given=given: workspace.recall(text, **given).matches, texts[::12])
                for given in filters.values()
                if given
            ]
        ),
    }
    with serving(workspace) as address:
        server = HTTPConnection(urlsplit(address).netloc)

        def get(**fields: object) -> None:
            server.request("GET", f"/api/recall?{urlencode(fields)}")
            response = server.getresponse()
            if "matches" not in json.load(response) or "miss" not in response.headers["Cache-Status"]:
                raise SystemExit(f"{fields} was not worked out afresh")

        asked = list(dict.fromkeys(texts))
        seconds["HTTP, shelf of 20"] = timed(lambda text: get(tag=text), asked[::2])
        seconds["HTTP, raw top 100"] = timed(lambda text: get(tag=text, top=TOP, raw=True), asked[1::2])
    rows = [[name, len(each), *1000 * np.percentile(each, [50, 99, 100])] for name, each in seconds.items()]
    print(tabulate(rows, ["with curation and reasons, ms", "calls", "p50", "p99", "worst"], floatfmt=".1f"), flush=True)


def report_cold(label: str, workspace: Workspace, queries: Queries) -> None:
    lines = [command(workspace, "recall", "--", text) for texts in queries.values() for text in texts[:COLD_RUNS]]
    seconds = timed(lambda line: subprocess.run(line, capture_output=True, check=True), lines)
    print(f"Cold `kgcopy recall`, {label}: median {np.median(seconds):.2f} s, worst {seconds.max():.2f} s", flush=True)


def main() -> None:
    options = data_parser(__doc__)
    options.add_argument("--workspace", type=Path, default=WORK / "million", help="as left by benchmarks.refreshing")
    options.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    arguments = options.parse_args()
    shutil.rmtree(WORK / "recalling", ignore_errors=True)
    workspace = Workspace(shutil.copytree(arguments.workspace, WORK / "recalling", True, copy_function=os.link))
    lines = (arguments.data / "gold" / "multicpr_queries.tsv").read_text("utf-8").splitlines()[3000:]
    searches = [line.split("\t")[2] for line in random.Random(0).sample(lines, SEARCHES)]
    queries, filters = (
        {"tags": [tag.tag for tag in workspace.tags()[::4]], "searches": searches},
        choose_filters(workspace),
    )
    print(f"{len(workspace.current.recaller.index):,} products, {len(queries['tags'])} tags, {SEARCHES} searches")

    if "batch" in arguments.parts:
        report_batch(workspace)
    if "peers" in arguments.parts:
        report_speed(workspace, queries)
        report_peer_quality(arguments.data)
    if "recall" in arguments.parts:
        report_recall(workspace, queries, filters)
    if "latency" in arguments.parts:
        report_cold("no decisions", workspace, queries)
        curate(workspace, queries["tags"])
        report_cold("with bans", workspace, queries)
        report_latency(workspace, queries, filters)


if __name__ == "__main__":
    main()
