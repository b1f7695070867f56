"""The commands that change a workspace."""

import shlex
from argparse import Namespace
from typing import Any

from kgcopy.cli.arguments import Commands, add_options, add_training_options, given, positive, training_options
from kgcopy.cli.output import note, show
from kgcopy.pipeline.config import BuildConfig
from kgcopy.pipeline.request import BuildRequest, RefreshRequest, RetrainRequest
from kgcopy.workspace import Workspace
from kgcopy.writer.config import WriterConfig

INPUTS = ("pairs", "catalog", "knowledge", "demand")
DEMO_TAGS, DEMO_SHELF = 6, 5


def add_commands(commands: Commands) -> None:
    commands.add("demo", "build from the model-written sample and show some shelves", _demo)

    build = commands.add("build", "make tags and shelves from a catalog, and a writer from any pairs", _build)
    add_options(build, BuildRequest)
    add_training_options(build)

    refresh = commands.add("refresh", "add and update products, pairs, demand or knowledge", _refresh)
    add_options(refresh, RefreshRequest)

    retrain = commands.add("retrain", "learn the vectors anew, and train the writer onward on new pairs", _retrain)
    add_options(retrain, RetrainRequest)

    commands.add("history", "list the snapshots", _history)
    rollback = commands.add("rollback", "make an earlier snapshot current", _rollback)
    rollback.add_argument("snapshot", type=positive, nargs="?", help="default: the one before the current")

    for job, parser in {"build": build, "refresh": refresh, "retrain": retrain, "rollback": rollback}.items():
        parser.set_defaults(job=job)  # a job reports its failure in JSON too


def _demo(workspace: Workspace, arguments: Namespace) -> None:
    workspace.demo()
    shelves = workspace.recall_all([tag.tag for tag in workspace.tags(DEMO_TAGS)], DEMO_SHELF)
    matches = [match for shelf in shelves for match in shelf]
    show(arguments, matches, ["tag", "rank", "title", "because"])
    where = f" --workspace {shlex.quote(arguments.workspace)}" if arguments.workspace else ""
    note(f"The sample is model-written. Try `kgcopy recall 露营{where}` or `kgcopy tags{where}`.")
    note(f"Open the page with `kgcopy serve{where}`, at http://127.0.0.1:8000.")


def _build(workspace: Workspace, arguments: Namespace) -> None:
    config = BuildConfig(arguments.seed, WriterConfig(**training_options(arguments)))
    _show_report(arguments, workspace.build(**given(arguments, BuildRequest), config=config))


def _refresh(workspace: Workspace, arguments: Namespace) -> None:
    _show_report(arguments, workspace.refresh(**given(arguments, RefreshRequest)))


def _retrain(workspace: Workspace, arguments: Namespace) -> None:
    show(arguments, [workspace.retrain(**given(arguments, RetrainRequest))], ["snapshot", "published", "seconds"])


def _show_report(arguments: Namespace, report: dict[str, Any]) -> None:
    by_input = [{"input": name, **report[name]} for name in INPUTS if name in report]
    by_input = [row for row in by_input if row["total"] or row["removed"]]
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
