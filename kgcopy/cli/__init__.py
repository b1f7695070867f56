"""The `kgcopy` command. Each module here adds the commands of one topic."""

import argparse
import errno
import io
import logging
import os
import sys
from collections.abc import Sequence

from kgcopy.cli import curate, jobs, market, shelves, tables, writing
from kgcopy.cli.arguments import Commands
from kgcopy.logs import log_to_stderr
from kgcopy.workspace import Workspace
from warehouse.errors import BusyError, InputError

FAILED, BAD_INPUT, BUSY, INTERRUPTED = 1, 2, 75, 130  # 75 is the usual "try again later"


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        "kgcopy", description="Mine tags from expert copy, fill their shelves, write copy."
    )
    commands = Commands.of(parser)
    for topic in (jobs, shelves, curate, market, writing, tables):
        topic.add_commands(commands)
    arguments = parser.parse_args(argv)
    log_to_stderr(logging.WARNING if arguments.quiet else logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        arguments.run(Workspace(arguments.workspace), arguments)
        sys.stdout.flush()
    except InputError as error:
        return _fail(error, BAD_INPUT)
    except BusyError as error:
        return _fail(error, BUSY)
    except KeyboardInterrupt:
        return _fail("Interrupted. Run the same command to resume.", INTERRUPTED)
    except OSError as error:
        if error.errno != errno.EPIPE:
            return _fail(error, FAILED)
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # `| head` has seen enough
    return 0


def _fail(message: object, code: int) -> int:
    print(f"error: {message}", file=sys.stderr)
    return code
