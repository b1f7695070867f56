"""The stages that add an ad writer, a click model or a tuned writer. None needs a build."""

import json
import logging
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import pyarrow as pa

from kgcopy.ads.config import ADS_WRITER, TuningConfig
from kgcopy.ads.examples import COLUMNS, TEXTS, ad_texts, read_examples
from kgcopy.ads.impressions import read_impressions
from kgcopy.ads.kit import CLICKS_STAGE, Kit, ad_writer_stage, ad_writers, find_clicks
from kgcopy.guard.law import Law
from kgcopy.runtime.models import MakeStages, Report
from kgcopy.runtime.workers import Workers
from kgcopy.writer.config import WriterConfig
from kgcopy.writer.training.from_texts import shop_segmenter
from knowledge.text.segmenter import open_segmenter
from warehouse.errors import InputError
from warehouse.reading.options import ReadOptions
from warehouse.store.snapshots import Stages, Store
from warehouse.store.stages import load_table, make_stage, training_input

logger = logging.getLogger(__name__)

REPORT_FILE = "report.json"
LEAST_ACCURACY = 0.53


def train(
    store: Store,
    name: str,
    files: Sequence[Path],
    options: ReadOptions,
    config: WriterConfig,
    pretrained: str | None = None,
) -> MakeStages:
    if pretrained and not find_spec("transformers"):
        raise InputError("A pretrained writer needs the library transformers. Run `pip install 'kgcopy[pretrained]'`.")
    given = read_examples(files, options) if files else None
    options.check_used()

    def make(before: Stages) -> tuple[dict[str, Path], Report]:
        stage = ad_writer_stage(before, name, True, bool(pretrained))
        texts = _stored_texts(before, bool(pretrained)) if given is None else ad_texts(given)
        with training_input(store.stages, "texts", texts=texts) as kept, Workers() as workers:
            inputs = (kept, before.get("lexicon"), config, pretrained)
            writer = workers.make(store.stages, "ad_writer", _ad_writer, *inputs).result()
        titles = len(texts) - texts["kind"].null_count
        counts = {"titles": titles, "bodies": len(texts) - titles}
        return {stage: writer}, {"writer": name, "preset": pretrained or config.preset, **counts}

    return make


def train_clicks(store: Store, files: Sequence[Path], options: ReadOptions) -> MakeStages:
    read = read_impressions(files, options)
    options.check_used()

    def make(before: Stages) -> tuple[dict[str, Path], Report]:
        with training_input(store.stages, "impressions", ads=read.rows) as kept:
            model = make_stage(store.stages, "clicks", _click_model, kept)
        report = _report(model) | {"rejected": len(read.rejects)}
        if (report["accuracy"] or 0) < LEAST_ACCURACY:
            logger.warning("The model does no better than chance on ads it has not seen. Do not tune toward it yet.")
        return {CLICKS_STAGE: model}, report

    return make


def tune(store: Store, writer: str, name: str, config: TuningConfig) -> MakeStages:
    def make(before: Stages) -> tuple[dict[str, Path], Report]:
        kit, clicks = Kit.find(before, writer), find_clicks(before)
        stage = ad_writer_stage(before, name, kit.lexicon == kit.writer, kit.is_pretrained)
        with Workers() as workers:
            tuned = workers.make(store.stages, "tuned", _tuned, kit, clicks, Law.load(store.root), config).result()
        report: Report = {"writer": name, "tuned_from": writer, "gamma": config.gamma} | _report(tuned)
        if report["predicted_gain"] <= 0 or report["reward_after"] <= report["reward_before"]:
            logger.warning("Tuning won no sound gain in clicks. Keep to %s, or try other --epochs or --gamma.", writer)
        return {stage: tuned}, report

    return make


def _stored_texts(stages: Stages, is_pretrained: bool) -> pa.Table:
    """A pretrained model learns the ads that the usual writer did, if there is one."""
    if is_pretrained and (usual := ad_writers(stages).get(ADS_WRITER)):
        return load_table(usual, "pairs", ["title", "details", "copy", "kind"]).rename_columns(TEXTS.names)
    if "pairs" not in stages:
        raise InputError("The workspace has no pairs. Give pages and their ads with --pairs FILE.")
    return ad_texts(load_table(stages["pairs"], "pairs", COLUMNS))


def _ad_writer(folder: Path, texts: Path, lexicon: Path | None, config: WriterConfig, pretrained: str | None) -> None:
    from kgcopy.ads.training import train_ad_writer

    segmenter = open_segmenter(lexicon) if lexicon else shop_segmenter()
    train_ad_writer(folder, load_table(texts, "texts"), segmenter, config, pretrained)


def _click_model(folder: Path, impressions: Path) -> None:
    from kgcopy.ads.click_training import fit_clicks

    fit = fit_clicks(load_table(impressions, "ads"))
    fit.model.save(folder)
    accuracy = fit.accuracy and round(fit.accuracy, 3)
    _save_report(folder, {"ads": fit.ads, "tests": fit.groups, "accuracy": accuracy})


def _tuned(folder: Path, kit: Kit, clicks: Path, law: Law, config: TuningConfig) -> None:
    from kgcopy.ads.clicks import ClickModel
    from kgcopy.ads.training import tune_writer

    _save_report(folder, tune_writer(folder, kit, ClickModel.load(clicks), law, config))


def _save_report(folder: Path, report: Report) -> None:
    (folder / REPORT_FILE).write_text(json.dumps(report), "utf-8")


def _report(folder: Path) -> Report:
    return json.loads((folder / REPORT_FILE).read_bytes())
