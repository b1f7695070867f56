"""The verbs that change snapshots."""

from collections.abc import Callable
from typing import Any

from kgcopy.pipeline.config import BuildConfig
from kgcopy.pipeline.request import BuildRequest, RefreshRequest, RetrainRequest
from kgcopy.runtime.models import DEMO, SAMPLE, MakeStages, Report
from kgcopy.runtime.open_workspace import OpenWorkspace
from kgcopy.runtime.options import Paths, as_paths, takes
from kgcopy.writer.config import WriterConfig
from warehouse.errors import InputError
from warehouse.reading.options import ReadOptions
from warehouse.store.snapshots import Snapshot, Store


class Jobs:
    def __init__(self, workspace: OpenWorkspace, train_ads: Callable[..., Report]) -> None:
        self._workspace, self._train_ads = workspace, train_ads

    @takes(BuildRequest)
    def build(self, request: BuildRequest) -> Report:
        """Train on these files alone, publish a snapshot and return a report."""
        from kgcopy.pipeline import jobs

        return jobs.build(self._workspace.store, request)

    def demo(self) -> Report:
        """Build from the model-written sample that ships with kgcopy."""
        if any(snapshot.job != DEMO for snapshot in self.history()):
            folder = self._workspace.folder
            raise InputError(f"{folder} holds your own data. Give the demo another folder with --workspace.")
        from kgcopy.pipeline import jobs

        catalog, config = [SAMPLE / "catalog.csv", SAMPLE / "rankings.csv"], BuildConfig(sample=500)
        request = BuildRequest(SAMPLE / "pairs.jsonl", catalog, SAMPLE / "knowledge.csv", config=config, force=True)
        return jobs.build(self._workspace.store, request, job=DEMO)

    @takes(RefreshRequest)
    def refresh(self, request: RefreshRequest) -> Report:
        """Add and update by id or, with `replace`, make the files the whole of their input. Nothing is trained."""
        from kgcopy.pipeline import jobs

        return jobs.refresh(self._workspace.store, request)

    @takes(RetrainRequest)
    def retrain(self, request: RetrainRequest) -> Report:
        """Learn words and vectors anew from all that the workspace holds, and train its writer onward."""
        from kgcopy.pipeline import jobs

        return jobs.retrain(self._workspace.store, request)

    def train(
        self,
        preset: str = "kobe",
        name: str | None = None,
        *,
        clicks: Paths = (),
        feed_tag2tag: bool = False,
        options: ReadOptions | None = None,
        **settings: Any,
    ) -> Report:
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
            return self._train_ads(name=name, options=options, **settings)
        config = WriterConfig(preset, **{"thorough": True, **settings})
        return train(self._workspace.store, name, config, as_paths(clicks), options or ReadOptions(), feed_tag2tag)

    def history(self) -> list[Snapshot]:
        return list(self._workspace.store.ledger().snapshots.values())

    def rollback(self, snapshot: int | None = None) -> Snapshot:
        """Make an earlier snapshot current: by default the one that the current snapshot replaced."""
        from kgcopy.tables.database import switch_to

        store = self._workspace.store
        store.current()
        with store.job():
            ledger = store.ledger().rolled_back(snapshot)
            switch_to(store, ledger)
            return ledger.find()


def add_stages(store: Store, job: str, make: MakeStages) -> Report:
    """`publishing.add_stages`, for the features. It is imported when called, so that other commands start quickly."""
    from kgcopy.pipeline import publishing

    return publishing.add_stages(store, job, make)


def migrate(store: Store) -> None:
    from kgcopy.pipeline import migration

    migration.migrate(store)
