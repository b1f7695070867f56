"""The commands that show tags and their shelves."""

from argparse import Namespace

from kgcopy.cli.arguments import Commands, positive
from kgcopy.cli.output import note, show
from kgcopy.workspace import Workspace


def add_commands(commands: Commands) -> None:
    tags = commands.add("tags", "list the mined tags", _tags)
    tags.add_argument("--top", type=positive, default=50, metavar="N")

    recall = commands.add("recall", "show the products that fit a tag; any phrase is a tag", _recall)
    recall.add_argument("tags", nargs="+", metavar="TAG")
    recall.add_argument("--top", type=positive, default=20, metavar="N")
    recall.add_argument("--raw", action="store_true", help="the bare ranking: no cut-off, collapsing or curation")
    recall.add_argument("--category", action="append", default=[], help="only this category; may be repeated")
    recall.add_argument("--min-price", type=float)
    recall.add_argument("--max-price", type=float)


def _tags(workspace: Workspace, arguments: Namespace) -> None:
    tags = workspace.tags(arguments.top)
    columns = ["tag", "kind", "score", "copies", "keywords"]
    if any(tag.rising for tag in tags):
        note("Tags that are surely rising come first, and the rest are in order of strength.")
        columns += ["rising", "new", "counts"]
    elif any(tag.periods for tag in workspace.tags()):
        note("In order of strength: no tag is surely rising.")
    else:
        note("In order of strength: the copy has no periods to compare.")
    show(arguments, tags, columns)


def _recall(workspace: Workspace, arguments: Namespace) -> None:
    filters = {"categories": arguments.category, "min_price": arguments.min_price, "max_price": arguments.max_price}
    shelves = [workspace.recall(tag, arguments.top, raw=arguments.raw, **filters) for tag in arguments.tags]
    for shelf in shelves:
        if shelf.reason:
            note(f"{shelf.tag}: the shelf is empty, as {shelf.reason}.")
    show(arguments, (match for shelf in shelves for match in shelf), ["tag", "rank", "id", "score", "because", "title"])
