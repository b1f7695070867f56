"""How well this week's copy teaches a word that nothing else knows.

Tags with judged products are each renamed to a coined word in some copies, which are held out of the build and come
as a new batch. The coined word's ranking is scored on the real name's products. Settings were chosen on the words of
the first half, and the second half is for reporting.
"""

import json
import random
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.arguments import WORK, data_parser, scratch_copy
from benchmarks.labelled import read_lines
from benchmarks.relevance import Relevance, judged, validation
from kgcopy import BuildConfig, Workspace, WriterConfig
from recall.search.recaller import Recaller

COUNTS = (5, 10, 30, 100)
FEWEST_HELD, FEWEST_PRODUCTS = 30, 8
SYLLABLES = "咕啾糯绵泡绒澜汐棠栀芙珂淘嘟啵莓杏岚柚橙霓蔚漾翎朵萝蜜"
ENDINGS = ("", "", "感", "风", "系")
BRANDS = ("珈洛缇", "森纳威", "可缇雅")
TOP = 100


@dataclass(frozen=True)
class Word:
    name: str
    coined: str
    judged: Relevance  # with this word's query alone
    held: list[dict]
    is_reported: bool

    def score(self, recaller: Recaller, tag: str) -> float:
        ranked = recaller.recall(tag, 300, raw=True).ids
        return self.judged.scores([[id for id in ranked if id in self.judged.titles]])[0]


def hold_out(pairs: list[dict], sets: list[Relevance]) -> tuple[list[Word], list[dict]]:
    """Return the words, rarest first, and the pairs that are left. Up to three in four of a word's copies are held."""
    dice = random.Random(0)
    dice.shuffle(pairs)
    queries = {tag.text: (it, tag) for it in sets[::-1] for tag in it.queries if len(tag.fits) >= FEWEST_PRODUCTS}
    uses = {name: [at for at, pair in enumerate(pairs) if name in pair["copy"]] for name in queries}
    words, taken = [], set[int]()
    for name in sorted(uses, key=lambda name: (len(uses[name]), name)):
        rows = [at for at in uses[name] if at not in taken][: min(max(COUNTS), len(uses[name]) * 3 // 4)]
        if len(rows) >= FEWEST_HELD:
            taken.update(rows)
            coined = "".join(dice.sample(SYLLABLES, dice.choice((2, 3)))) + dice.choice(ENDINGS)
            (source, tag), held = queries[name], [pairs[at] for at in rows]
            words.append(Word(name, coined, Relevance(name, source.products, [tag]), held, len(words) % 2 == 1))
    return words, [pair for at, pair in enumerate(pairs) if at not in taken]


def batch(words: list[Word], spare: list[dict], count: int) -> list[dict]:
    """New brands come too, in the copy and, but for the last, in the titles."""
    rows = [
        pair | {"copy": pair["copy"].replace(word.name, word.coined), "title": pair["title"].replace(word.name, "")}
        for word in words
        for pair in word.held[:count]
    ]
    branded = [pair for pair in spare if "这款" in pair["copy"]]
    for at, pair in enumerate(branded[: count * len(BRANDS)]):
        brand, form = BRANDS[at % len(BRANDS)], ("{}的这款", "这款{}", "{}这款", "来自{}的这款")[at % 4]
        title = pair["title"] if brand == BRANDS[-1] else brand + pair["title"]
        rows.append(pair | {"copy": pair["copy"].replace("这款", form.format(brand), 1), "title": title})
    return [{key: value for key, value in row.items() if key != "date"} for row in rows]


def save(path: Path, rows: list[dict]) -> Path:
    path.write_text("\n".join(json.dumps(row, ensure_ascii=False) for row in rows), "utf-8")
    return path


def report(workspace: Workspace, words: list[Word], real: dict[str, float]) -> None:
    tags, recaller = workspace.tags(TOP), workspace.current.recaller
    marked = {tag.tag for tag in tags if tag.new or tag.rising}
    coined = {word.coined for word in words}
    strays = [
        tag.tag
        for tag in tags
        if tag.tag not in coined and any(it in tag.tag or tag.tag in it for it in (*coined, *BRANDS))
    ]
    print(f"  fragments and brands in the top {TOP}: {strays}")
    for half, is_reported in (("first", False), ("second", True)):
        some = [word for word in words if word.is_reported == is_reported]
        taught, named = np.mean([[word.score(recaller, word.coined), real[word.name]] for word in some], axis=0)
        found = sum(word.coined in marked for word in some)
        print(
            f"  {half} half: {found} of {len(some)} marked; nDCG@10 {taught:.3f}, {taught / named:.0%} of {named:.3f}"
        )


def main() -> None:
    options = data_parser(__doc__)
    options.add_argument("--pairs", type=int, default=10_000, help="how many of the other pairs to build from")
    options.add_argument("--counts", type=int, nargs="+", default=COUNTS)
    options.add_argument("--keep", action="store_true", help="use the last run's build")
    arguments = options.parse_args()
    sets = [judged(arguments.data), validation(arguments.data)[0]]
    words, others = hold_out(read_lines(arguments.data / "pairs" / "train.jsonl"), sets)
    WORK.mkdir(exist_ok=True)
    base = Workspace(WORK / "new_tags")
    if not arguments.keep:
        shutil.rmtree(base.folder, ignore_errors=True)
        catalog = save(WORK / "new_tags.jsonl", list({it["id"]: it for each in sets for it in each.products}.values()))
        pairs = save(WORK / "new_tags_pairs.jsonl", others[: arguments.pairs])
        base.build(pairs, catalog, config=BuildConfig(writer=WriterConfig(epochs=1), sample=500))
    real = {word.name: word.score(base.current.recaller, word.name) for word in words}
    for count in arguments.counts:
        enough = [word for word in words if len(word.held) >= count]
        rows = batch(enough, others[arguments.pairs :][::-1] or others[::-1], count)
        workspace, started = scratch_copy(base.folder, f"new_tags_{count}"), time.perf_counter()
        workspace.refresh(pairs=save(WORK / "new_tags_batch.jsonl", rows))
        print(f"{count} copies of {len(enough)} words: {len(rows)} pairs in {time.perf_counter() - started:.0f} s")
        report(workspace, enough, real)


if __name__ == "__main__":
    main()
