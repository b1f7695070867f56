"""The verbs that add writers and measure them."""

from __future__ import annotations

from functools import partial
from typing import Any

from kgcopy.ads.service import Ads
from kgcopy.copywriting.service import Writing
from kgcopy.evaluation.results import Evaluation
from kgcopy.runtime.home import Paths, as_paths
from kgcopy.runtime.models import DEFAULT_WRITER
from kgcopy.writer.config import WriterConfig
from warehouse.errors import InputError
from warehouse.reading.options import ReadOptions

MOST_PAIRS = 3_000


class Training(Writing):
    def train(
        self,
        preset: str = "kobe",
        name: str | None = None,
        *,
        clicks: Paths = (),
        feed_tag2tag: bool = False,
        options: ReadOptions | None = None,
        **settings: Any,
    ) -> dict[str, Any]:
        """Train a writer on the workspace's pairs, publish it under `name` (by default the preset's) and report.

        `settings` are fields of `WriterConfig`. Files of `clicks` give pairs their user category.
        With `feed_tag2tag`, this writer's attention replaces the build's in tag2tag. The preset `ads` is `train_ads`.
        """
        from kgcopy.pipeline.training import train

        name = preset if name is None else name
        if preset == "ads":
            has_labels = as_paths(clicks) or any(map(settings.get, ("aspect_names", "user_names", "seed_words")))
            if has_labels or feed_tag2tag or not settings.get("attributes", True):
                raise InputError(
                    "The preset ads takes no labels and feeds no tag2tag. Leave those options out. "
                    "Its clicks go to `kgcopy ads clicks`."
                )
            return Ads(self.folder).train_ads(name=name, options=options, **settings)
        config = WriterConfig(preset, **{"thorough": True, **settings})
        return train(self._store, name, config, as_paths(clicks), options or ReadOptions(), feed_tag2tag)

    def evaluate(
        self,
        pairs: Paths = (),
        *,
        writer: str | None = None,
        most: int = MOST_PAIRS,
        checks: bool = True,
        options: ReadOptions | None = None,
    ) -> Evaluation:
        """Score a writer on up to `most` of the pairs in files, or of those it held out, and check its controls."""
        from kgcopy.copywriting.controls import writers
        from kgcopy.evaluation.evaluator import Evaluator
        from kgcopy.runtime.workers import Workers
        from warehouse.reading.pairs import read_pairs

        if most < 1:
            raise InputError(f"Cannot score {most} pairs. Give 1 or more.")
        current, name, options = self.current, writer or DEFAULT_WRITER, options or ReadOptions()
        controls = self.controls(name)
        given = read_pairs(files, options).rows if (files := as_paths(pairs)) else None
        options.check_used()
        with Workers() as workers:
            evaluator = Evaluator(current, writers(current.stages)[name], partial(self.write, writer=name), workers)
            chosen = evaluator.choose(given, most)
            return Evaluation(
                name, evaluator.scores(chosen), list(evaluator.checks(chosen, controls)) if checks else []
            )
