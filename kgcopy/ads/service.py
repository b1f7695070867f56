"""The verbs for ads."""

import logging
import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from kgcopy.ads.config import ADS_WRITER, TUNED, TuningConfig
from kgcopy.ads.records import Ad, AdRequest, Scored
from kgcopy.copywriting.request import check_known
from kgcopy.runtime.home import Base, Paths, Texts, as_paths, as_texts, export_target
from kgcopy.runtime.models import DEMO, SAMPLE, check_replaceable, is_of_demo
from kgcopy.writer.config import DEVICES, WriterConfig
from warehouse.errors import InputError, check_text
from warehouse.reading.options import ReadOptions

logger = logging.getLogger(__name__)

DEMO_PAGES = {
    "青禾304不锈钢保温杯 便携 礼盒装 纯色": "304不锈钢材质，弹跳杯盖，长效锁温。适合通勤。",
    "山屿帆布双肩包 复古 简约 新款": "帆布材质，独立夹层，防泼水。适合旅行。",
}


class Ads(Base):
    def train_ads(
        self, pairs: Paths = (), name: str = ADS_WRITER, *, options: ReadOptions | None = None, **settings: Any
    ) -> dict[str, Any]:
        """Train the `ads` preset on pages and their ads, from files or else the workspace's pairs, and publish it.

        `settings` are fields of `WriterConfig`.
        """
        from kgcopy.ads.jobs import train

        return train(self._store, name, as_paths(pairs), options or ReadOptions(), WriterConfig("ads", **settings))

    def train_clicks(self, files: Paths, *, options: ReadOptions | None = None) -> dict[str, Any]:
        """Train the click model on reports of impressions and clicks, and publish it in place of any earlier one."""
        from kgcopy.ads.jobs import train_clicks

        if not (paths := as_paths(files)):
            raise InputError("There are no clicks to learn from. Give a file of texts, impressions and clicks.")
        return train_clicks(self._store, paths, options or ReadOptions())

    def tune(self, writer: str = ADS_WRITER, name: str | None = None, **settings: Any) -> dict[str, Any]:
        """Tune any writer toward the click model, and publish it under `name`: by default its own with `-tuned`.

        `settings` are fields of `TuningConfig`. The report compares the two writers on held-out pages.
        """
        from kgcopy.ads.jobs import tune

        self._warn_if_simulated(writer)
        return tune(self._store, writer, writer + TUNED if name is None else name, TuningConfig(**settings))

    def write_ads(self, titles: Texts = (), input: Paths = (), **settings: Any) -> list[Ad]:
        """Return what `write_ads_each` yields, as a list."""
        return list(self.write_ads_each(titles, input, **settings))

    def write_ads_each(
        self,
        titles: Texts = (),
        input: Paths = (),
        *,
        body: str | None = None,
        ids: Texts = (),
        writer: str = ADS_WRITER,
        n: int = 1,
        raw: bool = False,
        device: str = "auto",
        options: ReadOptions | None = None,
        out: str | os.PathLike[str] | None = None,
        scheduler: str | None = None,
    ) -> Iterator[Ad]:
        """Write up to `n` ads for each page: a title with its `body`, the catalog's `ids`, and the rows of files.

        The work is done and logged as a run before this returns.
        """
        import pyarrow as pa

        from kgcopy.ads.kit import Kit
        from kgcopy.ads.runs import ads_run, export_ads, read_ads
        from kgcopy.runtime.records import Products
        from warehouse.reading.sifting import with_columns

        check_known("device", device, DEVICES)
        request = AdRequest(writer, n, raw)
        products = Products(as_texts(titles), as_texts(ids), as_paths(input), False, options or ReadOptions())
        if body is not None and len(products.titles) != 1:
            raise InputError(f"A body belongs to one title, not {len(products.titles)}. Put several pages in a file.")
        target = export_target(out, products.files)
        Kit.find(self._stages(), writer)  # an empty workspace lacks a writer, not a build
        self._warn_if_simulated(writer)
        current = self.current
        pages = products.records(current)
        typed = next(pages)
        typed = with_columns(typed, details=pa.array([body and check_text(body)] * len(typed), pa.string()))
        run = ads_run(current, chain([typed], pages), request, device, scheduler)
        if target:
            export_ads(run, target)
        return read_ads(run)

    def score_ads(
        self,
        texts: Texts = (),
        input: Paths = (),
        *,
        options: ReadOptions | None = None,
        out: str | os.PathLike[str] | None = None,
    ) -> list[Scored]:
        """Return the click model's prediction and rank for typed texts and those in files, in the order given."""
        import pyarrow as pa

        from kgcopy.ads.clicks import ClickModel
        from kgcopy.ads.kit import find_clicks
        from kgcopy.ads.scoring import Text, read_texts, score_texts
        from warehouse.export import export_table

        files, options = as_paths(input), options or ReadOptions()
        target = export_target(out, files)
        model = ClickModel.load(find_clicks(self._stages()))
        self._warn_if_simulated()
        typed = [Text(text) for text in as_texts(texts)]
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

        store, names = self._store, (ADS_WRITER, ADS_WRITER + TUNED)
        check_replaceable(store, self._models(*names))
        jobs.train(store, ADS_WRITER, [SAMPLE / "ads.csv"], ReadOptions(), WriterConfig("ads", size="tiny"), DEMO)
        jobs.train_clicks(store, [SAMPLE / "simulated_clicks.csv"], ReadOptions(), DEMO)
        jobs.tune(store, *names, TuningConfig(pages=400), DEMO)
        cases = ((name, title, body) for title, body in DEMO_PAGES.items() for name in names)
        return [(name, ad) for name, title, body in cases for ad in self.write_ads(title, body=body, writer=name)]

    def _warn_if_simulated(self, writer: str = "") -> None:
        clicks, judged = self._models(writer)
        if is_of_demo(self._store, clicks) and not is_of_demo(self._store, judged):
            logger.warning("This predicts from the demo's simulated clicks. Give yours to `kgcopy ads clicks FILE`.")

    def _models(self, *names: str) -> list[Path | None]:
        """Return the stages of the click model and of the named writers."""
        from kgcopy.ads.kit import CLICKS_STAGE
        from kgcopy.copywriting.controls import writers

        stages = self._stages()
        return [stages.get(CLICKS_STAGE), *map(writers(stages).get, names)]
