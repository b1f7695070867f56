"""The command for ranking lists."""

from argparse import Namespace

from kgcopy.cli.arguments import Commands, add_options, given, positive
from kgcopy.cli.curate import note_notices
from kgcopy.cli.output import note, show
from kgcopy.rankings.request import BEST_SELLERS, RankingsRequest
from kgcopy.workspace import Workspace
from warehouse.errors import InputError


def add_commands(commands: Commands) -> None:
    parser = commands.add("rankings", "rank the products of each sub-market, under a short title (榜单)", _rankings)
    add_options(parser, RankingsRequest)
    how_many = parser.add_mutually_exclusive_group()
    how_many.add_argument("--all", action="store_true", help="every list")
    how_many.add_argument(
        "--left-out",
        type=positive,
        nargs="?",
        const=BEST_SELLERS,
        metavar="N",
        help="instead, which of the N best sellers (%(const)s) are on no list, and why",
    )


def _rankings(workspace: Workspace, arguments: Namespace) -> None:
    from kgcopy.rankings.files import ranking_rows

    if arguments.left_out:
        _left_out(workspace, arguments)
        return
    found = workspace.rankings(**given(arguments, RankingsRequest, lists=None if arguments.all else arguments.lists))
    if arguments.out:
        summary = {"out": arguments.out, "snapshot": found.snapshot, "lists": len(found)}
        show(arguments, [summary | {"products": len(found.products())}], [*summary, "products"])
    else:
        columns = ["list", "rank", "id", "sales", "status", "title", *["highlight"] * bool(found.highlights)]
        show(arguments, ranking_rows(found), columns)
    note_notices(found.notices)
    if not found.lists and arguments.words:
        note(f"No list has {' and '.join(arguments.words)} in its title.")
    elif not found.lists:
        note(f"There is no list: no product type has {arguments.least} distinct products that may be ranked.")
    elif len(found) == arguments.lists and not arguments.all:
        note(f"These are the first {len(found)} lists. Give --all, or --lists N, for any more.")
    if found.left_out and not arguments.words:
        note(f"On no list: {len(found.left_out)} of the {BEST_SELLERS} best sellers. Give --left-out to see why.")


def _left_out(workspace: Workspace, arguments: Namespace) -> None:
    if arguments.words or arguments.out or arguments.with_copy:
        raise InputError("--left-out takes no words, --out or --with-copy. Give --json for a program to read.")
    products = workspace.left_out(arguments.left_out, least=arguments.least)
    show(arguments, products, ["sales_rank", "id", "sales", "title", "reason"])
    if not products:
        note(f"Each of the {arguments.left_out} best sellers is on a list.")
