"""The verbs that show how products are read."""

from collections.abc import Iterator

from kgcopy.inspecting.request import Inspected, InspectRequest
from kgcopy.runtime.open_workspace import OpenWorkspace
from kgcopy.runtime.options import takes


class Inspecting:
    def __init__(self, workspace: OpenWorkspace) -> None:
        self._workspace = workspace

    @takes(InspectRequest)
    def inspect(self, request: InspectRequest) -> list[Inspected]:
        """Return what `inspect_each` yields, as a list."""
        return list(self._inspect(request))

    @takes(InspectRequest)
    def inspect_each(self, request: InspectRequest) -> Iterator[Inspected]:
        """Read typed `titles`, the catalog's `ids`, `records` and the rows of files: one result each, in order.

        Only `ids` need a build. The workspace adds its knowledge, if it has any.
        """
        return self._inspect(request)

    def _inspect(self, request: InspectRequest) -> Iterator[Inspected]:
        from kgcopy.inspecting.results import as_table, inspect_all
        from kgcopy.runtime.listing import exported

        target, results = request.target(request.input), inspect_all(request, self._workspace)
        return exported(results, target, as_table) if target else results
