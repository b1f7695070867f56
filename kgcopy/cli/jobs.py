"""The commands that change a workspace."""

import shlex
from argparse import ArgumentParser, Namespace
from typing import Any

from kgcopy.cli.arguments import (
    Commands,
    add_files,
    add_read_options,
    add_scheduler,
    add_training_options,
    positive,
    read_options,
    training_options,
)
from kgcopy.cli.output import note, show
from kgcopy.pipeline.config import BuildConfig
from kgcopy.workspace import Workspace
from kgcopy.writer.config import WriterConfig

INPUTS = ("pairs", "catalog", "knowledge")
DEMO_TAGS, DEMO_SHELF = 6, 5


def add_commands(commands: Commands) -> None:
    commands.add("demo", "build from the model-written sample and show some shelves", _demo)

    build = commands.add("build", "train on pairs, index a catalog and publish a snapshot", _build)
    _add_inputs(build, required=True)
    add_training_options(build)

    refresh = commands.add("refresh", "add and update pairs, products or knowledge", _refresh)
    _add_inputs(refresh, required=False)
    refresh.add_argument("--replace", action="store_true", help="the files become the whole of their input")

    commands.add("history", "list the snapshots", _history)
    rollback = commands.add("rollback", "make an earlier snapshot current", _rollback)
    rollback.add_argument("snapshot", type=positive, nargs="?", help="default: the one before the current")

    for job, parser in {"build": build, "refresh": refresh, "rollback": rollback}.items():
        parser.set_defaults(job=job)  # a job reports its failure in JSON too


def _add_inputs(parser: ArgumentParser, required: bool) -> None:
    add_files(parser, "--pairs", "titles with expert copy", required)
    add_files(parser, "--catalog", "the products to fill shelves with", required)
    add_files(parser, "--knowledge", "encyclopedia dumps, or tables of names and descriptions")
    parser.add_argument("--force", action="store_true", help="allow removing over half of an input")
    add_read_options(parser)
    add_scheduler(parser)


def _demo(workspace: Workspace, arguments: Namespace) -> None:
    workspace.demo()
    shelves = workspace.recall_all([tag.tag for tag in workspace.tags(DEMO_TAGS)], DEMO_SHELF)
    matches = [match for shelf in shelves for match in shelf]
    show(arguments, matches, ["tag", "rank", "title", "because"])
    where = f" --workspace {shlex.quote(arguments.workspace)}" if arguments.workspace else ""
    note(f"The sample is model-written. Try `kgcopy recall 露营{where}` or `kgcopy tags{where}`.")
    note(f"Open the page with `kgcopy serve{where}`, at http://127.0.0.1:8000.")


def _build(workspace: Workspace, arguments: Namespace) -> None:
    writer = WriterConfig(**training_options(arguments))
    files = (getattr(arguments, name) for name in INPUTS)
    config, options = BuildConfig(arguments.seed, writer), read_options(arguments)
    _show_report(
        arguments,
        workspace.build(*files, config=config, force=arguments.force, options=options, scheduler=arguments.scheduler),
    )


def _refresh(workspace: Workspace, arguments: Namespace) -> None:
    files = (getattr(arguments, name) for name in INPUTS)
    options = read_options(arguments)
    report = workspace.refresh(
        *files, replace=arguments.replace, force=arguments.force, options=options, scheduler=arguments.scheduler
    )
    _show_report(arguments, report)


def _show_report(arguments: Namespace, report: dict[str, Any]) -> None:
    by_input = [{"input": name, **report[name]} for name in INPUTS if name in report]
    show(
        arguments,
        [report] if arguments.json else by_input,
        ["input", "added", "changed", "removed", "rejected", "total"],
    )


def _history(workspace: Workspace, arguments: Namespace) -> None:
    ledger = workspace.current.store.ledger()
    rows = [
        {
            **snapshot.report,
            "snapshot": snapshot.number,
            "published": snapshot.published,
            "job": snapshot.job,
            "state": ledger.state(snapshot),
            "changes": "; ".join(
                f"{name} +{counts['added']} ~{counts['changed']} -{counts['removed']}"
                for name, counts in snapshot.report.items()
                if name in INPUTS and isinstance(counts, dict)
            ),
        }
        for snapshot in ledger.snapshots.values()
    ]
    show(arguments, rows, ["snapshot", "published", "job", "state", "changes"])


def _rollback(workspace: Workspace, arguments: Namespace) -> None:
    restored = workspace.rollback(arguments.snapshot)
    show(arguments, [{"job": "rollback", "ok": True, "snapshot": restored.number}], ["snapshot"])
