"""Scoring shelves against a shop's own labels, beside BM25."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from kgcopy.evaluation.request import ShelfScores
from recall.curation.curator import Curator
from recall.index.arrays import Rows
from recall.search.literal import LiteralMatch
from recall.search.recaller import Recaller
from warehouse.errors import InputError
from warehouse.progress import progress
from warehouse.reading.fields import Fields
from warehouse.reading.options import ReadOptions
from warehouse.reading.table import read_table

logger = logging.getLogger(__name__)

Labels = dict[str, dict[int, bool | None]]  # whether each row fits each tag; None counts neither way

DEPTH = 10
DEEPEST = 2000  # products of a ranking or a shelf that are looked at
OURS, PEER = "kgcopy", "BM25"
VERDICTS = {
    **dict.fromkeys(("true", "yes", "y", "like", "fit", "relevant", "是", "对", "合适", "相关", "√"), True),
    **dict.fromkeys(("false", "no", "n", "unlike", "irrelevant", "否", "错", "不合适", "不相关", "×"), False),
    **dict.fromkeys(("?", "arguable", "unsure", "不确定", "存疑"), None),
}


def read_labels(paths: Sequence[Path], options: ReadOptions, recaller: Recaller) -> Labels:
    table = read_table(paths, Fields.load(__package__, "labels.toml"), options).rows
    labels: Labels = defaultdict(dict)
    missing = []
    for line in table.to_pylist():
        verdict, row = _verdict(line), recaller.index.row_of(line["id"])
        if row is None:
            missing.append(line["id"])
        else:
            labels[line["tag"]][row] = verdict
    if not labels:
        raise InputError(f"None of the labelled ids, such as {', '.join(missing[:3])}, is in the catalog.")
    if missing:
        logger.warning("Left out %d labels whose ids are not in the catalog, such as %s", len(missing), missing[0])
    return labels


def _verdict(line: dict) -> bool | None:
    text = (line["label"] or "?").lower()
    if text in VERDICTS:
        return VERDICTS[text]
    try:
        return None if 0 < float(text) < 1 else float(text) > 0
    except ValueError:
        place = f"{line['file']}, line {line['line']}"
        raise InputError(f"{place}: the label {line['label']!r} is not understood. Give 1, 0 or nothing.") from None


def judged_labels(curator: Curator) -> Labels:
    """Return the operator's likes and unlikes."""
    labels: Labels = defaultdict(dict)
    for tag in curator.curation.tags():
        for decision in tag.judged.values():
            if (row := curator.row_of(decision)) is not None:
                labels[tag.name][row] = decision.action == "like"
    if not labels:
        raise InputError("No product has been liked or unliked. Use `kgcopy curate like`, or give --labels FILE.")
    return labels


def score_shelves(curator: Curator, labels: Labels) -> list[ShelfScores]:
    """Return the scores over all tags, and then each tag's."""
    counts = []
    with progress("Scoring shelves", len(labels), "tags") as bar:
        for tag, verdicts in labels.items():
            counts += [(tag, system, numbers) for system, numbers in _measure(curator, tag, verdicts)]
            bar.update()
    overall = [_scores(None, system, [it for _, of, it in counts if of == system]) for system in (OURS, PEER)]
    return overall + [_scores(tag, system, [numbers]) for tag, system, numbers in counts]


def _measure(curator: Curator, tag: str, verdicts: dict[int, bool | None]) -> Iterator[tuple[str, list[float]]]:
    """Yield each system's nDCG, and how many products it shelves rightly, shelves in all, and should shelve.

    Where a tag has products labelled as not fitting, unlabelled ones are passed over. Otherwise they do not fit.
    """
    index, request = curator.index, curator.request(tag)
    verdicts = {row: verdict for row, verdict in verdicts.items() if index.on_sale[row]}
    unlabelled = None if False in verdicts.values() else False
    fitting = sum(verdict is True for verdict in verdicts.values())

    def hits(rows: Rows | list[int]) -> list[bool]:
        return [verdict for row in map(int, rows) if (verdict := verdicts.get(row, unlabelled)) is not None]

    shelf = hits([curator.row(id) for id in curator.recaller.answer([request], DEEPEST)[0].ids])
    literal = LiteralMatch(index, curator.recaller.reader.segmenter.cut(tag))
    rows = literal.best(DEEPEST, index.on_sale)
    by_letter = hits(rows[np.argsort(-literal.score(rows), kind="stable")])
    gains = 1 / np.log2(np.arange(DEPTH) + 2)
    ranked = hits(request.ranker.rank(DEEPEST).rows)
    for system, ranking, shown in ((OURS, ranked, shelf), (PEER, by_letter, by_letter[: len(shelf)])):
        ndcg = gains[: len(ranking)] @ ranking[:DEPTH] / gains[:fitting].sum() if fitting else np.nan
        yield system, [ndcg, sum(shown), len(shown), fitting]


def _scores(tag: str | None, system: str, numbers: list[list[float]]) -> ShelfScores:
    ndcgs = [ndcg for ndcg, *_ in numbers if not np.isnan(ndcg)]
    right, shown, fitting = (int(total) for total in np.sum(numbers, axis=0)[1:])
    ratios = [(sum(ndcgs), len(ndcgs)), (right, shown), (right, fitting), (2 * right, shown + fitting)]
    ndcg, precision, recall, f1 = (round(float(part / whole), 4) if whole else None for part, whole in ratios)
    return ShelfScores(tag, system, ndcg, precision, recall, f1, shown, fitting)
