"""Ranking lists against frequent-keyword groups named by a template: time, rules, best sellers, a read sample.

`--read SEED` prints lists of both methods, shuffled and unmarked, for labelling, and writes which is whose to KEY.
"""

import json
import random
import resource
import shutil
import time
from collections import Counter, defaultdict
from itertools import combinations
from math import isqrt
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from tabulate import tabulate

from benchmarks.arguments import WORK, parser, scratch_copy
from benchmarks.labelled import LABELS, read_lines
from kgcopy import Workspace
from kgcopy.guard.law import Law
from kgcopy.rankings.arranging import unstated
from kgcopy.rankings.request import BEST_SELLERS, LIST_LENGTH, LONGEST_LIST
from kgcopy.rankings.submarkets import MOST_OF_A_TYPE
from knowledge.linking.titles import LinkedTitles
from knowledge.text.normalizing import normalize
from recall.index.index import Index
from recall.shelves.restrictions import NEVER_SHELVED

KEY = WORK / "rankings_key.jsonl"
DRAWN = 50
WITH_SALES = ["双十一淘宝美妆数据.csv", "商品分析结果.xlsx"]  # of the shop files
SMALLEST_GROUP = 10


class Listed(NamedTuple):
    title: str
    product_type: str
    keywords: list[str]
    rows: list[int]


def frequent_groups(workspace: Workspace) -> list[Listed]:
    """Each type's commonest linked keywords and pairs of them, by sales. Variants and barred goods are left out."""
    index, links = workspace.current.recaller.index, LinkedTitles.load(workspace.current.stages["titles"]).links
    keywords, kinds = defaultdict(set), {"style", "function", "benefit", "audience", "scene", "material"}
    for row, mention, kind in zip(*(links[name].to_pylist() for name in ("row", "mention", "kind")), strict=True):
        if kind in kinds:
            keywords[row].add(mention)
    rows = np.argsort(-index.products["sales"].fill_null(0).to_numpy(), kind="stable")
    rows = rows[np.sort(np.unique(index.variants[rows], return_index=True)[1])]
    by_type, types = defaultdict(list), index.products["product_type"].to_pylist()
    for row in rows[index.traits[rows] & int(NEVER_SHELVED) == 0].tolist():
        by_type[types[row]].append(row)
    by_type.pop(None, None)
    lists = []
    for name, members in by_type.items():
        groups = defaultdict(list)
        for row in members:
            words = sorted(word for word in keywords[row] if word not in name)
            for group in (*combinations(words, 1), *combinations(words, 2)):
                groups[group].append(row)
        commonest = sorted(groups.items(), key=lambda it: -len(it[1]))[: min(isqrt(len(members)), MOST_OF_A_TYPE)]
        for group, held in commonest:
            if len(held) >= SMALLEST_GROUP:
                words = sorted(group, key=lambda word: len(groups[word,]))  # the commoner stands nearer the name
                lists.append(Listed("".join([*words, name]), name, words, held[:LIST_LENGTH]))
    return lists


def own_lists(workspace: Workspace) -> list[Listed]:
    index = workspace.current.recaller.index
    return [
        Listed(found.title, found.product_type, found.keywords, [index.row_of(match.id) for match in found.matches])
        for found in workspace.rankings(lists=None)
    ]


def rule_figures(index: Index, lists: list[Listed]) -> dict[str, str]:
    law, earlier, faults = Law.load(), defaultdict(list), Counter()
    for title, name, keywords, rows in lists:
        titles, held = index.products["title"].take(rows).to_pylist(), set(rows)
        faults["Named with a keyword"] += bool(keywords)
        faults["Title breaks the advertising law"] += bool(law.breach(normalize(title)))
        faults["A product denies a keyword"] += any(unstated(it, keywords) for it in titles)
        faults["Mostly repeats an earlier list"] += any(
            2 * len(held & it) > min(len(held), len(it)) for it in earlier[name]
        )
        earlier[name].append(held)
    counts = {"Lists": len(lists), "Distinct products shown": len({row for listed in lists for row in listed.rows})}
    return {name: f"{count:,}" for name, count in counts.items()} | {
        name: f"{count / len(lists):.1%}" for name, count in faults.items()
    }


