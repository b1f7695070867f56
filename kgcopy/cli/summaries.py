"""The command for summaries."""

import re
import sys
from argparse import Namespace
from collections import Counter
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory

from kgcopy.cli.arguments import (
    Commands,
    add_options,
    add_training_options,
    check_typed,
    given,
    positive,
    read_options,
    training_options,
)
from kgcopy.cli.output import note, show
from kgcopy.summaries.request import MOST_CHARACTERS, MOST_PAIRS, SummarizeRequest, SummaryScores
from kgcopy.summaries.service import SAMPLE_FILE
from kgcopy.workspace import Workspace
from warehouse.errors import InputError


def add_commands(commands: Commands) -> None:
    parser = commands.add("summarize", "summarize news stories and product pages, or learn to", _run)
    add_options(parser, SummarizeRequest)
    parser.add_argument("--sample", action="store_true", help="use the sample as the input, or with --train")
    parser.add_argument(
        "--train",
        nargs="*",
        action="extend",
        metavar="FILE",
        help="learn from texts with summaries; with no file, from the workspace's pairs that have details",
    )
    parser.add_argument("--most", type=positive, default=MOST_PAIRS, metavar="N", help="train on a sample of N pairs")
    add_training_options(parser)


def _run(workspace: Workspace, arguments: Namespace) -> None:
    (_summarize if arguments.train is None else _train)(workspace, arguments)


def _summarize(workspace: Workspace, arguments: Namespace) -> None:
    if (arguments.most, arguments.size, arguments.epochs, arguments.seed) != (MOST_PAIRS, "auto", None, 0):
        raise InputError("--most, --size, --epochs and --seed are for training. Add --train, or leave them out.")
    files = arguments.input + [SAMPLE_FILE] * arguments.sample
    if not (arguments.texts or files):
        raise InputError("There is nothing to summarize. Give a text, --input FILE or --sample.")
    check_typed(arguments.texts)
    texts = [_text(text, arguments) for text in arguments.texts]
    rows = workspace.summarize_each(**given(arguments, SummarizeRequest, texts=texts, input=files))
    if arguments.out and not arguments.json:
        declined = Counter(row.summary is None for row in rows)
        note(f"Wrote {declined[False]:,} summaries to {arguments.out}, and declined {declined[True]:,} texts.")
    else:
        show(arguments, rows, ["id", "title"] * bool(files) + ["summary", "method", "reason"])


def _text(argument: str, arguments: Namespace) -> str:
    if re.fullmatch("https?://[!-~]+", argument, re.I):
        raise InputError(f"{argument} is no text, and no page is fetched. Give the text itself, or --input FILE.")
    if argument != "-":
        return argument
    if len(data := sys.stdin.buffer.read(4 * MOST_CHARACTERS + 1)) > 4 * MOST_CHARACTERS:
        raise InputError(f"Standard input has over {MOST_CHARACTERS:,} characters. For many texts, use --input FILE.")
    from warehouse.reading.streams import open_text

    with TemporaryDirectory() as folder:
        (path := Path(folder, "standard input")).write_bytes(data)
        with open_text(path, read_options(arguments)) as stream:
            return stream.read()


def _train(workspace: Workspace, arguments: Namespace) -> None:
    arguments.job = "summarize"
    if any(getattr(arguments, name) for name in ("texts", "input", "title", "method", "length", "out", "scheduler")):
        raise InputError("--train only trains. Name its files right after it, and summarize in another command.")
    files = arguments.train + [SAMPLE_FILE] * arguments.sample
    report = workspace.train_summaries(
        files, most=arguments.most, options=read_options(arguments), **training_options(arguments)
    )
    show(arguments, [report] if arguments.json else report["scores"], [field.name for field in fields(SummaryScores)])
    note(f"Trained on {report['pairs']:,} pairs. The default is now {report['method']}, the best on those held out.")
