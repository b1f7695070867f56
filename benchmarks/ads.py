"""Ads: the click model and tuning on Upworthy's tests, and the `ads` preset on JD's pages and Taobao's short titles."""

import argparse
import json
import logging
import random
import re
from collections import Counter
from dataclasses import asdict
from operator import ne

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from tabulate import tabulate

from benchmarks import upworthy
from benchmarks.arguments import WORK, data_parser
from kgcopy import ReadOptions, Workspace
from kgcopy.ads.click_training import fit_clicks
from kgcopy.ads.clicks import ClickModel
from kgcopy.ads.comparisons import contests
from kgcopy.ads.examples import read_examples
from kgcopy.ads.kit import find_clicks
from kgcopy.logs import log_to_stderr
from kgcopy.writer.scores import nearest_copies, score
from warehouse.export import export_table

GAMMAS, SEEDS = (0.95,), (0, 1, 2)
REWRITES = {"close": upworthy.close_rewrites, "winning": upworthy.winning_rewrites}
CLEAR = 1.96  # standard errors

_WORD = re.compile(r"\w+")


def clicks(options: argparse.Namespace) -> None:
    """Both models learn from all the tests but those that they are scored on."""
    sides = upworthy.split(options.data)
    test, training = upworthy.tested(sides.pop("test")), upworthy.tested(pa.concat_tables(sides.values()))
    vectorizer = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    known, headlines = vectorizer.fit_transform(training["headline"].to_pylist()), test["headline"].to_pylist()
    winners, losers = contests(training, upworthy.groups(training))
    signs = np.resize([1, -1], len(winners))
    baseline = LogisticRegression(C=0.3, fit_intercept=False)  # the best of three, by cross-validation
    baseline.fit((known[winners] - known[losers]).multiply(signs[:, None]), signs)
    scores = {
        "kgcopy": fit_clicks(training).model.score(headlines),
        "tf-idf logistic regression": baseline.decision_function(vectorizer.transform(headlines)),
        "the longer headline": np.array([len(headline) for headline in headlines]),
    }
    groups, (counts, shown) = upworthy.groups(test), (test[name].to_numpy() for name in ("clicks", "impressions"))
    pairs, rates = contests(test, groups), counts / shown
    is_clear = np.subtract(*rates[list(pairs)]) > CLEAR * np.sqrt((rates / shown)[list(pairs)].sum(0))
    won = {name: pairs.won(found) for name, found in scores.items()}
    rows = [
        [name, _share(wins, groups[pairs.winners]), _share(wins[is_clear], groups[pairs.winners][is_clear])]
        for name, wins in (won | {"kgcopy less tf-idf": np.subtract(*list(won.values())[:2])}).items()
    ]
    print(tabulate(rows, ["", f"{len(is_clear)} pairs of {groups.max() + 1} tests", f"{is_clear.sum()} clear pairs"]))


def tuning(options: argparse.Namespace) -> None:
    """Stages are kept, so a second run only writes and judges."""
    sides, folder = upworthy.split(options.data), WORK / "ads"
    folder.mkdir(parents=True, exist_ok=True)
    rewrites = sorted(REWRITES[options.pairs](sides["training"]))
    if options.pretrained:  # it can copy already
        rewrites = [pair for pair in rewrites if ne(*pair)]
    export_table(pa.table(list(zip(*rewrites, strict=True)), ["title", "short_title"]), folder / "rewrites.parquet")
    export_table(sides["training"], folder / "clicks.parquet")
    workspace = Workspace(folder / options.pairs)
    workspace.train_clicks(folder / "clicks.parquet")
    model = ClickModel.load(find_clicks(workspace.current.stages))
    tests = upworthy.rivals(sides[options.side])
    pages = [random.Random(row).choice(headlines) for row, headlines in enumerate(tests)]
    rng = random.Random(0)
    systems = {
        "the source": [pages],
        "another editor's": [[rng.choice([h for h in t if h != page]) for t, page in zip(tests, pages, strict=True)]],
        "the test's best, by the click model": [[test[model.score(test).argmax()] for test in tests]],
    }
    name = "pretrained" if options.pretrained else "small"
    start = {"pretrained": options.pretrained} if options.pretrained else {"size": "small", "epochs": 2}
    workspace.train_ads(folder / "rewrites.parquet", name, device=options.device, **start)
    for seed in options.seeds:
        settings = {"seed": seed, "device": options.device, "pages": options.pages, "epochs": options.epochs or 1}
        writers = {} if "untuned" in systems else {"untuned": name}
        for gamma in options.gammas:
            print(report := workspace.tune(name, f"{name}-{seed}-{gamma}", gamma=gamma, **settings), flush=True)
            writers[f"γ = {gamma:g}"] = report["writer"]
        for label, writer in writers.items():
            ads = workspace.write_ads(pages, writer=writer, device=options.device)
            systems.setdefault(label, []).append([ad.ad_title or ad.title for ad in ads])
        (folder / "rewritten.json").write_text(json.dumps(systems), "utf-8")
    print(f"{len(rewrites)} pairs, {len(pages)} pages.")
    _judge(systems, model, sides)
    for row in range(options.read):
        print("", *(f"{label:>36}: {runs[0][row]}" for label, runs in systems.items()), sep="\n")


