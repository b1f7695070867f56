"""Build, refresh and retrain: the stages in their order, ending in a published snapshot."""

import logging
import time
from functools import partial
from pathlib import Path

import pyarrow.compute as pc

from kgcopy.pipeline import catalog_stages, learning, sharding, tag_stages
from kgcopy.pipeline.config import BuildConfig
from kgcopy.pipeline.head_start import HeadStart
from kgcopy.pipeline.inputs import INPUTS, take_files
from kgcopy.pipeline.publishing import publish
from kgcopy.pipeline.request import BuildRequest, RefreshRequest, RetrainRequest
from kgcopy.pipeline.reuse import Reuse
from kgcopy.pipeline.sample import drop_sample
from kgcopy.pipeline.title_stage import make_titles
from kgcopy.runtime.models import OWN_FILES, Report, is_of_demo
from kgcopy.runtime.shards import using_scheduler
from kgcopy.runtime.workers import Workers
from kgcopy.tables.database import stale_copies
from warehouse.catalog import load_catalog
from warehouse.errors import InputError
from warehouse.store.changes import CHANGE_STAGES
from warehouse.store.damage import GIVEN, check_stage, find_damage
from warehouse.store.snapshots import Store
from warehouse.store.stages import count_rows, keep_input, load_table, make_stage

logger = logging.getLogger(__name__)

SLOW_TO_TRAIN = 3_000  # pairs; with more, a first build publishes its shelves before it trains the writer
APPLIED = ("titles", "tag2tag", "tag_vectors", "index", "tags", "shelves")  # the stages of `apply_model`
RETRAIN_AT = 0.1  # the share of the pairs that the writer has not been trained on


def build(store: Store, request: BuildRequest, job: str = "build") -> Report:
    if not request.catalog:
        raise InputError("A build needs --catalog. To add other files to a workspace, use `kgcopy refresh`.")
    with using_scheduler(request.scheduler), store.job():
        started = time.monotonic()
        stages, report = take_files(store.stages, request, list(INPUTS), _whole_stages(store), "build")
        stages["config"] = keep_input(store.stages, "config", (request.config or BuildConfig()).save)
        return _timed(_train_and_publish(store, job, stages, report), started)


def retrain(store: Store, request: RetrainRequest) -> Report:
    store.current()
    with using_scheduler(request.scheduler), store.job():
        started, before = time.monotonic(), store.open().stages
        kept = [*INPUTS, "config", *(name for name in before if name.startswith("writer:"))]
        stages = {name: before[name] for name in kept}
        return _timed(_train_and_publish(store, "retrain", stages, {}, before.get("writer")), started)


def refresh(store: Store, request: RefreshRequest) -> Report:
    given = [name for name in INPUTS if getattr(request, name)]
    store.current()
    with using_scheduler(request.scheduler), store.job(), HeadStart(store) as early:
        started, before = time.monotonic(), _whole_stages(store)
        damaged = _to_repair(store, before, given if request.replace else [])
        if not given and not damaged:
            raise InputError(f"A refresh needs one of {', '.join(f'--{name}' for name in INPUTS)}.")
        taken, report = take_files(store.stages, request, given, before, "replace" if request.replace else "update")
        stages = before | taken
        if damaged:
            return _timed(_repair(store, stages, report | {"repaired": damaged}), started)
        if stages["catalog"] != before["catalog"] and is_of_demo(store, before["config"]):
            report = drop_sample(store.stages, stages, with_knowledge=request.replace) | report
            if request.replace:  # the models are the sample's too
                stages = {name: stages[name] for name in INPUTS}
                stages["config"] = keep_input(store.stages, "config", BuildConfig().save)
                report |= {"relinked": count_rows(stages["catalog"], "products"), "retrained": True}
                return _timed(_train_and_publish(store, "refresh", stages, report), started)
        report |= {"relinked": _update(store, before, stages, early), "retrained": False}
        report = publish(store, "refresh", stages, report | {"retrain_due": _is_retraining_due(stages)}, early)
        if "knowledge" in given:
            report["stale"] = _count_stale(store)
        return _timed(report, started)


def apply_model(
    store: Store,
    stages: dict[str, Path],
    config: BuildConfig,
    reuse: Reuse | None = None,
    early: HeadStart | None = None,
) -> None:
    """Add the stages that follow from the model, the catalog and the knowledge. None of them trains anything."""
    home, before = store.stages, dict(stages)
    stages["titles"] = make_titles(home, stages["catalog"], stages["lexicon"], stages["knowledge"], reuse)
    runs = tag_stages.attention_runs(stages)
    stages["tag2tag"] = make_stage(home, "tag2tag", tag_stages.tag2tag, stages["mined"], stages["corpus"], runs)
    inputs = {name: stages[name] for name in tag_stages.VECTOR_INPUTS}
    stages["tag_vectors"] = make_stage(home, "tag_vectors", tag_stages.vectors, inputs)
    logger.info("Indexing the catalog")
    on_free_cores = partial(early.draft_warehouse, stages) if early else lambda: None
    stages["index"] = catalog_stages.make_index(home, stages, reuse, on_free_cores)
    logger.info("Filling the shelves")
    if not (reuse and stages["tag_vectors"] == before["tag_vectors"] and _has_same_goods(stages["catalog"], reuse)):
        inputs = {name: stages[name] for name in tag_stages.LIST_INPUTS}
        stages["tags"] = make_stage(home, "tags", tag_stages.tag_list, inputs, config.seed)
    shelving = (stages["tags"], stages["lexicon"], stages["encoder"], stages["tag_vectors"], stages["index"])
    stages["shelves"] = make_stage(home, "shelves", catalog_stages.shelves, *shelving, config.shelved_tags)


