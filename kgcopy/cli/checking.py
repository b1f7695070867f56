"""The command that checks copy."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator

from kgcopy.checking.request import CheckRequest
from kgcopy.cli.arguments import Commands, add_options, check_typed, given
from kgcopy.cli.output import note, show
from kgcopy.workspace import Workspace
from warehouse.errors import InputError


def add_commands(commands: Commands) -> None:
    add_options(commands.add("check", "check anyone's copy against its record and the law", _check), CheckRequest)


def _check(workspace: Workspace, arguments: Namespace) -> None:
    if not (arguments.copies or arguments.input):
        raise InputError("There is nothing to check. Give a copy with --title, or --input FILE.")
    check_typed(arguments.copies)
    results, passed = workspace.check_each(**given(arguments, CheckRequest)), Counter[bool]()

    def shown() -> Iterator[dict[str, object]]:
        for result in results:
            passed[result.ok] += 1
            if arguments.json:
                yield vars(result) | {"findings": list(map(vars, result.findings))}
            elif not (result.ok or arguments.out):
                for finding in result.findings:
                    yield {"id": result.id, "at": finding.start, "rule": finding.rule, "reason": finding.reason}
                if result.repaired:
                    yield {"id": result.id, "at": None, "rule": "(repaired)", "reason": result.repaired}

    show(arguments, shown(), ["id", "at", "rule", "reason"])
    note(f"{passed[True]:,} of {passed.total():,} copies pass." + f" See {arguments.out}." * bool(arguments.out))
