"""The command that has a language model write knowledge."""

from argparse import Namespace

from kgcopy.cli.arguments import Commands, add_options, check_typed, given
from kgcopy.cli.output import note, show
from kgcopy.copywriting.language_model.request import DescribeRequest
from kgcopy.workspace import Workspace


def add_commands(commands: Commands) -> None:
    summary = "have a language model describe the words that have no entity"
    add_options(commands.add("describe", summary, _describe), DescribeRequest)


def _describe(workspace: Workspace, arguments: Namespace) -> None:
    check_typed(arguments.words)
    described = workspace.describe(**given(arguments, DescribeRequest))
    kept = sum(not word.reason for word in described)
    if arguments.json or not (arguments.out and kept):
        show(arguments, described, ["name", "titles", "kind", "description", "points", "reason"])
    advice = f" Read and correct {arguments.out}, then run `kgcopy refresh --knowledge {arguments.out}`."
    note(f"Described {kept:,} of {len(described):,} words." + advice * bool(arguments.out and kept))
