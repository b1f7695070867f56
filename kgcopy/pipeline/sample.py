"""Taking the demo's sample out of a workspace that a shop has begun to use as its own."""

import logging
from dataclasses import asdict
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.pipeline.inputs import IDS_REPORTED, Changes
from kgcopy.runtime.models import Report
from knowledge.linking.entity_file import load_entities, save_entities
from warehouse.store.stages import keep_input, load_table, save_tables

logger = logging.getLogger(__name__)

_SAMPLE_FILE = r"kgcopy[/\\]sample[/\\][^/\\]+$"


def drop_sample(home: Path, stages: dict[str, Path], with_knowledge: bool) -> Report:
    """Remove the sample's pairs, whose sentences and trends are invented, and report what went."""
    held = {"pairs": load_table(stages["pairs"], "pairs")}
    if with_knowledge:
        held["knowledge"] = load_entities(stages["knowledge"])
    report = {}
    for name, rows in held.items():
        if gone := rows["id"].filter(_is_sample(rows)).to_pylist():
            own = rows.filter(pc.invert(_is_sample(rows)))
            stages[name] = keep_input(home, name, partial(_save, name, own, load_table(stages[name], "rejects")))
            report[name] = asdict(Changes(0, 0, len(gone), 0, len(own), gone[:IDS_REPORTED]))
            logger.info("%s: the sample's %d rows are removed, since the workspace has your products", name, len(gone))
    return report


def _save(name: str, rows: pa.Table, rejects: pa.Table, folder: Path) -> None:
    if name == "pairs":
        save_tables(folder, pairs=rows)
    else:
        save_entities(rows, folder)
    save_tables(folder, rejects=rejects.filter(pc.invert(_is_sample(rejects))))


def _is_sample(rows: pa.Table) -> pa.ChunkedArray:
    return pc.match_substring_regex(rows["file"], _SAMPLE_FILE).fill_null(False)
