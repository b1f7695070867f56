"""The command that shows how products are read."""

from argparse import Namespace
from dataclasses import asdict

from kgcopy.cli.arguments import Commands, add_options, check_typed, given
from kgcopy.cli.output import note, show
from kgcopy.inspecting.request import InspectRequest
from kgcopy.workspace import Workspace
from warehouse.errors import InputError

COLUMNS = ["id", "product_type", "confidence", "broader_kind", "brand", "facts", "denied"]


def add_commands(commands: Commands) -> None:
    summary = "show what a product sells, its brand, its facts and what it denies"
    add_options(commands.add("inspect", summary, _inspect), InspectRequest)


def _inspect(workspace: Workspace, arguments: Namespace) -> None:
    from kgcopy.inspecting.results import as_text

    if not (arguments.titles or arguments.ids or arguments.input):
        raise InputError("There is nothing to inspect. Give a title, --id ID or --input FILE.")
    check_typed(arguments.titles)
    results = workspace.inspect_each(**given(arguments, InspectRequest))
    if arguments.out and not arguments.json:
        note(f"Wrote {sum(1 for _ in results):,} products to {arguments.out}.")
    else:
        show(arguments, map(asdict, results) if arguments.json else map(as_text, results), COLUMNS)
