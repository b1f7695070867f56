"""Suggested replies on JDDC, beside the most frequent replies and BM25."""

import json
import time
from pathlib import Path

import bm25s
import numpy as np
import pyarrow as pa
from sklearn.metrics import roc_auc_score
from tabulate import tabulate

from benchmarks.arguments import WORK, data_parser
from benchmarks.labelled import read_lines
from kgcopy import ReadOptions, Workspace
from kgcopy.cli.arguments import add_training_options, training_options
from kgcopy.replies.canonical import gist, is_bare, tidy
from kgcopy.replies.chats import read_chats
from kgcopy.replies.context import CHARACTERS_READ, lines_of
from kgcopy.replies.ngrams import ngrams
from kgcopy.replies.ranking import BEAM, Ranker
from kgcopy.replies.request import MODEL, WRITER, Reply, Suggested
from kgcopy.replies.set_file import load_mined
from knowledge.vectors.bags import bags

VALIDATION_SHARE = 0.2
NEIGHBOURS = 100  # whose replies vote, each by its BM25 score squared
BEAMS = (1, 2, 4, 8, 16)
TIMED = 200


def answers_of(exchanges: pa.Table, gists: list[str]) -> np.ndarray:
    """Mark which of the gists the agent sent in each exchange."""
    sent = [[gist(tidy(it[:CHARACTERS_READ])) for it in row] for row in exchanges["replies"].to_pylist()]
    return bags(pa.array(sent, pa.list_(pa.string())), pa.array(gists)).toarray() > 0


def split(data: Path, folder: Path, validate: bool) -> tuple[Path, Path]:
    lines = (data / "gold" / "reply_jddc.jsonl").read_text("utf-8").splitlines()
    lines = [line for line in lines if json.loads(line)["reply"].strip()]
    known, held = ([line for line in lines if json.loads(line)["split"] == part] for part in ("train", "test"))
    if validate:
        cut = round(len(known) * (1 - VALIDATION_SHARE))
        known, held = known[:cut], known[cut:]
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in (("known", known), ("held", held)):
        (folder / f"{name}.jsonl").write_text("\n".join(rows), "utf-8")
    return folder / "known.jsonl", folder / "held.jsonl"


def bm25_votes(known: list[list[str]], answers: np.ndarray, asked: list[list[str]], lines: int) -> np.ndarray:
    def tokens(chats: list[list[str]]) -> list[list[str]]:
        return [ngrams("|".join(chat[:lines])) for chat in chats]

    covered = np.flatnonzero(answers.any(1))
    index = bm25s.BM25()
    index.index(tokens([known[row] for row in covered]), show_progress=False)
    rows, scores = index.retrieve(tokens(asked), k=NEIGHBOURS, show_progress=False)
    return np.einsum("qk,qkr->qr", scores**2, answers[covered][rows])


def ranking(scores: np.ndarray, truth: np.ndarray, counts: np.ndarray) -> list[float]:
    """Return precision at 1 and 3, and MRR. Ties go to the commoner reply."""
    order = np.lexsort([-np.broadcast_to(counts, scores.shape), -scores])
    ranks = np.take_along_axis(truth, order, 1).argmax(1) + 1
    return [np.mean(ranks <= 1), np.mean(ranks <= 3), np.mean(1 / ranks)]


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--validate", action="store_true", help="score the last training rows, not the test rows")
    add_training_options(parser)
    parser.add_argument("--untrained", action="store_true", help="score only what needs no chats")
    arguments = parser.parse_args()
    print_triage(Workspace(WORK / "untrained"))
    if arguments.untrained:
        return
    folder = WORK / ("replies-validation" if arguments.validate else "replies")
    files, workspace = split(arguments.data, folder, arguments.validate), Workspace(folder / "workspace")
    print(workspace.train_replies(files[0], **training_options(arguments)))

    stages = workspace.current.stages
    mined, ranker = load_mined(stages[MODEL]), Ranker.load(stages[MODEL], stages[WRITER])
    tables = [read_chats([file], (), ReadOptions()) for file in files]
    known, held = ([*map(lines_of, table["context"].to_pylist())] for table in tables)
    answers, truth = (answers_of(table, [gist(reply.reply) for reply in mined]) for table in tables)
    is_covered, counts = truth.any(1), answers.sum(0)
    asked, wanted = [held[row] for row in np.flatnonzero(is_covered)], truth[is_covered]
    print(f"\nThe set has a reply of {is_covered.sum()} of {len(held)} rows: coverage {is_covered.mean():.3f}\n")

    methods = {
        "most frequent": np.zeros(wanted.shape),
        **{f"BM25, lines read: {lines}": bm25_votes(known, answers, asked, lines) for lines in (1, 3, 8)},
        "writer": ranker.search.chances(asked, BEAM),
        "matcher": ranker.matcher.predict(asked)[1],
        "default": ranker.rank(asked)[1],
        "default, last line alone": ranker.rank([chat[:1] for chat in asked])[1],
    }
    rows = [[name, *ranking(scores, wanted, counts)] for name, scores in methods.items()]
    print(tabulate(rows, ["method", "P@1", "P@3", "MRR"], floatfmt=".3f"))

    contexts = tables[1]["context"].to_pylist()
    shown, default = (workspace.suggest_replies(input=files[1], threshold=least) for least in (0, None))
    print_shown(mined, truth, shown, default)
    print_triage(workspace)
    print_beams(ranker, asked)
    print_latency(workspace, contexts[:TIMED])


