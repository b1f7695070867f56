"""Guarded copy for catalog titles: how much there is, how varied and how sound it is, and how well the controls work.

    python -m benchmarks.publishable [--workspace DIR]

The checks share nothing with the guard. Claims are words that people labelled as a brand, material or function in the
JD titles or in MEPAVE; stutters and promotions have expressions of their own here.
"""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import mean, median

import jieba
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from tabulate import tabulate

from benchmarks import arguments as shared
from benchmarks.labelled import read_lines
from kgcopy import Workspace
from kgcopy.copywriting.request import Written

CLAIM_TYPES = ("1", "11", "12", "材质")  # JD's brand, function and material, and MEPAVE's material
LEAST_SPANS = 2
OPINIONS = {"方便", "实用", "适用"}  # labelled as functions, but false of nothing; chosen after seeing what was flagged
PROMOTION = re.compile("包邮|运费|赠|优惠|折扣|特价|秒杀|促销|下单|旗舰|正品|现货|抢购|满减|券|[0-9]元|【|本店")
STYLES = ("简约", "复古", "甜美", "优雅", "休闲", "小清新")
LENGTHS = (20, 40, 60, 80)


def claim_words(data: Path) -> set[str]:
    """Return the words that most of their labelled spans call a brand, a material or a function."""
    votes = defaultdict(Counter)
    for text, is_claim in labelled_spans(data):
        votes[text.lower()][is_claim] += 1
    return {
        text for text, count in votes.items() if len(text) > 1 and count[True] >= max(LEAST_SPANS, count[False] + 1)
    }


def labelled_spans(data: Path) -> Iterator[tuple[str, bool]]:
    for name in ("ner_jd_gaiic2022", "attrs_mepave"):
        for row in read_lines(data / "gold" / f"{name}.jsonl"):
            yield from ((span["text"], span["type"] in CLAIM_TYPES) for span in row["spans"])


def clauses_of(copy: str) -> list[str]:
    return re.findall("[^，。,！!；]+", copy.lower())


def fault(row: Written, claims: set[str]) -> str | None:
    copy, title = row.copy.lower(), row.title.lower()
    words = [word for word in jieba.lcut(copy) if word.isalnum()]
    clauses = clauses_of(copy)
    if len(set(clauses)) < len(clauses) or any(a == b and len(a) > 1 for a, b in pairwise(words)):
        return "stutter"
    if PROMOTION.search(copy):
        return "promotion"
    stated = [*(word for word in words if word in claims), *re.findall(r"\d+(?:\.\d+)?", copy)]
    return next((word for word in stated if word not in title), None)


def masked(row: Written) -> str:
    title = row.title.lower()
    return re.sub("_+", "_", "".join("_" if word in title else word for word in jieba.lcut(row.copy.lower())))


def with_copy(rows: list[Written]) -> list[Written]:
    return [row for row in rows if row.copy]


def measure(workspace: Workspace, titles: list[str], claims: set[str], **controls: object) -> dict[str, object]:
    workspace.write(titles[0], **controls)  # the worker is then warm
    started = time.perf_counter()
    rows = [
        row for first in range(0, len(titles), 128) for row in workspace.write(titles[first : first + 128], **controls)
    ]
    seconds, written = time.perf_counter() - started, with_copy(rows)
    expert = {
        clause for copy in workspace.sql("SELECT copy FROM pairs")["copy"].to_pylist() for clause in clauses_of(copy)
    }
    faults = Counter(filter(None, (fault(row, claims) for row in written)))
    return {
        "with copy": f"{len(written) / len(rows):.1%}",
        "median length": median(len(row.copy) for row in written),
        "distinct, masked": f"{len(set(map(masked, written))) / len(written):.1%}",
        "flagged": f"{faults.total() / len(written):.1%}",
        "without opinions": f"{sum(bool(fault(row, claims - OPINIONS)) for row in written) / len(written):.1%}",
        "experts' clauses": f"{mean(clause in expert for row in written for clause in clauses_of(row.copy)):.0%}",
        "titles a second": round(len(rows) / seconds),
        "commonest": ", ".join(f"{name} {count}" for name, count in faults.most_common(5)),
    }


def control_rates(workspace: Workspace, titles: list[str]) -> Iterator[dict[str, object]]:
    asked = [({"style": style}, lambda copy, style=style: style in copy) for style in STYLES]
    asked += [({"length": size}, lambda copy, size=size: abs(len(copy) - size) <= size / 10) for size in LENGTHS]
    for controls, obeys in asked:
        copies = [row.copy for row in with_copy(workspace.write(titles, **controls))]
        yield {
            "control": " ".join(f"--{name} {value}" for name, value in controls.items()),
            "with copy": f"{len(copies) / len(titles):.0%}",
            "obeys": f"{sum(obeys(copy) and (copy.endswith('。')) for copy in copies) / max(len(copies), 1):.0%}",
        }


def aspect_rates(workspace: Workspace, titles: list[str]) -> Iterator[dict[str, object]]:
    """The judge reads characters, and learns from the pairs that came with an aspect."""
    pairs = workspace.sql("SELECT copy, aspect FROM pairs WHERE aspect IS NOT NULL").to_pydict()
    judge = make_pipeline(
        TfidfVectorizer(analyzer="char", ngram_range=(1, 2), min_df=2), LogisticRegression(C=3, class_weight="balanced")
    )
    judge.fit(pairs["copy"], pairs["aspect"])
    unasked = judge.predict([row.copy for row in with_copy(workspace.write(titles))])
    for aspect in workspace.controls()["aspect"]:
        copies = [row.copy for row in with_copy(workspace.write(titles, aspect=aspect))]
        yield {
            "control": f"--aspect {aspect}",
            "with copy": f"{len(copies) / len(titles):.0%}",
            "obeys": f"{(judge.predict(copies) == aspect).mean():.0%}",
            "unasked": f"{(unasked == aspect).mean():.0%}",
        }


def main() -> None:
    parser = shared.parser(__doc__)
    parser.add_argument("--titles", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--read", type=int, default=0, metavar="N", help="print N vetted copies instead, to be read")
    arguments = parser.parse_args()
    workspace = shared.scratch_copy(arguments.workspace, "publishable")
    catalog = workspace.sql("SELECT title FROM products ORDER BY id")["title"].to_pylist()
    titles = Random(arguments.seed).sample(catalog, min(arguments.titles, len(catalog)))
    if arguments.read:
        for number, row in enumerate(with_copy(workspace.write(titles))[: arguments.read]):
            print(f"{number} {row.title}\n    {row.copy}")
        return
    claims = claim_words(arguments.data)
    ways = {"vetted": {}, "free, guarded": {"decoding": "free"}, "raw": {"raw": True}}
    print(tabulate([{"": name} | measure(workspace, titles, claims, **way) for name, way in ways.items()], "keys"))
    print(f"\nOf the first 150 titles, those that get copy by default ({len(claims):,} claim words):")
    possible = [row.title for row in with_copy(workspace.write(titles[:150]))]
    print(tabulate([*control_rates(workspace, possible), *aspect_rates(workspace, possible)], "keys"))


if __name__ == "__main__":
    main()