def _train_and_publish(
    store: Store, job: str, stages: dict[str, Path], report: Report, start_from: Path | None = None
) -> Report:
    config = BuildConfig.load(stages["config"])
    with Workers() as trainer:
        with Workers.one_a_core(most=2) as workers:  # their memory goes back to the system before the indexing
            learning.learn_words(store, stages, workers, config.seed)
            pairs = count_rows(stages["corpus"], "pairs")
            training = learning.start_writer(store, stages, trainer, config.writer, start_from) if pairs else None
            learning.learn_vectors(store, stages, workers, config)
        stages |= _other_models(store, stages)
        if pairs > SLOW_TO_TRAIN and "writer" not in store.current_stages():  # or there would be a writer to lose
            apply_model(store, stages, config)
            publish(store, job, stages, report)
            logger.info("Tags and shelves can be used now, while the writer trains")
        if training:
            stages["writer"] = training.result()
    if training:
        learning.log_attention(store, stages, stages["writer"], config.writer, config.sample)
    apply_model(store, stages, config)
    return publish(store, job, stages, report)


def _update(store: Store, before: dict[str, Path], stages: dict[str, Path], early: HeadStart) -> int:
    """Bring the stages up to date with their inputs, and return how many titles were linked."""
    config, is_reusable = BuildConfig.load(before["config"]), catalog_stages.is_index_current(before)
    if stages == before and is_reusable:
        return 0
    catalog, knowledge = stages["catalog"], stages["knowledge"]
    reuse = Reuse.find(catalog, knowledge, before) if is_reusable else None
    total, has_new_texts = (
        count_rows(catalog, "products"),
        any(stages[name] != before[name] for name in ("pairs", "demand")),
    )
    relinked = len(reuse.fresh) if reuse else total
    logger.info("Relinking %s of %s titles", f"{relinked:,}", f"{total:,}")
    if is_worth_it := total > sharding.SHARD and not has_new_texts:
        early.list_changes(stages)
    if has_new_texts:
        learning.read_texts(store, stages, config)
    apply_model(store, stages, config, reuse, early if is_worth_it else None)
    return relinked


def _whole_stages(store: Store) -> dict[str, Path]:
    """Return the current stages without the damaged ones, which are named."""
    stages = dict(store.current_stages().items())
    for name, folder in list(stages.items()):
        if damage := find_damage(folder):
            logger.warning("%s", damage)
            del stages[name]
    return stages


def _to_repair(store: Store, whole: dict[str, Path], replaced: list[str]) -> list[str]:
    """Return the damaged stages that a refresh can make again. A damaged input must be among the `replaced`."""
    current = store.current_stages()
    damaged = [name for name in current if name not in whole]
    for name in set(damaged).intersection(GIVEN).difference(replaced):
        check_stage(name, current[name])
    return [name for name in damaged if name not in CHANGE_STAGES]


def _repair(store: Store, stages: dict[str, Path], report: Report) -> Report:
    """Make the snapshot again with nothing reused but whole stages, training only if something learned is lost."""
    current = dict(store.current_stages().items())
    lost = {name for name in report["repaired"] if not name.startswith((OWN_FILES, "writer:"))}
    for name in set(report["repaired"]) - lost:
        logger.warning("The model %s is left out. Train it again.", name)
    has_new_texts = any(stages[name] != current[name] for name in ("pairs", "demand"))
    is_retrained = has_new_texts or not lost <= {"catalog", "knowledge", *APPLIED}
    report |= {"relinked": count_rows(stages["catalog"], "products"), "retrained": is_retrained}
    if is_retrained:
        return _train_and_publish(store, "refresh", {name: stages[name] for name in GIVEN}, report)
    apply_model(store, stages, BuildConfig.load(stages["config"]))
    return publish(store, "refresh", stages, report)


def _has_same_goods(catalog: Path, reuse: Reuse) -> bool:
    """Prices and sales leave the order of the tags as it is. In a large catalog, so does stock."""
    if len(reuse.fresh):
        return False
    return len(reuse.rows) > sharding.SHARD or load_catalog(catalog, ["on_sale"]) == load_catalog(
        reuse.catalog, ["on_sale"]
    )


def _is_retraining_due(stages: dict[str, Path]) -> bool:
    ids = load_table(stages["corpus"], "pairs", ["id"])["id"]
    trained = load_table(stages["writer"], "pairs", ["id"])["id"] if "writer" in stages else ids[:0]
    unseen = len(ids.filter(pc.invert(pc.is_in(ids, trained))))
    if is_due := unseen > RETRAIN_AT * len(ids):
        logger.info("The writer has not learned %d of the %d pairs: `kgcopy retrain` is due", unseen, len(ids))
    return is_due


def _other_models(store: Store, stages: dict[str, Path]) -> dict[str, Path]:
    """Models trained on files of their own outlive any build, and those that `train` added one on the same corpus."""
    before = {name: folder for name, folder in store.current_stages().items() if not find_damage(folder)}
    kept = {name: folder for name, folder in before.items() if name.startswith(OWN_FILES)}
    writers = {name: folder for name, folder in before.items() if name.startswith("writer:") and name not in stages}
    if writers and before.get("corpus", stages["corpus"]) != stages["corpus"]:
        logger.warning("This build leaves out %s, trained on other inputs. Train them again.", ", ".join(writers))
        return kept
    return kept | writers


def _count_stale(store: Store) -> int:
    if count := len(stale_copies(store)):
        logger.info("%s products have copy from stale knowledge: `kgcopy write --stale` redoes it", f"{count:,}")
    return count


def _timed(report: Report, started: float) -> Report:
    return report | {"seconds": round(time.monotonic() - started, 1)}
