"""The verb that fills gaps in the knowledge base."""

from collections.abc import Callable, Sequence

from kgcopy.copywriting.language_model.request import Described, DescribeRequest
from kgcopy.runtime.open_workspace import OpenWorkspace
from kgcopy.runtime.options import takes
from warehouse.errors import InputError


class Describing:
    def __init__(self, workspace: OpenWorkspace, typed_tags: Callable[[], Sequence[str]]) -> None:
        self._workspace, self._typed_tags = workspace, typed_tags

    @takes(DescribeRequest)
    def describe(self, request: DescribeRequest) -> list[Described]:
        """Have a language model describe words, into a knowledge file to read, correct and then refresh with.

        The workspace's knowledge does not change. A word that the model could not describe has a `reason`.
        """
        from kgcopy.copywriting.language_model.chat import open_chat
        from kgcopy.copywriting.language_model.describing import (
            describe,
            export_knowledge,
            unknown_words,
            with_examples,
        )
        from kgcopy.guard.guard import Guard
        from kgcopy.guard.law import Law
        from kgcopy.runtime.reading import workspace_reader

        workspace, target = self._workspace, request.target()
        if target and target.exists():
            raise InputError(f"{target} exists, and may hold your corrections. Name another file with --out.")
        words = request.words or unknown_words(workspace.current.stages, self._typed_tags(), request.top)
        with open_chat(workspace.folder, request) as chat:
            guard = Guard(Law.load(workspace.folder), workspace_reader(workspace.folder, workspace.stages))
            described = describe(list(with_examples(words, workspace.stages)), chat, guard)
        if target and not all(word.reason for word in described):
            export_knowledge(described, target)
        return described
