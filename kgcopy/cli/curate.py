"""The commands that record an operator's decisions."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING

from kgcopy.cli.arguments import Commands, positive
from kgcopy.cli.output import note, show
from kgcopy.workspace import Workspace
from knowledge.linking.names import name_key

if TYPE_CHECKING:
    from recall.curation.curator import Notice
    from recall.curation.decisions import Decision

    Decide = Callable[[Workspace, Namespace], list[Decision]]

COLUMNS = ["number", "date", "author", "action", "tag", "into", "product", "position", "word", "category", "undone"]


def add_commands(commands: Commands) -> None:
    curate = commands.group("curate", "approve, reject, rename and merge tags; pin and ban products")

    def add(name: str, summary: str, decide: Decide) -> ArgumentParser:
        parser = curate.add(name, summary, lambda workspace, given: _record(workspace, given, decide))
        _add_author(parser)
        return parser

    approve = add("approve", "let tags be published; any phrase is a tag", _approve)
    approve.add_argument("tags", nargs="*", metavar="TAG")
    approve.add_argument("--top", type=positive, metavar="N", help="the first N tags that are not rejected")

    add("reject", "keep tags out of the market", _reject).add_argument("tags", nargs="+", metavar="TAG")

    rename = add("rename", "show a tag's shelf under another name", _rename)
    rename.add_argument("tag", metavar="TAG")
    rename.add_argument("name", metavar="NAME")

    merge = add("merge", "make several tags one", _merge)
    merge.add_argument("tags", nargs="+", metavar="TAG")
    merge.add_argument("--into", required=True, metavar="TAG")

    define = add("define", "say what a tag means by example products", _define)
    define.add_argument("tag", metavar="TAG")
    define.add_argument("products", nargs="+", metavar="ID")

    pin = add("pin", "hold a product at a position on a shelf", _pin)
    pin.add_argument("tag", metavar="TAG")
    pin.add_argument("product", metavar="ID")
    pin.add_argument("--position", type=positive, default=1, metavar="N", help="default: 1")

    ban = add("ban", "keep products, and their variants, off a shelf or all shelves", _ban)
    ban.add_argument("products", nargs="*", metavar="ID")
    ban.add_argument("--word", nargs="+", action="extend", default=[], help="titles that hold this word")
    ban.add_argument("--category", nargs="+", action="extend", default=[], help="products of this category")
    ban.add_argument("--tag", help="only on this shelf; default: everywhere")

    undo = curate.add("undo", "undo a decision", _undo)
    undo.add_argument("number", type=positive, nargs="?", metavar="NUMBER", help="default: the last that stands")
    _add_author(undo)

    listing = curate.add("list", "list the decisions, and report the pins that cannot be shown", _list)
    listing.add_argument("--all", action="store_true", help="undone ones too")


def _add_author(parser: ArgumentParser) -> None:
    parser.add_argument("--author", metavar="NAME", help="default: $KGCOPY_AUTHOR, else your login")


def note_notices(notices: list[Notice]) -> None:
    for it in notices:
        note(f"warning: decision {it.number}, the {it.action} of {it.product} for {it.tag}: {it.problem}.")


def _approve(workspace: Workspace, given: Namespace) -> list[Decision]:
    return workspace.approve(given.tags, top=given.top, author=given.author)


def _reject(workspace: Workspace, given: Namespace) -> list[Decision]:
    return workspace.reject(given.tags, author=given.author)


def _rename(workspace: Workspace, given: Namespace) -> list[Decision]:
    return workspace.rename(given.tag, given.name, author=given.author)


def _merge(workspace: Workspace, given: Namespace) -> list[Decision]:
    return workspace.merge(given.tags, given.into, author=given.author)


def _define(workspace: Workspace, given: Namespace) -> list[Decision]:
    return workspace.define(given.tag, given.products, author=given.author)


def _pin(workspace: Workspace, given: Namespace) -> list[Decision]:
    return workspace.pin(given.tag, given.product, given.position, author=given.author)


def _ban(workspace: Workspace, given: Namespace) -> list[Decision]:
    return workspace.ban(
        products=given.products, words=given.word, categories=given.category, tag=given.tag, author=given.author
    )


def _record(workspace: Workspace, arguments: Namespace, decide: Decide) -> None:
    known = {tag.tag for tag in workspace.tags()}
    decisions = decide(workspace, arguments)
    _show(arguments, decisions)
    listed = workspace.tags()
    names = {name_key(name) for tag in listed for name in (tag.tag, *tag.aliases)}
    for name in dict.fromkeys(it.tag for it in decisions if it.tag and name_key(it.tag) not in names):
        note(f"{name} is no tag of the market. This holds for a ranking list of that title, or once you approve it.")
    for tag in listed:
        if tag.tag not in known and not known.intersection(tag.aliases) and not tag.copies:
            note(f"{tag.tag} is not a mined tag, so it was added as a typed one, which is {tag.status}.")
    note_notices(workspace.notices())
    if decisions:
        note(f"Recorded. `kgcopy curate undo {decisions[0].number}` takes it back.")
    else:
        note("Nothing to record: none of those tags is pending.")


def _undo(workspace: Workspace, arguments: Namespace) -> None:
    _show(arguments, workspace.undo(arguments.number, author=arguments.author))


def _list(workspace: Workspace, arguments: Namespace) -> None:
    _show(arguments, [decision for decision in workspace.decisions() if arguments.all or not decision.undone])
    note_notices(workspace.notices())
    note(f"The decisions are kept in {workspace.decision_file.path}, which you may edit.")


def _show(arguments: Namespace, decisions: list[Decision]) -> None:
    used = [column for column in [*COLUMNS, "title"] if any(getattr(decision, column) for decision in decisions)]
    show(arguments, decisions, used)
