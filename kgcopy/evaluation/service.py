"""The verb that measures a writer, or shelves."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from kgcopy.evaluation.request import EvaluateRequest, Evaluation, ShelfScores
from kgcopy.runtime.models import DEFAULT_WRITER
from kgcopy.runtime.open_workspace import OpenWorkspace
from kgcopy.runtime.options import as_paths, takes
from warehouse.errors import InputError

if TYPE_CHECKING:
    from recall.curation.curator import Curator


class Evaluating:
    def __init__(
        self,
        workspace: OpenWorkspace,
        write: Callable[..., list],
        controls: Callable[[str], dict[str, list[str]]],
        curator: "Callable[[], Curator]",
    ) -> None:
        self._workspace, self._write, self._controls, self._curator = workspace, write, controls, curator

    @takes(EvaluateRequest)
    def evaluate(self, request: EvaluateRequest) -> Evaluation:
        """Score a writer on up to `most` of the pairs in files, or of those it held out, and check its controls.

        With `labels` or `likes`, score the shelves instead.
        """
        if request.labels or request.likes:
            return Evaluation(None, [], [], self._score_shelves(request))
        from kgcopy.evaluation.evaluator import Evaluator
        from kgcopy.runtime.workers import Workers
        from kgcopy.writer.names import writers
        from warehouse.reading.pairs import read_pairs

        current, name = self._workspace.current, request.writer or DEFAULT_WRITER
        controls = self._controls(name)
        stage = writers(current.stages).get(name) or current.stages["writer"]  # a missing stage says what it takes
        given = read_pairs(files, request.options).rows if (files := as_paths(request.pairs)) else None
        request.options.check_used()
        with Workers() as workers:
            evaluator = Evaluator(current, stage, partial(self._write, writer=name), workers)
            chosen = evaluator.choose(given, request.most)
            scores = evaluator.scores(chosen)
            return Evaluation(name, scores, list(evaluator.checks(chosen, controls)) if request.checks else [])

    def _score_shelves(self, request: EvaluateRequest) -> list[ShelfScores]:
        from kgcopy.evaluation.labels import judged_labels, read_labels, score_shelves

        if sum(map(bool, (request.pairs, request.labels, request.likes))) > 1:
            raise InputError("Give one of pairs, --labels and --likes.")
        if request.likes:  # a shelf that has been told the answers would prove nothing
            return score_shelves(self._workspace.current.bare_curator, judged_labels(self._curator()))
        labels = read_labels(as_paths(request.labels), request.options, self._curator().recaller)
        request.options.check_used()
        return score_shelves(self._curator(), labels)
