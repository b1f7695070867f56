"""The verbs that check copy."""

from collections.abc import Iterator

from kgcopy.checking.request import Checked, CheckRequest
from kgcopy.runtime.open_workspace import OpenWorkspace
from kgcopy.runtime.options import takes


class Checking:
    def __init__(self, workspace: OpenWorkspace) -> None:
        self._workspace = workspace

    @takes(CheckRequest)
    def check(self, request: CheckRequest) -> list[Checked]:
        """Return what `check_each` yields, as a list."""
        return list(self._check(request))

    @takes(CheckRequest)
    def check_each(self, request: CheckRequest) -> Iterator[Checked]:
        """Check typed `copies` of one product, `records` and the rows of files: one result each, in order.

        It needs no build and logs nothing. The workspace adds its forbidden.txt and its knowledge, if it has them.
        """
        return self._check(request)

    def _check(self, request: CheckRequest) -> Iterator[Checked]:
        from kgcopy.checking.results import as_table, check_rows
        from kgcopy.checking.rows import request_rows
        from kgcopy.guard.guard import Guard
        from kgcopy.guard.law import Law
        from kgcopy.runtime.listing import exported
        from kgcopy.runtime.reading import workspace_reader

        target = request.target(request.input)
        folder, stages = self._workspace.folder, self._workspace.stages
        results = check_rows(request_rows(request), Guard(Law.load(folder), workspace_reader(folder, stages)))
        return exported(results, target, as_table) if target else results
