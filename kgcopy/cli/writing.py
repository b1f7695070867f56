"""The commands that work on titles."""

from argparse import Namespace

from kgcopy.cli.arguments import Commands, add_files, add_read_options, read_options
from kgcopy.cli.output import show
from kgcopy.workspace import Workspace


def add_commands(commands: Commands) -> None:
    link = commands.add("link", "show the entities that a title mentions", _link)
    link.add_argument("titles", nargs="+", metavar="TITLE")

    write = commands.add("write", "write copy for titles", _write)
    write.add_argument("titles", nargs="*", metavar="TITLE")
    add_files(write, "--input", "a catalog to write for")
    add_read_options(write)


def _link(workspace: Workspace, arguments: Namespace) -> None:
    columns = ["mention", "entity", "sense", "kind", "score", "description"]
    show(arguments, workspace.link(arguments.titles), ["title"] * (len(arguments.titles) > 1) + columns)


def _write(workspace: Workspace, arguments: Namespace) -> None:
    show(
        arguments,
        workspace.write(arguments.titles, arguments.input, read_options(arguments)),
        ["title", "copy", "reason"],
    )
