"""The commands that work on titles."""

from argparse import Namespace
from collections import Counter
from itertools import chain

from kgcopy.cli.arguments import (
    Commands,
    add_device,
    add_files,
    add_out,
    add_read_options,
    add_scheduler,
    positive,
    read_options,
    typed,
)
from kgcopy.cli.output import note, show
from kgcopy.copywriting.request import DECODINGS
from kgcopy.workspace import Workspace
from kgcopy.writer.config import KINDS
from warehouse.errors import InputError

CONTROLS = ("writer", "aspect", "user", "style", "length", "category", "kind", "n", "template", "raw", "decoding")


def add_commands(commands: Commands) -> None:
    link = commands.add("link", "show the entities that a title mentions", _link)
    link.add_argument("titles", nargs="+", metavar="TITLE")

    write = commands.add("write", "write copy for titles", _write)
    write.add_argument("titles", nargs="*", metavar="TITLE")
    add_files(write, "--input", "a catalog to write for")
    write.add_argument("--id", nargs="+", action="extend", default=[], metavar="ID", help="products of the catalog")
    write.add_argument("--stale", action="store_true", help="products whose knowledge changed after their last copy")
    add_out(write)
    add_device(write)
    add_scheduler(write)
    steering = write.add_argument_group("controls (`kgcopy controls` lists their values)")
    steering.add_argument("--writer", metavar="NAME", help="a writer that `kgcopy train` added")
    steering.add_argument("--aspect", help="what the copy dwells on")
    steering.add_argument("--user", help="the category of shopper that it speaks to")
    steering.add_argument("--style", action="append", metavar="WORD", help="such as 复古; may be repeated")
    steering.add_argument("--length", type=positive, metavar="N", help="in characters, give or take a tenth")
    steering.add_argument("--category", help="in place of each product's own")
    steering.add_argument("--kind", choices=KINDS, metavar="KIND", help=", ".join(KINDS))
    steering.add_argument("--n", type=positive, default=1, metavar="N", help="how many alternatives to write")
    steering.add_argument("--template", metavar="TEXT", help="your own wording around {copy}, {title} and {brand}")
    steering.add_argument("--decoding", choices=DECODINGS, default=DECODINGS[0], help="default: %(default)s")
    steering.add_argument("--raw", action="store_true", help="free decoding with no guard: not for publishing")
    add_read_options(write)

    controls = commands.add("controls", "list the values that the controls of `write` accept", _controls)
    controls.add_argument("--writer", metavar="NAME", help="a writer that `kgcopy train` added")


def _link(workspace: Workspace, arguments: Namespace) -> None:
    columns = ["mention", "entity", "sense", "kind", "score", "description"]
    links = workspace.link(arguments.titles)
    if not links:
        note("No word links to an entity.")
    show(arguments, links, ["title"] * (len(arguments.titles) > 1) + columns)


def _write(workspace: Workspace, arguments: Namespace) -> None:
    if not (arguments.titles or arguments.input or arguments.id or arguments.stale):
        raise InputError("There is nothing to write for. Give titles, --input FILE, --id ID or --stale.")
    written = workspace.write_each(
        typed(arguments.titles),
        arguments.input,
        ids=arguments.id,
        stale=arguments.stale,
        options=read_options(arguments),
        out=arguments.out,
        device=arguments.device,
        scheduler=arguments.scheduler,
        **{control: getattr(arguments, control) for control in CONTROLS},
    )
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
