"""The commands that work on titles."""

from argparse import Namespace
from collections import Counter
from itertools import chain

from kgcopy.cli.arguments import Commands, add_options, check_typed, given
from kgcopy.cli.output import note, show
from kgcopy.copywriting.request import WriteRequest
from kgcopy.workspace import Workspace
from warehouse.errors import InputError


def add_commands(commands: Commands) -> None:
    link = commands.add("link", "show the entities that a title mentions", _link)
    link.add_argument("titles", nargs="+", metavar="TITLE")

    add_options(commands.add("write", "write copy for titles", _write), WriteRequest)

    controls = commands.add("controls", "list the values that the controls of `write` accept", _controls)
    controls.add_argument("--writer", metavar="NAME", help="a writer that `kgcopy train` added")


def _link(workspace: Workspace, arguments: Namespace) -> None:
    columns = ["mention", "entity", "sense", "kind", "score", "description"]
    links = workspace.link(arguments.titles)
    if not links:
        note("No word links to an entity.")
    show(arguments, links, ["title"] * (len(arguments.titles) > 1) + columns)


def _write(workspace: Workspace, arguments: Namespace) -> None:
    if not (arguments.titles or arguments.input or arguments.ids or arguments.stale):
        raise InputError("There is nothing to write for. Give titles, --input FILE, --id ID or --stale.")
    check_typed(arguments.titles)
    written = workspace.write_each(**given(arguments, WriteRequest))
    if arguments.out and not arguments.json:
        declined = Counter(row.copy is None for row in written)
        note(f"Wrote {declined[False]:,} copies to {arguments.out}, and declined {declined[True]:,} products.")
    elif (first := next(written, None)) is None:
        note("No copy is stale.")
    else:
        show(arguments, chain([first], written), ["id"] * (not arguments.titles) + ["title", "copy", "reason"])


def _controls(workspace: Workspace, arguments: Namespace) -> None:
    known = workspace.controls(arguments.writer)
    show(arguments, ({"control": name, "values": values} for name, values in known.items()), ["control", "values"])
