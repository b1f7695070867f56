"""The verbs for ads."""

import logging
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from kgcopy.ads.config import ADS_WRITER, PRETRAINED_WRITER, TUNED, TuningConfig
from kgcopy.ads.request import Ad, AdRequest, Scored, ScoreRequest, TuneRequest
from kgcopy.runtime.models import DEMO, SAMPLE, AddStages, check_replaceable, is_of_demo
from kgcopy.runtime.open_workspace import OpenWorkspace
from kgcopy.runtime.options import Paths, as_paths, takes
from kgcopy.writer.config import WriterConfig
from warehouse.errors import InputError
from warehouse.reading.options import ReadOptions

logger = logging.getLogger(__name__)

DEMO_PAGES = {
    "青禾304不锈钢保温杯 便携 礼盒装 纯色": "304不锈钢材质，弹跳杯盖，长效锁温。适合通勤。",
    "山屿帆布双肩包 复古 简约 新款": "帆布材质，独立夹层，防泼水。适合旅行。",
}


class Ads:
    def __init__(self, workspace: OpenWorkspace, add_stages: AddStages) -> None:
        self._workspace, self._add_stages = workspace, add_stages

    def train_ads(
        self,
        pairs: Paths = (),
        name: str | None = None,
        *,
        pretrained: str | None = None,
        options: ReadOptions | None = None,
        **settings: Any,
    ) -> dict[str, Any]:
        """Train a writer on pages and their ads, from files or else the workspace's pairs, and publish it.

        It is the `ads` preset, or starts from the `pretrained` model of this hub id or folder. `settings` are fields
        of `WriterConfig`.
        """
        from kgcopy.ads.jobs import train

        store, config = self._workspace.store, WriterConfig("ads", **settings)
        if pretrained and (folder := Path(pretrained).expanduser()).is_dir():
            pretrained = str(folder.resolve())
        name = (PRETRAINED_WRITER if pretrained else ADS_WRITER) if name is None else name
        job = train(store, name, as_paths(pairs), options or ReadOptions(), config, pretrained)
        return self._add_stages(store, "ads train", job)

    def train_clicks(self, files: Paths, *, options: ReadOptions | None = None) -> dict[str, Any]:
        """Train the click model on reports of impressions and clicks, and publish it in place of any earlier one."""
        from kgcopy.ads.jobs import train_clicks

        if not (paths := as_paths(files)):
            raise InputError("There are no clicks to learn from. Give a file of texts, impressions and clicks.")
        store = self._workspace.store
        return self._add_stages(store, "ads clicks", train_clicks(store, paths, options or ReadOptions()))

    @takes(TuneRequest)
    def tune(self, request: TuneRequest) -> dict[str, Any]:
        """Tune any writer toward the click model, and publish it under `name`: by default its own with `-tuned`.

        With `pretrained`, that model first learns the `pairs` and is published as the `writer`. The report compares
        the two writers on held-out pages.
        """
        from kgcopy.ads.jobs import tune
        from kgcopy.ads.kit import find_clicks

        writer = request.writer
        if request.pretrained:
            find_clicks(self._workspace.stages)
            start = {name: getattr(request, name) for name in ("pretrained", "options", "seed", "device")}
            writer = self.train_ads(request.pairs, writer, **start)["writer"]
        elif request.pairs:
            raise InputError("A writer is tuned on the pairs that it learned. --pairs goes with --pretrained.")
        self._warn_if_simulated(writer := writer or ADS_WRITER)
        store, name = self._workspace.store, writer + TUNED if request.name is None else request.name
        return self._add_stages(store, "ads tune", tune(store, writer, name, request.part(TuningConfig)))

    @takes(AdRequest)
    def write_ads(self, request: AdRequest) -> list[Ad]:
        """Return what `write_ads_each` yields, as a list."""
        self._warn_if_simulated(request.writer or "")
        return list(self._write(request))

    @takes(AdRequest)
    def write_ads_each(self, request: AdRequest) -> Iterator[Ad]:
        """Write up to `n` ads for each page: a title with its `body`, the catalog's `ids`, and the rows of files.

        The work is done and logged as a run before this returns.
        """
        self._warn_if_simulated(request.writer or "")
        return self._write(request)

    def _write(self, request: AdRequest) -> Iterator[Ad]:
        import pyarrow as pa

        from kgcopy.ads.runs import ads_run, export_ads, read_ads
        from kgcopy.runtime.records import product_records
        from warehouse.reading.sifting import with_columns

        target = request.target(request.input)
        stages = self._workspace.current.stages if request.ids else self._workspace.stages
        pages = product_records(stages, request.titles, request.ids, request.input, request.options)
        typed = next(pages)
        typed = with_columns(typed, details=pa.array([request.body] * len(typed), pa.string()))
        run = ads_run(self._workspace.store, chain([typed], pages), request)
        if target:
            export_ads(run, target)
        return read_ads(run)

    @takes(ScoreRequest)
    def score_ads(self, request: ScoreRequest) -> list[Scored]:
        """Return the click model's prediction and rank for typed texts and those in files, in the order given."""
        import pyarrow as pa

        from kgcopy.ads.clicks import ClickModel
        from kgcopy.ads.kit import find_clicks
        from kgcopy.ads.scoring import Text, read_texts, score_texts
        from warehouse.export import export_table

        files, options = as_paths(request.input), request.options
        target = request.target(files)
        model = ClickModel.load(find_clicks(self._workspace.stages))
        self._warn_if_simulated()
        typed = [Text(text) for text in request.texts]
        if not all(text.headline.strip() for text in typed):
            raise InputError("A text is blank. Give it words, or leave it out.")
        ads = [*typed, *read_texts(files, options)]
        options.check_used()
        scored = score_texts(model, ads)
        if target:
            export_table(pa.Table.from_pylist(list(map(vars, scored))), target)
        return scored

    def demo_ads(self) -> list[tuple[str, Ad]]:
        """Train and tune on the model-written sample and its simulated clicks. Return each writer's name and ads."""
        from kgcopy.ads import jobs

        store, names = self._workspace.store, (ADS_WRITER, ADS_WRITER + TUNED)
        check_replaceable(store, self._models(*names))
        tiny = WriterConfig("ads", size="tiny")
        self._add_stages(store, DEMO, jobs.train(store, ADS_WRITER, [SAMPLE / "ads.csv"], ReadOptions(), tiny))
        self._add_stages(store, DEMO, jobs.train_clicks(store, [SAMPLE / "simulated_clicks.csv"], ReadOptions()))
        self._add_stages(store, DEMO, jobs.tune(store, *names, TuningConfig(pages=400)))
        cases = ((name, title, body) for title, body in DEMO_PAGES.items() for name in (None, *names))
        return [
            (name or "composed", ad)
            for name, title, body in cases
            for ad in self._write(AdRequest([title], body=body, writer=name))
        ]

    def _warn_if_simulated(self, writer: str = "") -> None:
        clicks, judged = self._models(writer)
        if is_of_demo(self._workspace.store, clicks) and not is_of_demo(self._workspace.store, judged):
            logger.warning("This predicts from the demo's simulated clicks. Give yours to `kgcopy ads clicks FILE`.")

    def _models(self, *names: str) -> list[Path | None]:
        """Return the stages of the click model and of the named writers."""
        from kgcopy.ads.kit import CLICKS_STAGE, ad_writers

        stages = self._workspace.stages
        return [stages.get(CLICKS_STAGE), *map(ad_writers(stages).get, names)]
