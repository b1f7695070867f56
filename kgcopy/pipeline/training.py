"""The job that adds a writer to a workspace."""

from collections.abc import Sequence
from pathlib import Path

from kgcopy.pipeline import tag_stages, writer_stages
from kgcopy.pipeline.config import BuildConfig
from kgcopy.pipeline.jobs import apply_model
from kgcopy.pipeline.publishing import add_stages
from kgcopy.runtime.models import Report, writer_stage
from kgcopy.runtime.workers import Workers
from kgcopy.writer.config import WriterConfig
from kgcopy.writer.labels.names import check_codes
from kgcopy.writer.labels.users import read_clicks, user_codes, users_by_clicks
from warehouse.reading.options import ReadOptions
from warehouse.store.snapshots import Stages, Store
from warehouse.store.stages import keep_input, load_table, make_stage, save_tables


def train(
    store: Store, name: str, config: WriterConfig, clicks: Sequence[Path], options: ReadOptions, feed_tag2tag: bool
) -> Report:
    def make(before: Stages) -> tuple[dict[str, Path], Report]:
        stage = writer_stage(before, name)
        users = _take_labels(store, before["corpus"], config, clicks, options)
        inputs = (before["corpus"], before["lexicon"], before["knowledge"], before["word_vectors"])
        with Workers() as workers:
            writer = workers.make(store.stages, "writer", writer_stages.writer, *inputs, config, None, users).result()
            stages = before | {stage: writer}
            if feed_tag2tag:
                _feed_tag2tag(store, workers, stages, writer, config)
        return stages, {"writer": name, "preset": config.preset, "fed_tag2tag": feed_tag2tag}

    store.current()
    return add_stages(store, "train", make)


def _take_labels(
    store: Store, corpus: Path, config: WriterConfig, clicks: Sequence[Path], options: ReadOptions
) -> Path | None:
    """Refuse what is wrong before training starts, and return the stage of the user categories that clicks give."""
    pairs = load_table(corpus, "pairs", ["id", "title", "copy", "aspect", "user"])
    users = users_by_clicks(pairs, read_clicks(clicks, options)) if clicks else None
    options.check_used()
    check_codes("aspect", pairs["aspect"], config.aspect_names)
    check_codes("user", user_codes(pairs, users), config.user_names)
    return users and keep_input(store.stages, "users", lambda folder: save_tables(folder, users=users))


def _feed_tag2tag(store: Store, workers: Workers, stages: dict[str, Path], writer: Path, config: WriterConfig) -> None:
    """Log this writer's attention in place of the build's, and remake all that follows from tag2tag."""
    build = BuildConfig.load(stages["config"])
    sample = (stages["catalog"], stages["titles"], stages["lexicon"], stages["knowledge"])
    pending = {
        "expert": workers.make(store.runs, "expert", writer_stages.expert_run, writer, stages["corpus"], config.device),
        "generated": workers.make(
            store.runs, "generated", writer_stages.generated_run, writer, *sample, build.sample, config
        ),
    }
    runs = {source: run.result() for source, run in pending.items()}
    stages |= runs | {"tag2tag": make_stage(store.stages, "tag2tag", tag_stages.tag2tag, stages["mined"], runs)}
    apply_model(store, stages, build, reuse=None)
