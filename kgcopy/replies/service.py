"""The verbs for suggested replies."""

from typing import Any

from kgcopy.replies.request import LEAST_USES, MODEL, SET_FILE, Reply, Suggested, SuggestRequest
from kgcopy.runtime.models import DEMO, SAMPLE, AddStages, check_replaceable
from kgcopy.runtime.open_workspace import OpenWorkspace
from kgcopy.runtime.options import Paths, Texts, as_paths, as_texts, takes
from kgcopy.writer.config import WriterConfig
from warehouse.errors import InputError
from warehouse.reading.options import ReadOptions

EPOCHS = 5  # more, with dropout, ranked no better
DEMO_MESSAGES = ("请问啥时候发货呀", "这件还有货吗", "孕妇能用吗", "好的，谢谢啦", "证明黎曼猜想")


class Replies:
    def __init__(self, workspace: OpenWorkspace, add_stages: AddStages) -> None:
        self._workspace, self._add_stages = workspace, add_stages

    def train_replies(
        self,
        chats: Paths,
        *,
        agents: Texts = (),
        least: int = LEAST_USES,
        options: ReadOptions | None = None,
        **settings: Any,
    ) -> dict[str, Any]:
        """Learn the response set and its models from chat logs, publish them and report.

        A reply needs `least` conversations. `agents` name the shop's speakers. `settings` are fields of `WriterConfig`.
        """
        from kgcopy.replies.training import train_replies

        if not (files := as_paths(chats)):
            raise InputError("There is nothing to learn from. Give a chat log.")
        if least < 1:
            raise InputError(f"A reply cannot need {least} conversations. Give 1 or more.")
        config = _writer_config(**settings)
        return train_replies(
            self._workspace.store, self._add_stages, files, as_texts(agents), least, config, options or ReadOptions()
        )

    def demo_replies(self) -> list[Suggested]:
        """Learn from the model-written sample of chats, and answer a few messages."""
        from kgcopy.replies.training import train_replies

        store, chats = self._workspace.store, [SAMPLE / "chats.csv"]
        check_replaceable(store, [self._workspace.stages.get(MODEL)])
        train_replies(store, self._add_stages, chats, (), LEAST_USES, _writer_config(), ReadOptions(), job=DEMO)
        return self.suggest_replies(DEMO_MESSAGES)

    @takes(SuggestRequest)
    def suggest_replies(self, request: SuggestRequest) -> list[Suggested]:
        """Return a row for each of the `messages`, which follow the `earlier` turns, and for each row of `input` files.

        A large request that is interrupted resumes when it is made again.
        """
        from kgcopy.replies.messages import export_suggested, gather_messages
        from kgcopy.replies.task import suggest_all

        target = request.target(request.input, self._workspace.folder / SET_FILE)
        suggested = suggest_all(self._workspace.store, self._workspace.stages, gather_messages(request), request)
        if target:
            export_suggested(suggested, target)
        return suggested

    def response_set(self) -> list[Reply]:
        """Return the replies in use, and bring their file up to date if it is missing or was made for another model."""
        from kgcopy.replies.response_set import ResponseSet
        from kgcopy.replies.set_file import SetFile, load_mined
        from kgcopy.replies.shipped import with_shipped

        mined, file = load_mined(self._workspace.stages.get(MODEL)), SetFile(self._workspace.folder)
        if not self._workspace.stages:
            with self._workspace.store.job():  # it makes the folder a workspace, so that a build may follow
                pass
        file.offer(with_shipped(mined))
        return ResponseSet(mined, file.edited(with_shipped(mined))).replies


def _writer_config(epochs: int | None = None, **settings: Any) -> WriterConfig:
    """A reply from a fixed set copies nothing from its message."""
    epochs = EPOCHS if epochs is None else epochs
    return WriterConfig("pointer", epochs=epochs, attributes=False, copying=False, coverage=False, **settings)
