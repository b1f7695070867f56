"""The end of every job: one switch to a new snapshot, or nothing."""

import logging
import time
from pathlib import Path

from kgcopy.pipeline.head_start import HeadStart
from kgcopy.runtime.models import MakeStages, Report
from kgcopy.tables.database import switch_to
from warehouse.store.changes import CHANGE_STAGES, make_changes
from warehouse.store.pruning import prune
from warehouse.store.snapshots import Store

logger = logging.getLogger(__name__)


def add_stages(store: Store, job: str, make: MakeStages) -> Report:
    """Run a job that publishes what `make` returns beside the current stages, which it is given. There may be none."""
    with store.job():
        started, before = time.monotonic(), store.current_stages()
        added, report = make(before)
        return publish(store, job, before | added, report) | {"seconds": round(time.monotonic() - started, 1)}


def publish(store: Store, job: str, stages: dict[str, Path], report: Report, early: HeadStart | None = None) -> Report:
    """Make these stages current, unless they already are. Call it inside `store.job()`."""
    ledger, draft = store.ledger(), early.finish() if early else None
    before, after = _without_changes(store.current_stages()), _without_changes(stages)
    if is_new := after != before or "repaired" in report:
        after |= {name: make_changes(store.stages, name, ledger.next_number, before, after) for name in CHANGE_STAGES}
        ledger = ledger.with_new(job, store.relative(after), report)
    switch_to(store, ledger, draft)
    logger.info("Published snapshot %d" if is_new else "Nothing changed: snapshot %d stays", ledger.current)
    try:
        prune(store)
    except OSError as error:  # the job has taken effect, so it must not be reported as failed
        logger.warning("Old snapshots are left for the next job to delete: %s", error)
    return {"job": job, "ok": True, "snapshot": ledger.current, "published": is_new, **report}


def _without_changes(stages: dict[str, Path]) -> dict[str, Path]:
    return {name: folder for name, folder in stages.items() if name not in CHANGE_STAGES}