def label_figures(index: Index, method: str, lists: list[Listed]) -> dict[str, str]:
    """The labels say how good the lists are only for as long as those lists are still the ones made."""
    labels = [label for label in read_lines(LABELS / "rankings.jsonl") if label["method"] == method]
    now = {listed.title: index.products["id"].take(listed.rows).to_pylist() for listed in lists}
    counts = {
        "Read: coherent": sum(label["coherent"] for label in labels),
        "Read: well named": sum(label["well_named"] for label in labels),
        "Read: both": sum(label["coherent"] and label["well_named"] for label in labels),
        "Read: still made, with the same products": sum(
            set(now.get(it["list"], ())) == set(it["ids"]) for it in labels
        ),
    }
    return {name: f"{count} of {len(labels)}" for name, count in counts.items()}


def best_seller_figures(workspace: Workspace) -> dict[str, str]:
    """Variants count as one product, with the sales of the best."""
    index, lists = workspace.current.recaller.index, workspace.rankings(top=LONGEST_LIST, lists=None)
    sales = index.products["sales"].fill_null(0).to_numpy()
    rows = np.argsort(-sales, kind="stable")
    rows = rows[np.sort(np.unique(index.variants[rows], return_index=True)[1])]
    rows = rows[sales[rows] > 0]

    def are_held(places: int) -> np.ndarray:
        held = [index.row_of(match.id) for found in lists for match in found.matches[:places]]
        return np.isin(index.variants[rows], index.variants[held])

    is_held, is_shown = are_held(LONGEST_LIST), are_held(LIST_LENGTH)
    return {
        "Top 20 on a list": f"{is_held[:20].mean():.0%}",
        f"Top {BEST_SELLERS} on a list": f"{is_held[:BEST_SELLERS].mean():.0%}",
        f"Top {BEST_SELLERS} in a first {LIST_LENGTH}": f"{is_shown[:BEST_SELLERS].mean():.0%}",
        "Sales on a list": f"{np.average(is_held, weights=sales[rows]):.0%}",
    }


def print_best_sellers(workspace: Workspace, data: Path) -> None:
    """Each shop file is built alone, with no pairs."""
    rows = [{"Catalog": "the whole"} | best_seller_figures(workspace)]
    for name in WITH_SALES:
        with TemporaryDirectory() as folder:
            shop = Workspace(folder)
            shop.build(catalog=data / "catalog" / "exports" / name)
            rows.append({"Catalog": name} | best_seller_figures(shop))
    print(tabulate(rows, "keys", "github"))


def print_draw(index: Index, methods: dict[str, list[Listed]], seed: int) -> None:
    lot = random.Random(seed)
    drawn = [(method, it) for method, lists in methods.items() for it in lot.sample(lists, min(DRAWN, len(lists)))]
    lot.shuffle(drawn)
    with KEY.open("w", encoding="utf-8") as file:
        for number, (method, listed) in enumerate(drawn):
            products = index.products.take(listed.rows)
            print(f"## {number} {listed.title}", *products["title"].to_pylist(), sep="\n")
            key = {"method": method, "list": listed.title, "ids": products["id"].to_pylist()}
            print(json.dumps(key, ensure_ascii=False), file=file)


def print_times(folder: Path) -> None:
    for stage in folder.glob("stages/rankings-*"):
        shutil.rmtree(stage)
    workspace = Workspace(folder)
    calls = {
        "Making the lists": workspace.ranking_titles,
        "The first 50, in a new Workspace": Workspace(folder).rankings,
        "The first 50 again": workspace.rankings,
        "All of them": lambda: workspace.rankings(lists=None),
    }
    for name, call in calls.items():
        started = time.perf_counter()
        call()
        print(f"{name}: {time.perf_counter() - started:.2f} s")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{len(workspace.ranking_titles()):,} lists of {len(workspace.current.recaller.index):,} products")
    print(f"Peak memory: {peak:.1f} GB")


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--read", type=int, metavar="SEED")
    options.add_argument("--times-only", action="store_true", help="for a large workspace")
    arguments = options.parse_args()
    workspace = scratch_copy(arguments.workspace, "rankings")
    if arguments.read is None:
        print_times(workspace.folder)
    if arguments.times_only:
        return
    index = workspace.current.recaller.index
    methods = {"kgcopy": own_lists(workspace), "frequent groups": frequent_groups(workspace)}
    if arguments.read is not None:
        print_draw(index, methods, arguments.read)
        return
    columns = [rule_figures(index, lists) | label_figures(index, method, lists) for method, lists in methods.items()]
    print(tabulate([[name, *(column[name] for column in columns)] for name in columns[0]], ["", *methods], "github"))
    print_best_sellers(workspace, arguments.data)


if __name__ == "__main__":
    main()
