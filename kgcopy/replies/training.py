"""The job that learns suggested replies from chat logs. It needs nothing of a build."""

import logging
from collections.abc import Sequence
from pathlib import Path

from kgcopy.guard.law import Law
from kgcopy.replies.chats import read_chats
from kgcopy.replies.learning import learn
from kgcopy.replies.request import MODEL, WRITER
from kgcopy.replies.set_file import SetFile, load_mined
from kgcopy.replies.shipped import with_shipped
from kgcopy.runtime.models import AddStages, Report
from kgcopy.runtime.workers import Workers
from kgcopy.writer.config import WriterConfig
from kgcopy.writer.training.from_texts import make_text_writer
from warehouse.errors import InputError
from warehouse.reading.options import ReadOptions
from warehouse.store.snapshots import Stages, Store
from warehouse.store.stages import keep_input

logger = logging.getLogger(__name__)


def train_replies(
    store: Store,
    add_stages: AddStages,
    chats: Sequence[Path],
    agents: Sequence[str],
    least: int,
    config: WriterConfig,
    options: ReadOptions,
    job: str = "replies",
) -> Report:
    set_file = SetFile(store.root)

    def make(before: Stages) -> tuple[dict[str, Path], Report]:
        set_file.edited([])  # a slip in it is reported before the long work
        exchanges = read_chats(chats, agents, options)
        options.check_used()
        learned = learn(exchanges, least, Law.load(store.root))
        model = keep_input(store.stages, "replies", learned.save)
        with Workers() as workers:
            writer = make_text_writer(store, before, workers, learned.texts, config)
        return {MODEL: model, WRITER: writer}, {
            "exchanges": len(exchanges),
            "replies": len(learned.replies),
            "intents": len({reply.intent for reply in learned.replies}),
            "coverage": round(learned.coverage, 3),
            "threshold": round(float(learned.matcher.threshold[0]), 3),
            "withheld": learned.withheld,
        }

    report = add_stages(store, job, make)
    try:
        set_file.offer(with_shipped(load_mined(store.open().stages[MODEL])))
    except InputError as error:  # the job has taken effect, and the old file's edits apply to it
        logger.warning("%s Then `kgcopy replies list` brings it up to date.", error)
    return report | {"file": str(set_file.path)}
