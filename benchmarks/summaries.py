"""Summaries of JD's product pages and of LCSTS's news posts: extraction, plain attention, the pointer and coverage."""

from dataclasses import asdict, replace
from pathlib import Path
from statistics import fmean

import pyarrow as pa
from tabulate import tabulate

from benchmarks.arguments import WORK, data_parser
from benchmarks.labelled import read_lines
from kgcopy.cli.arguments import add_training_options, training_options
from kgcopy.guard.law import Law
from kgcopy.runtime.workers import Workers
from kgcopy.summaries.pointing import DECODING
from kgcopy.summaries.request import METHODS
from kgcopy.summaries.scores import score_summaries
from kgcopy.summaries.summarizer import Summarizer
from kgcopy.summaries.training import choose_pairs, split_pairs, study, suited, writer_texts
from kgcopy.writer.config import WriterConfig
from kgcopy.writer.decoding.config import Decoding
from kgcopy.writer.spelling import spell
from kgcopy.writer.training.from_texts import shop_segmenter, train_on_texts
from warehouse.reading.documents import SUMMARIZED
from warehouse.store.stages import keep_input, load_table, make_stage, save_tables

NETWORKS = {
    "plain attention": {"copying": False, "coverage": False},
    "pointer": {"coverage": False},
    "pointer + coverage": {},
}
# Nothing but the network keeps a bare search from repeating itself, or draws it to the text's words.
BARE = Decoding(length_penalty=1.0, coverage_penalty=0, repeat_penalty=0, no_repeat=0, steered=False)
SEARCHES = {"bare": BARE, "steered": DECODING}
USUAL_TEST = 3  # the least human score in LCSTS's test set

Row = dict[str, object]


def corpora(data: Path) -> dict[str, tuple[pa.Table, pa.Table]]:
    """Return the pairs to train on and to score. LCSTS's only others are those that its judges found poor."""
    train, test = (
        [
            {"title": row["title"], "text": row["details"], "summary": row["copy"]}
            for row in read_lines(data / "pairs" / name)
            if row.get("details")
        ]
        for name in ("train.jsonl", "test.jsonl")
    )
    pages = {row["text"] for row in test}
    posts = read_lines(data / "gold" / "summ_lcsts_part3.jsonl")
    good = [post for post in posts if post["human_score"] >= USUAL_TEST]
    scored = {post["text"] for post in good}
    sides = {
        "JD": ([row for row in train if row["text"] not in pages], test),
        "LCSTS": ([post for post in posts if post["text"] not in scored], good),
    }
    return {name: tuple(pa.Table.from_pylist(rows, SUMMARIZED) for rows in both) for name, both in sides.items()}


def train(folder: Path, pairs: Path, config: WriterConfig) -> None:
    train_on_texts(folder, writer_texts(load_table(pairs, "training")), shop_segmenter(), config)


def measure(pairs: Path, part: str, network: str, config: WriterConfig) -> list[Row]:
    """Score one network. With the whole pointer-generator, also score all that `kgcopy summarize` offers."""
    writer = make_stage(pairs.parent, "writer", train, pairs, config)
    scored, segmenter = load_table(pairs, part), shop_segmenter()
    lessons = study(load_table(pairs, "training"), load_table(pairs, "held"), segmenter)
    trained, documents = Summarizer(Law.load(), lessons, writer, config.device), scored.to_pylist()
    loaded = trained.pointer.writer
    briefs = [loaded.brief(row["text"], row["title"] or "", length=lessons.length) for row in documents]
    summaries = {
        f"{network}, {search}": [spell(copy.words) for copy in loaded.writer.write(briefs, decoding)]
        for search, decoding in SEARCHES.items()
    }
    notes: dict[str, Row] = {}
    if not NETWORKS[network]:
        cases = [(f"{method}, untrained", Summarizer(Law.load()), method) for method in METHODS[:-1]]
        for name, summarizer, method in cases + [(f"{method}, as shipped", trained, method) for method in METHODS]:
            outcomes = summarizer.summarize(documents, method)
            summaries[name] = [outcome.summary or "" for outcome in outcomes]
            notes[name] = {"fell back": 100 * fmean(bool(reason) for _, reason in outcomes)}
        summaries["people"] = scored["summary"].to_pylist()
    return [
        asdict(score_summaries(name, texts, scored, segmenter)) | notes.get(name, {})
        for name, texts in summaries.items()
    ]


def averaged(rows: list[Row]) -> list[Row]:
    """Return each method's mean over the seeds, and the range of its ROUGE-1."""
    methods: dict[object, list] = {}
    for row in rows:
        methods.setdefault(row["method"], []).append(row)
    return [
        {name: value if name == "method" else fmean(run[name] for run in runs) for name, value in runs[0].items()}
        | {"rouge_1 range": max(run["rouge_1"] for run in runs) - min(run["rouge_1"] for run in runs)}
        for runs in methods.values()
    ]


def main() -> None:
    parser = data_parser(__doc__)
    add_training_options(parser)
    parser.add_argument("--corpus", nargs="+", choices=["JD", "LCSTS"], default=["JD", "LCSTS"])
    parser.add_argument("--part", choices=["test", "held"], default="test", help="held: cut from the training pairs")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--processes", type=int, default=1)
    parser.add_argument("--untrained", action="store_true", help="score only the default, which takes seconds")
    options = parser.parse_args()
    if options.untrained:
        for corpus in options.corpus:
            test = corpora(options.data)[corpus][1]
            summaries = [it.summary or "" for it in Summarizer(Law.load()).summarize(test.to_pylist(), "extract")]
            print(score_summaries(corpus, summaries, test, shop_segmenter()))
        return
    config, sides, tasks = WriterConfig("summary", **training_options(options)), corpora(options.data), {}
    with Workers.one_a_core(options.processes) as workers:
        for corpus in options.corpus:
            known, test = sides[corpus]
            training, held = split_pairs(choose_pairs([known], len(known)))
            sized = suited(config, len(training))
            tables = {"training": training, "held": held, "test": test}
            pairs = keep_input(WORK / "summaries", corpus, lambda folder, tables=tables: save_tables(folder, **tables))
            tasks[f"{corpus}: trained on {len(training):,} pairs"] = [
                workers.submit(measure, pairs, options.part, network, replace(sized, seed=seed, **switches))
                for seed in range(options.seed, options.seed + options.seeds)
                for network, switches in NETWORKS.items()
            ]
        for heading, results in tasks.items():
            rows = averaged([row for result in results for row in result.result()])
            print(f"\n{heading}\n{tabulate(rows, 'keys', floatfmt='.2f')}", flush=True)


if __name__ == "__main__":
    main()
