"""kgcopy's ranking beside bm25s, multilingual MiniLM and their hybrid, and the precision of its finished shelves."""

import bm25s
import numpy as np
import rjieba
from tabulate import tabulate

from benchmarks import relevance
from benchmarks.arguments import WORK, parser, scratch_copy
from benchmarks.relevance import DEPTH, Relevance
from kgcopy import Workspace
from kgcopy.runtime.workers import Workers

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def bm25_tokens(text: str) -> list[str]:
    """Words, characters and character pairs, on which BM25 does best."""
    letters = [character for character in text.lower() if character.isalnum()]
    words = [word for word in rjieba.cut(text.lower()) if len(word) > 1]
    return [*words, *letters, *map(str.__add__, letters, letters[1:])]


def minilm_scores(queries: list[str], titles: list[str]) -> np.ndarray:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(MINILM, device="cpu")
    return model.encode(queries, normalize_embeddings=True) @ model.encode(titles, normalize_embeddings=True).T


def peer_rankings(found: Relevance, workers: Workers) -> dict[str, np.ndarray]:
    queries, titles = [query for query, _ in found.queries], list(found.titles.values())
    bm25 = bm25s.BM25()
    bm25.index([bm25_tokens(title) for title in titles], show_progress=False)
    lexical = np.array([bm25.get_scores(bm25_tokens(query)) for query in queries])
    dense = workers.submit(minilm_scores, queries, titles).result()
    hybrid = sum(
        (each - each.mean(1, keepdims=True)) / (each.std(1, keepdims=True) + 1e-9) for each in (lexical, dense)
    )
    scores = {"bm25s": lexical, "MiniLM": dense, "bm25s + MiniLM": hybrid}
    return {name: np.array(list(found.titles))[np.argsort(-each)[:, :DEPTH]] for name, each in scores.items()}


def report_shelves(workspace: Workspace, found: Relevance) -> None:
    shelves = [({match.id for match in workspace.recall(tag, len(found.titles))}, fits) for tag, fits in found.queries]
    right = sum(len(shelf & fits) for shelf, fits in shelves)
    shown, fitting = (sum(map(len, side)) for side in zip(*shelves, strict=True))
    print(f"{found.name}, finished shelves: precision {right / shown:.3f} at recall {right / fitting:.3f}")
    if unfit := [shelf for shelf, fits in shelves if not fits]:
        print(f"  {unfit.count(set())} of the {len(unfit)} tags that nothing fits have an empty shelf")


def report_unlisted(workspace: Workspace, found: Relevance, scores: np.ndarray) -> None:
    """The glossary describes many common needs, so the tags that it lacks show what a new tag can expect."""
    names = workspace.sql("select unnest(list_append(aliases, name)) from entities where builtin")[0].to_pylist()
    is_listed = np.isin([tag for tag, fits in found.queries if fits], names)
    for label, chosen in (("in the glossary", is_listed), ("not in it", ~is_listed)):
        print(f"  {chosen.sum()} tags {label}: nDCG@10 {scores[chosen].mean():.3f}")


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--no-peers", action="store_true")
    arguments = options.parse_args()
    workspace = scratch_copy(arguments.workspace, "ranking")
    sets = [
        relevance.judged(arguments.data),
        relevance.multi_cpr(arguments.data),
        *relevance.validation(arguments.data),
    ]
    table: dict[str, list[float]] = {}
    with Workers() as workers:
        for found in sets:
            workspace.refresh(catalog=found.save_catalog(WORK / "ranking.jsonl"), replace=True, force=True)
            ours = [[match.id for match in workspace.recall(query, DEPTH, raw=True)] for query, _ in found.queries]
            peers = {} if arguments.no_peers else peer_rankings(found, workers)
            for name, rankings in {"kgcopy": ours, **peers}.items():
                table.setdefault(name, []).append(found.scores(rankings).mean())
            if not found.is_search:
                report_shelves(workspace, found)
                report_unlisted(workspace, found, found.scores(ours))
    headers = [f"{found.name}, {'MRR' if found.is_search else 'nDCG'}@10" for found in sets]
    print(tabulate([[name, *scores] for name, scores in table.items()], headers, floatfmt=".3f"))


if __name__ == "__main__":
    main()