def print_shown(mined: list[Reply], truth: np.ndarray, shown: list[Suggested], default: list[Suggested]) -> None:
    sent = [[mined[column] for column in np.flatnonzero(row)] for row in truth]
    pairs = [(row, true) for row, true in zip(shown, sent, strict=True) if true]
    exact = np.mean([any(reply.reply in row.replies for reply in true) for row, true in pairs])
    alike = np.mean([any(reply.intent in row.intents for reply in true) for row, true in pairs])
    is_covered, fires = truth.any(1), np.array([bool(row.replies) for row in default])
    print(f"\nThe three shown hold a true reply: {exact:.3f}; its intent: {alike:.3f}")
    print(f"Trigger: AUC {roc_auc_score(is_covered, [row.trigger for row in shown]):.3f}; fires on {fires.mean():.3f}")
    print(f"Covered where it fires: {is_covered[fires].mean():.3f}; where it does not: {is_covered[~fires].mean():.3f}")


def print_triage(workspace: Workspace) -> None:
    """The messages are model-written, without sight of kgcopy. Everyday ones have no topic."""
    labelled = read_lines(Path(__file__).with_name("labels") / "messages.jsonl")
    suggested = workspace.suggest_replies([row["message"] for row in labelled])
    for name, is_sensitive in (("Sensitive", True), ("Everyday", False)):
        rows = [row for row, label in zip(suggested, labelled, strict=True) if bool(label["topic"]) == is_sensitive]
        marked, answered = sum(row.needs_person for row in rows), sum(bool(row.replies) for row in rows)
        bare = sum(any(map(is_bare, row.replies)) for row in rows)
        print(f"{name}: of {len(rows)}, {marked} are marked for a person, {answered} get a reply, {bare} a bare one")


def print_beams(ranker: Ranker, asked: list[list[str]]) -> None:
    search = ranker.search
    every = len(search.replies)  # a beam with room for every path drops none
    best = np.concatenate([search.chances([chat], every).argmax(1) for chat in asked])
    found = [np.mean(search.chances(asked, beam).argmax(1) == best) for beam in BEAMS]
    print("\n" + tabulate([["finds the exhaustive best", *found]], ["beam", *BEAMS], floatfmt=".3f"))


def print_latency(workspace: Workspace, contexts: list[str]) -> None:
    seconds = []
    for context in [contexts[0], *contexts]:
        *earlier, message = context.rstrip(",").split(",")
        started = time.perf_counter()
        workspace.suggest_replies(message, earlier=earlier)
        seconds.append(time.perf_counter() - started)
    median, slow, slowest = np.percentile(seconds[1:], [50, 95, 100]) * 1000
    print(f"\nA warm suggestion: median {median:.1f} ms, 95th percentile {slow:.1f} ms, slowest {slowest:.1f} ms")


if __name__ == "__main__":
    main()
