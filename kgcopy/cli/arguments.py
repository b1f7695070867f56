"""The arguments that commands share."""

import os
import re
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from typing import Any, Self, get_args

from kgcopy.runtime.open_workspace import DEFAULT_FOLDER
from kgcopy.runtime.options import REQUIRED, Option, Paths, Target, Texts, options_of
from kgcopy.workspace import Workspace
from kgcopy.writer.config import SIZES, OnDevice
from warehouse.errors import InputError
from warehouse.reading.options import DateOrder, DecimalMark, ReadOptions

Run = Callable[[Workspace, Namespace], None]

_FILE_NAME = re.compile(r"(?!https?:)[^\s，。]+\.(?:[ct]sv|txt|jsonl?|xlsx?|parquet|dat|gz|docx?|pdf|html?)", re.I)


class _CommandParser(ArgumentParser):
    """Lets a list of arguments go on after an option, as in `recall 通勤 --top 5 遮肉`."""

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> tuple[Any, list[str]]:
        given, rest = super().parse_known_args(args, namespace)
        lists = [action.dest for action in self._actions if not action.option_strings and action.nargs in ("*", "+")]
        if not lists or any(text.startswith("-") for text in rest):
            return given, rest
        setattr(given, lists[-1], [*getattr(given, lists[-1]), *rest])
        return given, []


class Commands:
    """The subcommands of a parser. The common options work before a command's name and after it."""

    def __init__(self, parser: ArgumentParser) -> None:
        self._parsers = parser.add_subparsers(required=True, metavar="COMMAND", parser_class=_CommandParser)

    @classmethod
    def of(cls, root: ArgumentParser) -> Self:
        _add_common_options(root)
        root.set_defaults(workspace=None, json=False, quiet=False)
        return cls(root)

    def add(self, name: str, summary: str, run: Run) -> ArgumentParser:
        parser = self._parser(name, summary)
        parser.set_defaults(run=run)
        return parser

    def group(self, name: str, summary: str) -> "Commands":
        return Commands(self._parser(name, summary))

    def _parser(self, name: str, summary: str) -> ArgumentParser:
        parser = self._parsers.add_parser(name, help=summary, description=summary)
        _add_common_options(parser)
        return parser


def _add_common_options(parser: ArgumentParser) -> None:
    common = parser.add_argument_group("common options", argument_default=SUPPRESS)
    common.add_argument("--workspace", metavar="DIR", help=f"default: $KGCOPY_WORKSPACE, else ./{DEFAULT_FOLDER}")
    common.add_argument("--json", action="store_true", help="print one JSON object a line")
    common.add_argument("--quiet", action="store_true", help="show no progress")


def add_options(parser: ArgumentParser, request: type) -> None:
    """Add an argument for each option of a request. The request itself checks their values."""
    for it in options_of(request):
        if it.type is ReadOptions:
            add_read_options(parser)
        elif it.flag.startswith("-"):
            parser.add_argument(it.flag, dest=it.name, **_flag_settings(it))
        else:
            nargs = "*" if it.type == Texts else "?" if it.default is None else None
            parser.add_argument(
                it.name, nargs=nargs, type=int if it.type is int else str, metavar=it.flag, help=it.help
            )


def _flag_settings(it: Option) -> dict[str, Any]:
    if it.type is bool:
        return {"action": "store_false" if it.default else "store_true", "help": it.help}
    metavar = it.metavar or {Paths: "FILE", Target: "FILE", int: "N"}.get(it.type)
    if it.repeated:
        return {"action": "append", "default": [], "metavar": metavar, "help": f"{it.help}; may be repeated"}
    if it.type in (Texts, Paths):
        return {"action": "extend", "nargs": "+", "default": [], "metavar": metavar, "help": it.help}
    return {
        "type": it.type if it.type in (int, float) else str,
        "default": it.default,
        "required": it.default is REQUIRED,
        "choices": it.choices or None,
        "metavar": metavar,
        "help": f"{it.help} (default: {it.default})" if it.default and it.default is not REQUIRED else it.help,
    } | ({} if it.alone is None else {"nargs": "?", "const": it.alone})


def given(arguments: Namespace, request: type, **instead: Any) -> dict[str, Any]:
    """Return what the user gave for the options that `add_options` added."""
    return {
        it.name: read_options(arguments) if it.type is ReadOptions else getattr(arguments, it.name)
        for it in options_of(request)
    } | instead


def add_files(parser: ArgumentParser, flag: str, holds: str, required: bool = False) -> None:
    parser.add_argument(flag, nargs="+", action="extend", default=[], metavar="FILE", required=required, help=holds)


def add_training_options(parser: ArgumentParser) -> None:
    parser.add_argument("--size", choices=["auto", *SIZES], default="auto", help="of the network")
    parser.add_argument("--epochs", type=positive, metavar="N", help="default: to suit the corpus and the device")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    if parser.get_default("device") is None:  # a command that also writes has it already
        add_options(parser, OnDevice)


def training_options(arguments: Namespace) -> dict[str, Any]:
    """Return fields of `WriterConfig`."""
    return {name: getattr(arguments, name) for name in ("size", "epochs", "seed", "device")}


def add_read_options(parser: ArgumentParser) -> None:
    reading = parser.add_argument_group("for files that do not speak for themselves")
    reading.add_argument(
        "--column", action="append", default=[], type=assignment, metavar="FIELD=COLUMN", help="such as title=卖点"
    )
    reading.add_argument("--sheet", metavar="NAME", help="read only this sheet")
    reading.add_argument("--encoding", metavar="NAME", help="of text that is not Unicode or GBK, such as big5")
    reading.add_argument("--date-order", choices=get_args(DateOrder), help="settles 01/02/2024")
    reading.add_argument("--decimal", choices=get_args(DecimalMark), help="settles 1.299")


def read_options(arguments: Namespace) -> ReadOptions:
    return ReadOptions(
        dict(arguments.column), arguments.sheet, arguments.encoding, arguments.date_order, arguments.decimal
    )


def check_typed(texts: list[str], may_name_files: bool = False) -> None:
    """Refuse a file, which would otherwise be taken for a text. A buyer's message `may_name_files` of their own."""
    for text in texts:
        if os.path.isfile(text):  # noqa: PTH113 (Path.is_file raises for a long text)
            raise InputError(f"{text} is a file. Give it as --input {text}.")
        if _FILE_NAME.fullmatch(text) and not may_name_files:
            raise InputError(f"{text} is no text, nor a file that exists. Give the text itself, or --input FILE.")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def assignment(text: str) -> tuple[str, str]:
    name, sign, value = text.partition("=")
    if not sign:
        raise ArgumentTypeError(f"{text!r} has no =")
    return name, value
