"""The verbs for suggested replies."""

import os
from typing import Any

from kgcopy.replies.suggested import LEAST_USES, MODEL, SET_FILE, Reply, Suggested
from kgcopy.runtime.home import Base, Paths, Texts, as_paths, as_texts, export_target
from kgcopy.runtime.models import DEMO, SAMPLE, check_replaceable
from kgcopy.runtime.snapshot import Current
from kgcopy.writer.config import WriterConfig
from warehouse.errors import InputError
from warehouse.reading.options import ReadOptions

EPOCHS = 5  # more, with dropout, ranked no better
DEMO_MESSAGES = ("请问啥时候发货呀", "这件还有货吗", "收到就是破的", "好的，谢谢啦", "黎曼猜想证明了没")


class Replies(Base):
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
        return train_replies(self._store, files, as_texts(agents), least, config, options or ReadOptions())

    def demo_replies(self) -> list[Suggested]:
        """Learn from the model-written sample of chats, and answer a few messages."""
        from kgcopy.replies.training import train_replies

        check_replaceable(self._store, [self._stages().get(MODEL)])
        train_replies(self._store, [SAMPLE / "chats.csv"], (), LEAST_USES, _writer_config(), ReadOptions(), job=DEMO)
        return self.suggest_replies(DEMO_MESSAGES)

    def suggest_replies(
        self,
        messages: Texts = (),
        input: Paths = (),
        *,
        earlier: Texts = (),
        threshold: float | None = None,
        options: ReadOptions | None = None,
        out: str | os.PathLike[str] | None = None,
        scheduler: str | None = None,
    ) -> list[Suggested]:
        """Return a row for each of the `messages`, which follow the `earlier` turns, and for each row of `input` files.

        `threshold` replaces the trigger's own; at 0 every message gets suggestions. `out` is a file to export to.
        A large request that is interrupted resumes when it is made again. `scheduler` gives it to a Dask cluster.
        """
        from kgcopy.replies.dispatch import suggest_all
        from kgcopy.replies.messages import export_suggested, gather_messages

        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError(f"The threshold {threshold} is no chance. Give a number from 0 to 1.")
        current, files = self._with_replies(), as_paths(input)
        target = export_target(out, [*files, self.folder / SET_FILE])
        asked = gather_messages(as_texts(messages), as_texts(earlier), files, options or ReadOptions())
        suggested = suggest_all(current, asked, threshold, scheduler)
        if target:
            export_suggested(suggested, target)
        return suggested

    def response_set(self) -> list[Reply]:
        """Return the replies in use, and bring their file up to date if it is missing or was made for another model."""
        from kgcopy.replies.response_set import ResponseSet
        from kgcopy.replies.set_file import SetFile, load_mined

        mined, file = load_mined(self._with_replies().stages[MODEL]), SetFile(self.folder)
        file.offer(mined)
        return ResponseSet(mined, file.edited(mined)).replies

    def _with_replies(self) -> Current:
        if MODEL in self._stages():
            return self.current
        raise InputError(
            f"No replies have been learned in {self.folder}. Run `kgcopy replies train --chats FILE` or "
            "`kgcopy replies demo`, or name another folder with --workspace."
        )


def _writer_config(epochs: int | None = None, **settings: Any) -> WriterConfig:
    """A reply from a fixed set copies nothing from its message."""
    epochs = EPOCHS if epochs is None else epochs
    return WriterConfig("pointer", epochs=epochs, attributes=False, copying=False, coverage=False, **settings)
