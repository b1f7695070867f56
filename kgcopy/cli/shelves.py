"""The commands that show tags and their shelves."""

from argparse import Namespace

from kgcopy.cli.arguments import Commands, add_options, given, positive
from kgcopy.cli.output import note, show
from kgcopy.market.request import RecallAllRequest
from kgcopy.workspace import Workspace
from warehouse.errors import InputError

READINGS_SHOWN = 20  # how each tag was read is told for up to so many


def add_commands(commands: Commands) -> None:
    tags = commands.add("tags", "list the tags, the proposed merges, the themes or a product's tags", _tags)
    tags.add_argument("--top", type=positive, default=50, metavar="N", help="at most so many (%(default)s)")
    instead = tags.add_mutually_exclusive_group()
    instead.add_argument("--status", metavar="STATUS", help="only the pending, approved or rejected tags")
    instead.add_argument("--proposals", action="store_true", help="the proposed merges")
    instead.add_argument("--themes", action="store_true", help="the tags of each theme")
    instead.add_argument("--gaps", action="store_true", help="what is rising or coming into season, and nothing fits")
    instead.add_argument("--seasons", action="store_true", help="the tags about to come into season, then those in it")
    instead.add_argument("--of", nargs="+", action="extend", metavar="ID", help="the tags that these products fit")

    recall = commands.add("recall", "show the products that fit a tag; any phrase is a tag", _recall)
    add_options(recall, RecallAllRequest)


def _tags(workspace: Workspace, arguments: Namespace) -> None:
    if arguments.of:
        _tags_of_products(workspace, arguments)
    elif arguments.proposals:
        note("Confirm one with `kgcopy curate merge TAG --into INTO`.")
        show(arguments, workspace.proposals()[: arguments.top], ["tag", "into"])
    elif arguments.themes:
        show(arguments, workspace.themes()[: arguments.top], ["theme", "tags"])
    elif arguments.gaps:
        gaps = [tag for tag in workspace.tags() if tag.gap]
        show(arguments, gaps[: arguments.top], ["tag", "demand", "copies", "rising", "upcoming", "lift", "since"])
    elif arguments.seasons:
        _seasons(workspace, arguments)
    else:
        _tag_list(workspace, arguments)


def _tag_list(workspace: Workspace, arguments: Namespace) -> None:
    everything, tags = workspace.tags(), workspace.tags(arguments.top, arguments.status)
    telling = ["copies", "demand", "theme", "synonym_of", "aliases", "rising", "new", "upcoming"]
    columns = ["tag", "status", "kind", "score", "products"]
    columns += [name for name in [*telling, "keywords"] if any(getattr(tag, name) for tag in tags)]
    if not everything:
        note("No known tag fills a shelf here. Any phrase is a tag: try `kgcopy recall PHRASE`, or add --demand.")
    elif any(tag.rising or tag.new for tag in tags):
        note("New and rising tags come first, and the rest by how good and distinct a shelf each makes.")
    elif any(tag.periods for tag in everything):
        note("By how good and distinct a shelf each makes. None of these tags is surely rising.")
    else:
        note("By how good and distinct a shelf each makes. There are no periods of copy or demand to compare.")
    if gaps := sum(tag.gap for tag in everything):
        note(f"Wanted, with nothing that fits: {gaps}. See `kgcopy tags --gaps`.")
    show(arguments, tags, columns)


def _seasons(workspace: Workspace, arguments: Namespace) -> None:
    tags = sorted((tag for tag in workspace.tags() if tag.upcoming or tag.seasonal), key=lambda tag: not tag.upcoming)
    if not tags:
        note("No tag is in season or about to be. Seasons show only in over a year of dated demand or copy.")
    show(arguments, tags[: arguments.top], ["tag", "upcoming", "seasonal", "season", "products", "demand"])


def _tags_of_products(workspace: Workspace, arguments: Namespace) -> None:
    found = {product: workspace.tags_of(product, arguments.top) for product in arguments.of}
    for product, fits in found.items():
        note(f"{product}: {fits[0].title if fits else 'it belongs on no shelf.'}")
    show(arguments, (fit for fits in found.values() for fit in fits), ["id", "tag", "score", "because", "status"])


def _recall(workspace: Workspace, arguments: Namespace) -> None:
    if not (arguments.tags or arguments.like):
        raise InputError("Name a tag, or example products with --like ID.")
    shelves = workspace.recall_all(**given(arguments, RecallAllRequest, tags=arguments.tags or [""]))
    for shelf in shelves:
        if shelf.reading and len(shelves) <= READINGS_SHOWN and str(shelf.reading):
            note(f"{shelf.tag}: {shelf.reading}")
        if shelf.reason:
            note(f"{shelf.tag}: the shelf is empty, as {shelf.reason}.")
    matches = [match for shelf in shelves for match in shelf]
    status = ["status"] * any(match.status == "pinned" for match in matches)
    show(arguments, matches, ["tag", "rank", "id", "score", *status, "because", "title"])
