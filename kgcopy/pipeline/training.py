"""The job that adds a writer to a workspace."""

from collections.abc import Sequence
from pathlib import Path

from kgcopy.pipeline import writer_stages
from kgcopy.pipeline.config import BuildConfig
from kgcopy.pipeline.jobs import apply_model
from kgcopy.pipeline.learning import log_attention
from kgcopy.pipeline.publishing import add_stages
from kgcopy.runtime.models import Report, writer_stage
from kgcopy.runtime.workers import Workers
from kgcopy.writer.config import WriterConfig
from kgcopy.writer.labels.names import check_codes
from kgcopy.writer.labels.users import read_clicks, user_codes, users_by_clicks
from warehouse.errors import InputError
from warehouse.reading.options import ReadOptions
from warehouse.store.snapshots import Stages, Store
from warehouse.store.stages import count_rows, keep_input, load_table, save_tables


def train(
    store: Store, name: str, config: WriterConfig, clicks: Sequence[Path], options: ReadOptions, feed_tag2tag: bool
) -> Report:
    def make(before: Stages) -> tuple[dict[str, Path], Report]:
        stage = writer_stage(before, name)
        if not count_rows(before["corpus"], "pairs"):
            raise InputError("There is no expert copy to train on. Add some with `kgcopy refresh --pairs FILE`.")
        users = _take_labels(store, before["corpus"], config, clicks, options)
        inputs = (before["corpus"], before["lexicon"], before["knowledge"], before["word_vectors"])
        with Workers() as workers:
            writer = workers.make(store.stages, "writer", writer_stages.writer, *inputs, config, None, users).result()
        stages = before | {stage: writer}
        if feed_tag2tag:
            build = BuildConfig.load(stages["config"])
            log_attention(store, stages, writer, config, build.sample)
            apply_model(store, stages, build)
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
