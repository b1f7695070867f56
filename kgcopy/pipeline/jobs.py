"""Build and refresh: the stages in their order, ending in one published snapshot."""

import logging
import time
from pathlib import Path

from kgcopy.pipeline import catalog_stages, sharding, tag_stages
from kgcopy.pipeline.config import BuildConfig
from kgcopy.pipeline.head_start import HeadStart
from kgcopy.pipeline.inputs import INPUTS, take_files
from kgcopy.pipeline.learning import learn
from kgcopy.pipeline.publishing import publish
from kgcopy.pipeline.request import BuildRequest, RefreshRequest
from kgcopy.pipeline.reuse import Reuse
from kgcopy.pipeline.title_stage import make_titles
from kgcopy.runtime.models import OWN_FILES, Report
from kgcopy.runtime.shards import using_scheduler
from kgcopy.tables.database import stale_copies
from warehouse.errors import InputError
from warehouse.store.snapshots import Store
from warehouse.store.stages import count_rows, keep_input, make_stage

logger = logging.getLogger(__name__)


def build(store: Store, request: BuildRequest, job: str = "build") -> Report:
    if not request.pairs or not request.catalog:
        raise InputError("A build needs both --pairs and --catalog.")
    config = request.config or BuildConfig()
    with using_scheduler(request.scheduler), store.job():
        started = time.monotonic()
        stages, report = take_files(store.stages, request, list(INPUTS), store.current_stages(), "build")
        stages["config"] = keep_input(store.stages, "config", config.save)
        learn(store, stages, config, before={})
        apply_model(store, stages, config, reuse=None)
        stages |= _other_models(store, stages["corpus"])
        return publish(store, job, stages, report) | {"seconds": round(time.monotonic() - started, 1)}


def refresh(store: Store, request: RefreshRequest) -> Report:
    given = [name for name in INPUTS if getattr(request, name)]
    if not given:
        raise InputError("A refresh needs --pairs, --catalog or --knowledge.")
    store.current()
    with using_scheduler(request.scheduler), store.job(), HeadStart(store) as early:
        started, before = time.monotonic(), store.open().stages
        config = BuildConfig.load(before["config"])
        taken, report = take_files(store.stages, request, given, before, "replace" if request.replace else "update")
        stages, relinked = before | taken, 0
        if retrained := any(report.get("pairs", {}).get(way) for way in ("added", "changed", "removed")):
            learn(store, stages, config, before)
        is_reusable = not retrained and catalog_stages.is_index_current(before)
        if stages != before or not is_reusable:
            catalog, knowledge = stages["catalog"], stages["knowledge"]
            reuse = Reuse.find(catalog, knowledge, before) if is_reusable else None
            total = count_rows(catalog, "products")
            relinked = len(reuse.fresh) if reuse else total
            logger.info("Relinking %s of %s titles", f"{relinked:,}", f"{total:,}")
            if is_worth_it := total > sharding.SHARD and not retrained:
                early.before_linking(stages)
            stages["titles"] = make_titles(store.stages, catalog, stages["lexicon"], knowledge, reuse)
            if is_worth_it:
                early.before_indexing(stages)
            apply_model(store, stages, config, reuse)
        report = publish(store, "refresh", stages, report | {"relinked": relinked, "retrained": retrained}, early)
        if "knowledge" in given:
            report["stale"] = _count_stale(store)
        return report | {"seconds": round(time.monotonic() - started, 1)}


def _other_models(store: Store, corpus: Path) -> dict[str, Path]:
    """Models trained on files of their own outlive any build, and those that `train` added one on the same corpus."""
    before = store.current_stages()
    kept = {name: folder for name, folder in before.items() if name.startswith(OWN_FILES)}
    writers = {name: folder for name, folder in before.items() if name.startswith("writer:")}
    if writers and before["corpus"] != corpus:
        logger.warning("This build leaves out %s, trained on other inputs. Train them again.", ", ".join(writers))
        return kept
    return kept | writers


def _count_stale(store: Store) -> int:
    if count := len(stale_copies(store)):
        logger.info("%s products have copy from stale knowledge: `kgcopy write --stale` redoes it", f"{count:,}")
    return count


def apply_model(store: Store, stages: dict[str, Path], config: BuildConfig, reuse: Reuse | None) -> None:
    """Add the stages that follow from the model, the catalog and the knowledge. None of them trains anything."""
    home = store.stages
    catalog, knowledge, lexicon, encoder, mined, tag2tag = (
        stages[name] for name in ("catalog", "knowledge", "lexicon", "encoder", "mined", "tag2tag")
    )
    stages["titles"] = make_titles(home, catalog, lexicon, knowledge, reuse)
    vectors = make_stage(home, "tag_vectors", tag_stages.vectors, mined, tag2tag, lexicon, knowledge, encoder)
    tags = make_stage(home, "tags", tag_stages.tag_list, mined, tag2tag, vectors, knowledge, config.seed)
    logger.info("Indexing the catalog")
    index = catalog_stages.make_index(home, stages, reuse)
    logger.info("Filling the shelves")
    shelves = make_stage(
        home, "shelves", catalog_stages.shelves, tags, lexicon, encoder, vectors, index, config.shelved_tags
    )
    stages |= {"tag_vectors": vectors, "tags": tags, "index": index, "shelves": shelves}
