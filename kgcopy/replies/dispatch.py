"""Having messages answered: by the warm worker if they are few, and otherwise in shards."""

import json
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from kgcopy.replies.desk import Order
from kgcopy.replies.set_file import SetFile
from kgcopy.replies.suggested import MODEL, WRITER, Asked, Suggested
from kgcopy.runtime.crew import in_warm_worker
from kgcopy.runtime.resuming import resumable
from kgcopy.runtime.shards import run_shards
from kgcopy.runtime.snapshot import Current
from warehouse.progress import progress
from warehouse.store.snapshots import Store, report_full_disk

PART = 256  # messages
FEW_PARTS = 3  # for no more, the warm worker has finished before others would have loaded the models
SHARD_FILE = "suggested.json"


def suggest_all(
    current: Current, asked: list[Asked], threshold: float | None, scheduler: str | None
) -> list[Suggested]:
    store, stages = current.store, current.stages
    order = Order(store.root, stages[MODEL], stages[WRITER], SetFile(store.root).version(), threshold)
    parts = [asked[first : first + PART] for first in range(0, len(asked), PART)]
    if len(parts) <= FEW_PARTS and scheduler is None:  # other requests get their turn between parts
        return [row for part in parts for row in in_warm_worker(order.fill, part)]
    with report_full_disk(store.root):
        return list(_in_shards(store, order, parts, scheduler))


def _in_shards(store: Store, order: Order, parts: list[list[Asked]], scheduler: str | None) -> Iterator[Suggested]:
    with (
        resumable(store.runs, "replies", order, parts) as folder,
        closing(run_shards(folder, _save_suggested, parts, order, scheduler=scheduler)) as shards,
        progress("Suggesting", sum(map(len, parts)), "messages") as bar,
    ):
        for shard, part in zip(shards, parts, strict=True):
            answers = json.loads((shard / SHARD_FILE).read_bytes())
            yield from (Suggested(one.id, one.message, **answer) for one, answer in zip(part, answers, strict=True))
            bar.update(len(part))


def _save_suggested(folder: Path, asked: list[Asked], order: Order) -> None:
    """An interrupted request leaves its shards behind, so they hold nothing of a buyer's."""
    answers = [
        {name: value for name, value in vars(row).items() if name not in ("id", "message")} for row in order.fill(asked)
    ]
    (folder / SHARD_FILE).write_text(json.dumps(answers), "utf-8")
