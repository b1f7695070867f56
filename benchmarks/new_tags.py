"""How well this week's copy teaches a word that nothing else knows.

Tags with judged products are each renamed to a coined word in some copies, which are held out of the build and come
as a new batch. The coined word's ranking is scored on the real name's products. Settings were chosen on the words of
the first half, and the second half is for reporting.
"""

import json
import random
import shutil
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.arguments import WORK, data_parser, scratch_copy
from benchmarks.attention import title_weights
from benchmarks.labelled import read_lines
from benchmarks.relevance import Relevance, judged, validation
from kgcopy import BuildConfig, Workspace, WriterConfig
from kgcopy.pipeline.tag_stages import tag_sources
from knowledge.linking.entity_file import load_entities
from knowledge.vectors.word_vectors import WordVectors
from recall.search.concept_files import save_concepts
from recall.search.concepts import Concepts, Taught
from recall.search.recaller import Recaller
from tagging.vectors.contexts import context_vectors
from warehouse.store.stages import load_table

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
        ranked, judged_ids = recaller.recall(tag, 300, raw=True).ids, self.judged.titles
        return self.judged.scores([[id for id in ranked if id in judged_ids]])[0]


def coin(dice: random.Random, others: list[str]) -> str:
    while True:
        word = "".join(dice.sample(SYLLABLES, dice.choice((2, 3)))) + dice.choice(ENDINGS)
        if not any(word in other or other in word for other in others):
            return word


def hold_out(pairs: list[dict], sets: list[Relevance]) -> tuple[list[Word], list[dict]]:
    """Return the words, rarest first, and the pairs that are left. Up to three in four of a word's copies are held."""
    dice = random.Random(0)
    dice.shuffle(pairs)
    queries = {
        it.text: (source, it) for source in sets[::-1] for it in source.queries if len(it.fits) >= FEWEST_PRODUCTS
    }
    uses = {name: [at for at, pair in enumerate(pairs) if name in pair["copy"]] for name in queries}
    words, taken = [], set[int]()
    for name in sorted(uses, key=lambda name: (len(uses[name]), name)):
        rows = [at for at in uses[name] if at not in taken][: min(max(COUNTS), len(uses[name]) * 3 // 4)]
        if len(rows) >= FEWEST_HELD:
            taken.update(rows)
            coined = coin(dice, [word.coined for word in words])
            (source, query), held = queries[name], [pairs[at] for at in rows]
            words.append(Word(name, coined, replace(source, queries=[query]), held, len(words) % 2 == 1))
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


def compare(workspace: Workspace, words: list[Word], real: dict[str, float]) -> None:
    """Teach the words again with each way of weighing their titles' words, and score both halves."""
    stages, recaller = workspace.current.stages, workspace.current.recaller
    reader, (tags, contexts) = recaller.reader, tag_sources(stages)[0]
    names, entities = tags["tag"].to_pylist(), load_entities(stages["knowledge"])
    known = reader.tags.matrix[[reader.tags.rows[name] for name in names]] * ~tags["coined"].to_numpy()[:, None]
    kinds = {it["tag"]: it["kind"] for it in load_table(stages["tag_vectors"], "coined").to_pylist()}
    for way, weights in title_weights(stages, names, contexts).items():
        found = WordVectors(names, context_vectors(replace(contexts, titles=weights), reader.encoder, known))
        taught = [
            Taught(it.coined, kinds[it.coined], found.matrix[found.rows[it.coined]])
            for it in words
            if it.coined in kinds
        ]
        with tempfile.TemporaryDirectory() as folder:
            save_concepts(entities, reader.encoder, reader.segmenter, Path(folder), taught)
            other = Recaller(replace(reader, tags=found, concepts=Concepts(Path(folder))), recaller.index)
            scores = np.array([[word.score(other, word.coined), real[word.name]] for word in words])
        second = np.array([word.is_reported for word in words])
        shares = (f"{np.divide(*scores[half].sum(axis=0)):.0%}" for half in (~second, second))
        print(f"  {way}: {' and '.join(shares)}")


def main() -> None:
    options = data_parser(__doc__)
    options.add_argument("--pairs", type=int, default=8_000, help="how many of the other pairs to build from")
    options.add_argument("--counts", type=int, nargs="+", default=COUNTS)
    options.add_argument("--keep", action="store_true", help="use the last run's build")
    arguments = options.parse_args()
    sets = [judged(arguments.data), validation(arguments.data)[0]]
    words, others = hold_out(read_lines(arguments.data / "pairs" / "train.jsonl"), sets)
    WORK.mkdir(exist_ok=True)
    base = Workspace(WORK / "new_tags")
    if not arguments.keep:
        shutil.rmtree(base.folder, ignore_errors=True)
        titles = sets[0].titles | sets[1].titles
        catalog = save(WORK / "new_tags.jsonl", [{"id": id, "title": title} for id, title in titles.items()])
        pairs = save(WORK / "new_tags_pairs.jsonl", others[: arguments.pairs])
        base.build(pairs, catalog, config=BuildConfig(writer=WriterConfig(epochs=1), sample=500, shelved_tags=10))
    real = {word.name: word.score(base.current.recaller, word.name) for word in words}
    for count in arguments.counts:
        enough = [word for word in words if len(word.held) >= count]
        rows = batch(enough, others[arguments.pairs :][::-1] or others[::-1], count)
        workspace, started = scratch_copy(base.folder, f"new_tags_{count}"), time.perf_counter()
        workspace.refresh(pairs=save(WORK / "new_tags_batch.jsonl", rows))
        print(f"{count} copies of {len(enough)} words: {len(rows)} pairs in {time.perf_counter() - started:.0f} s")
        report(workspace, enough, real)
        compare(
            workspace, [word for word in enough if word.coined in workspace.current.recaller.reader.tags.rows], real
        )


if __name__ == "__main__":
    main()