def _judge(systems: dict[str, list[list[str]]], model: ClickModel, sides: dict[str, pa.Table]) -> None:
    """Each system has a list of texts for each seed. Gains are in percent, with their range over the seeds."""
    from benchmarks.judge import Judge, perplexities

    judge, test = Judge(sides["judge"], sides["validation"]), upworthy.tested(sides["test"])
    accuracy = contests(test, upworthy.groups(test)).won(judge.score(test["headline"].to_pylist())).mean()
    print(f"The judge: accuracy {accuracy:.1%}, calibration slope {judge.slope(test):.2f}.")
    pooled = [[text for texts in runs for text in texts] for runs in systems.values()]
    (pages,), rows = systems["the source"], []
    for (label, runs), texts, perplexity in zip(systems.items(), pooled, perplexities(pooled), strict=True):
        sources = pages * len(runs)
        words, given = ([_WORD.findall(text.lower()) for text in some] for some in (texts, sources))
        endings = Counter(tuple(text[-2:]) for text in words[: len(pages)])
        untuned = systems["untuned"][0] * len(runs)
        rows.append(
            {
                "": label,
                "own gain": _gain(model.score(texts) - model.score(sources), len(runs)),
                "judge, over source": _gain(judge.score(texts) - judge.score(sources), len(runs)),
                "over untuned": _gain(judge.score(texts) - judge.score(untuned), len(runs)),
                "changed %": 100 * np.mean(list(map(ne, words, given))),
                "repeats %": 100 * np.mean([1 - len(set(text)) / len(text) for text in words]),
                "commonest ending %": 100 * max(endings.values()) / len(pages),
                "perplexity": perplexity,
                "likeness": judge.likeness(texts, sources).mean(),
                "longest": max(map(len, texts)),
            }
        )
    print(tabulate(rows, "keys", floatfmt=".3g"))


def pages(options: argparse.Namespace) -> None:
    workspace, pairs = Workspace(WORK / "ads" / "pages"), options.data / "pairs"
    print(workspace.train_ads(pairs / "train.jsonl", epochs=options.epochs, device=options.device))
    training, test = (read_examples([pairs / f"{side}.jsonl"], ReadOptions()) for side in ("train", "test"))
    rows = []
    for part, given, wanted in (("ad_title", "short_title", "short_title"), ("ad_body", "details", "copy")):
        known, asked = (side.filter(pc.field(given).is_valid()) for side in (training, test))
        export_table(asked.select(["title", "details"]), file := WORK / "ads" / "pages.parquet")
        titles, length = asked["title"].to_pylist(), round(pc.mean(pc.utf8_length(known[wanted])).as_py())
        texts = {
            label: [
                getattr(ad, part) or ""
                for ad in workspace.write_ads(input=file, writer=writer, raw=raw, device=options.device)
            ]
            for label, writer, raw in (("composed", None, False), ("guarded", "ads", False), ("raw", "ads", True))
        } | {
            "the page's opening": [f"{page['title']} {page['details'] or ''}"[:length] for page in asked.to_pylist()],
            "nearest title's": nearest_copies(pa.table({"title": known["title"], "copy": known[wanted]}), titles),
        }
        for label, written in texts.items():
            scores = asdict(score(label, titles, written, asked[wanted].to_pylist()))
            rows.append({"part": part, **scores, "declined": written.count("")})
        print(*(f"{titles[row]} -> {texts['composed'][row]}" for row in range(options.read)), sep="\n")
    print(tabulate(rows, "keys"))


def _share(wins: np.ndarray, groups: np.ndarray) -> str:
    """The interval counts each test once, since its pairs share headlines."""
    error = np.linalg.norm(np.bincount(groups, wins - wins.mean())) / len(wins)
    return f"{100 * wins.mean():.1f} ± {100 * CLEAR * error:.1f}"


def _gain(differences: np.ndarray, seeds: int) -> str:
    """Return the mean, its interval over the pages, and the least and the most of the seeds."""
    table = differences.reshape(seeds, -1)
    gains, error = 100 * np.expm1(table.mean(1)), 100 * CLEAR * table.mean(0).std() / table.shape[1] ** 0.5
    return f"{gains.mean():+.1f} ± {error:.1f}" + f" ({gains.min():+.1f} to {gains.max():+.1f})" * (seeds > 1)


def main() -> None:
    parts = {part.__name__: part for part in (clicks, tuning, pages)}
    arguments = data_parser(__doc__)
    arguments.add_argument("part", choices=parts)
    arguments.add_argument(
        "--side", choices=["validation", "test"], default="test", help="the tests that tuning is judged on"
    )
    arguments.add_argument("--gammas", type=float, nargs="+", default=GAMMAS)
    arguments.add_argument("--seeds", type=int, nargs="+", default=SEEDS)
    arguments.add_argument("--pairs", choices=REWRITES, default="close", help="the rewrites that the writer learns")
    arguments.add_argument("--epochs", type=int, help="of tuning, or of training for pages")
    arguments.add_argument("--pretrained", metavar="MODEL", help="the model that tuning starts from")
    arguments.add_argument("--pages", type=int, default=1_000, help="to tune on")
    arguments.add_argument("--read", type=int, default=0, metavar="N", help="print the ads for N pages")
    arguments.add_argument("--device", default="auto")
    options = arguments.parse_args()
    log_to_stderr(logging.INFO)
    parts[options.part](options)


if __name__ == "__main__":
    main()
