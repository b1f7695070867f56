"""The verb that measures a writer."""

from collections.abc import Callable
from functools import partial

from kgcopy.evaluation.request import EvaluateRequest, Evaluation
from kgcopy.runtime.models import DEFAULT_WRITER
from kgcopy.runtime.open_workspace import OpenWorkspace
from kgcopy.runtime.options import as_paths, takes


class Evaluating:
    def __init__(
        self, workspace: OpenWorkspace, write: Callable[..., list], controls: Callable[[str], dict[str, list[str]]]
    ) -> None:
        self._workspace, self._write, self._controls = workspace, write, controls

    @takes(EvaluateRequest)
    def evaluate(self, request: EvaluateRequest) -> Evaluation:
        """Score a writer on up to `most` of the pairs in files, or of those it held out, and check its controls."""
        from kgcopy.evaluation.evaluator import Evaluator
        from kgcopy.runtime.workers import Workers
        from kgcopy.writer.names import writers
        from warehouse.reading.pairs import read_pairs

        current, name = self._workspace.current, request.writer or DEFAULT_WRITER
        controls = self._controls(name)
        given = read_pairs(files, request.options).rows if (files := as_paths(request.pairs)) else None
        request.options.check_used()
        with Workers() as workers:
            evaluator = Evaluator(current, writers(current.stages)[name], partial(self._write, writer=name), workers)
            chosen = evaluator.choose(given, request.most)
            scores = evaluator.scores(chosen)
            return Evaluation(name, scores, list(evaluator.checks(chosen, controls)) if request.checks else [])
