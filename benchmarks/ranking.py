"""kgcopy's ranking beside bm25s, the precision of its finished shelves, and what it learns from six judgements."""

from dataclasses import replace

import bm25s
import numpy as np
import rjieba
from tabulate import tabulate

from benchmarks import relevance
from benchmarks.arguments import parser
from benchmarks.relevance import Labelled, Relevance
from kgcopy import Workspace
from recall.search.ranking import Ranker
from recall.search.recaller import Recaller, Request

RAW_TOP = 100  # arguable products are passed over, so more than ten are needed
JUDGEMENTS = 6


def bm25_tokens(text: str) -> list[str]:
    """Words, characters and character pairs, on which BM25 does best."""
    letters = [character for character in text.lower() if character.isalnum()]
    words = [word for word in rjieba.cut(text.lower()) if len(word) > 1]
    return [*words, *letters, *map(str.__add__, letters, letters[1:])]


def bm25_rankings(found: Relevance) -> np.ndarray:
    bm25 = bm25s.BM25()
    bm25.index([bm25_tokens(title) for title in found.titles.values()], show_progress=False)
    scores = np.array([bm25.get_scores(bm25_tokens(query.text)) for query in found.queries])
    return np.array(list(found.titles))[np.argsort(-scores)[:, :RAW_TOP]]


def report_shelves(recaller: Recaller, found: Relevance) -> None:
    shelves = [query.hits(recaller.recall(query.text, len(recaller.index)).ids) for query in found.queries]
    right, shown, fitting = sum(map(sum, shelves)), sum(map(len, shelves)), sum(len(it.fits) for it in found.queries)
    print(f"  finished shelves: precision {right / shown:.3f} at recall {right / fitting:.3f}")
    if unfit := [shelf for shelf, query in zip(shelves, found.queries, strict=True) if not query.fits]:
        print(f"  {unfit.count([])} of the {len(unfit)} tags that nothing fits have an empty shelf")


def f1_before_and_after(recaller: Recaller, query: Labelled) -> list[float]:
    """The operator unlikes up to three wrong products on the shelf, and likes fitting ones, first those that it lacks.

    F1 is of the products that were not judged.
    """
    everything = len(recaller.index)
    before = recaller.recall(query.text, everything).ids
    unliked = [id for id in before if id not in query.fits and id not in query.arguable][: JUDGEMENTS // 2]
    fits = np.random.default_rng(0).permutation(sorted(query.fits)).tolist()
    liked = sorted(fits, key=before.__contains__)[: JUDGEMENTS - len(unliked)]
    likes, unlikes = ([recaller.example(recaller.index.row_of(id)) for id in ids] for ids in (liked, unliked))
    ranker = Ranker(recaller.index, replace(recaller.read(query.text), liked=likes, unliked=unlikes))
    after = recaller.answer([Request(query.text, ranker, [query.text])], everything)[0].ids
    rest = query._replace(fits=query.fits.difference(liked), arguable=query.arguable.union(liked, unliked))
    return [2 * sum(hits) / (len(hits) + len(rest.fits)) for hits in map(rest.hits, (before, after))]


def report_feedback(recaller: Recaller, found: Relevance) -> None:
    queries = [query for query in found.queries if len(query.fits) >= JUDGEMENTS + 2]
    before, after = np.mean([f1_before_and_after(recaller, query) for query in queries], axis=0)
    print(f"  {JUDGEMENTS} judgements on each of {len(queries)} tags: mean F1 from {before:.3f} to {after:.3f}")


def main() -> None:
    arguments = parser(__doc__).parse_args()
    workspace, data, table = Workspace(arguments.workspace), arguments.data, []
    for found in (relevance.campaigns(data, "test"), relevance.judged(data), relevance.multi_cpr(data)):
        with found.indexed(workspace) as recaller:
            scores = found.scores([recaller.recall(query.text, RAW_TOP, raw=True).ids for query in found.queries])
            name = f"{found.name}, {'MRR' if found.is_search else 'nDCG'}@10"
            table.append([name, scores.mean(), found.scores(bm25_rankings(found)).mean()])
            if not found.is_search:
                kinds = np.array([str(query.kind) for query in found.queries if query.fits])
                print(f"{name}:", ", ".join(f"{kind} {scores[kinds == kind].mean():.3f}" for kind in np.unique(kinds)))
                report_shelves(recaller, found)
                report_feedback(recaller, found)
    print(tabulate(table, ["", "kgcopy", "bm25s"], floatfmt=".3f"))


if __name__ == "__main__":
    main()
