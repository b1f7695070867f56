"""The `kgcopy` command. Each module here adds the commands of one topic."""

import argparse
import errno
import io
import logging
import os
import sys
from collections.abc import Sequence

from kgcopy.cli import (
    ads,
    checking,
    curate,
    describing,
    inspecting,
    jobs,
    market,
    rankings,
    replies,
    serve,
    shelves,
    summaries,
    tables,
    training,
    writing,
)
from kgcopy.cli.arguments import Commands
from kgcopy.cli.output import show
from kgcopy.logs import log_to_stderr
from kgcopy.workspace import Workspace
from warehouse.errors import BusyError, InputError, JobError, check_text

FAILED, BAD_INPUT, BUSY, INTERRUPTED = 1, 2, 75, 130  # 75 is the usual "try again later"
RESUME = "Interrupted. Run the same command to resume."


class _ShowVersion(argparse.Action):
    """Looks the version up only when asked, which spares every other command the import."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"kgcopy {version('kgcopy')}")
        parser.exit()


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        "kgcopy",
        description="Mine tags from expert copy and fill their shelves; write copy, ads, summaries and replies.",
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    commands = Commands.of(parser)
    topics = (
        jobs,
        shelves,
        curate,
        market,
        rankings,
        inspecting,
        writing,
        checking,
        describing,
        training,
        summaries,
        ads,
        replies,
        serve,
        tables,
    )
    for topic in topics:
        topic.add_commands(commands)
    arguments = parser.parse_args(argv)
    log_to_stderr(logging.WARNING if arguments.quiet else logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        workspace = Workspace(arguments.workspace)
        for text in (*(sys.argv[1:] if argv is None else argv), str(workspace.folder)):
            check_text(text)
        arguments.run(workspace, arguments)
        sys.stdout.flush()
    except InputError as error:
        return _fail(arguments, error, BAD_INPUT)
    except BusyError as error:
        return _fail(arguments, error, BUSY)
    except JobError as error:
        return _fail(arguments, error, FAILED)
    except KeyboardInterrupt:
        return _fail(arguments, RESUME, INTERRUPTED)
    except OSError as error:
        if error.errno != errno.EPIPE:
            return _fail(arguments, error, FAILED)
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # `| head` has seen enough
    except Exception as error:
        if str(error) == "Query interrupted":  # DuckDB's form of Ctrl-C
            return _fail(arguments, RESUME, INTERRUPTED)
        _fail(arguments, repr(error), FAILED)  # a scheduler still gets its report
        raise
    return 0


def _fail(arguments: argparse.Namespace, message: object, code: int) -> int:
    print(f"error: {message}", file=sys.stderr)
    if arguments.json and "job" in arguments:
        report = {"job": arguments.job, "ok": False, "exit_code": code, "error": str(message)}
        show(arguments, [report], list(report))
    return code
