"""The commands that show tags and their shelves."""

from argparse import Namespace

from kgcopy.cli.arguments import Commands, positive
from kgcopy.cli.output import note, show
from kgcopy.market.service import SHELF_LENGTH
from kgcopy.workspace import Workspace
from warehouse.errors import InputError


def add_commands(commands: Commands) -> None:
    tags = commands.add("tags", "list the tags, the proposed merges, the themes or a product's tags", _tags)
    tags.add_argument("--top", type=positive, default=50, metavar="N", help="at most so many (%(default)s)")
    instead = tags.add_mutually_exclusive_group()
    instead.add_argument("--status", metavar="STATUS", help="only the pending, approved or rejected tags")
    instead.add_argument("--proposals", action="store_true", help="the proposed merges")
    instead.add_argument("--themes", action="store_true", help="the tags of each theme")
    instead.add_argument("--of", nargs="+", action="extend", metavar="ID", help="the tags that these products fit")

    recall = commands.add("recall", "show the products that fit a tag; any phrase is a tag", _recall)
    recall.add_argument("tags", nargs="*", metavar="TAG")
    recall.add_argument("--like", nargs="+", action="extend", default=[], metavar="ID", help="rank by example products")
    recall.add_argument(
        "--top", type=positive, default=SHELF_LENGTH, metavar="N", help="products a shelf (%(default)s)"
    )
    recall.add_argument("--raw", action="store_true", help="the bare ranking: no cut-off, collapsing or curation")
    recall.add_argument("--category", action="append", default=[], help="only this category; may be repeated")
    recall.add_argument("--min-price", type=float, metavar="PRICE", help="only products that cost at least this")
    recall.add_argument("--max-price", type=float, metavar="PRICE", help="only products that cost at most this")


def _tags(workspace: Workspace, arguments: Namespace) -> None:
    if arguments.of:
        _tags_of_products(workspace, arguments)
    elif arguments.proposals:
        note("Confirm one with `kgcopy curate merge TAG --into INTO`.")
        show(arguments, workspace.proposals()[: arguments.top], ["tag", "into"])
    elif arguments.themes:
        show(arguments, workspace.themes()[: arguments.top], ["theme", "tags"])
    else:
        _tag_list(workspace, arguments)


def _tag_list(workspace: Workspace, arguments: Namespace) -> None:
    tags = workspace.tags(arguments.top, arguments.status)
    columns = ["tag", "status", "kind", "score", "copies", "theme", "synonym_of"]
    columns += ["aliases"] * any(tag.aliases for tag in tags)
    if any(tag.rising for tag in tags):
        note("Tags that are surely rising come first, and the rest are in order of strength.")
        columns += ["rising", "new", "counts"]
    elif any(tag.periods for tag in workspace.tags()):
        note("In order of strength: none of these tags is surely rising.")
    else:
        note("In order of strength: the copy has no periods to compare.")
    show(arguments, tags, [*columns, "keywords"])


def _tags_of_products(workspace: Workspace, arguments: Namespace) -> None:
    found = {product: workspace.tags_of(product, arguments.top) for product in arguments.of}
    for product, fits in found.items():
        note(f"{product}: {fits[0].title if fits else 'it belongs on no shelf.'}")
    show(arguments, (fit for fits in found.values() for fit in fits), ["id", "tag", "score", "because", "status"])


def _recall(workspace: Workspace, arguments: Namespace) -> None:
    if not (arguments.tags or arguments.like):
        raise InputError("Name a tag, or example products with --like ID.")
    filters = {"categories": arguments.category, "min_price": arguments.min_price, "max_price": arguments.max_price}
    shelves = workspace.recall_all(
        arguments.tags or [""], arguments.top, like=arguments.like, raw=arguments.raw, **filters
    )
    for shelf in shelves:
        if shelf.reason:
            note(f"{shelf.tag}: the shelf is empty, as {shelf.reason}.")
    matches = [match for shelf in shelves for match in shelf]
    status = ["status"] * any(match.status == "pinned" for match in matches)
    show(arguments, matches, ["tag", "rank", "id", "score", *status, "because", "title"])
