"""The commands that record an operator's decisions."""

from __future__ import annotations

import shlex
from argparse import Namespace
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING

from kgcopy.cli.arguments import Commands, add_options, given
from kgcopy.cli.output import note, show
from kgcopy.market.verbs import VERBS, Undo
from kgcopy.workspace import Workspace

if TYPE_CHECKING:
    from kgcopy.market.effects import Effect
    from recall.curation.curator import Notice
    from recall.curation.decisions import Decision


def add_commands(commands: Commands) -> None:
    curate = commands.group("curate", "decide on tags, shelves, lists and campaigns")
    for verb, request in VERBS.items():
        parser = curate.add(verb, str(request.__doc__), partial(_decide, verb))
        add_options(parser, request)
        parser.add_argument("--dry-run", action="store_true", help="show what it would touch, and record nothing")
    add_options(curate.add("undo", str(Undo.__doc__), _undo), Undo)

    listing = curate.add("list", "List the decisions, and report the pins that cannot be shown.", _list)
    listing.add_argument("--all", action="store_true", help="undone ones too")
    listing.add_argument("--tag", help="only those that shape this shelf")


def note_notices(notices: list[Notice]) -> None:
    for it in notices:
        decision = f"decision {it.number}, " if it.number else ""
        product = f" of {it.product}" if it.product else ""
        note(f"warning: {decision}the {it.action}{product} for {it.tag}: {it.problem}.")


def _decide(verb: str, workspace: Workspace, arguments: Namespace) -> None:
    options, known = given(arguments, VERBS[verb]), {tag.tag for tag in workspace.tags()}
    effect = workspace.preview(verb, **options)
    if arguments.dry_run and arguments.json:
        show(arguments, [asdict(effect)], [])
        return
    decisions = effect.decisions if arguments.dry_run else getattr(workspace, verb)(**options)
    _show(arguments, decisions)
    _note_effect(effect)
    for tag in workspace.tags():
        if tag.tag not in known and not known.intersection(tag.aliases):
            note(f"{tag.tag} is not a mined tag, so it was added as a typed one, which is {tag.status}.")
    if not effect.decisions:
        note("Nothing to record: " + ("that already stands." if effect.repeated else "none of those tags is pending."))
    elif not arguments.dry_run:
        note(f"Recorded. `kgcopy curate undo {decisions[0].number}` takes it back.")


def _note_effect(effect: Effect) -> None:
    if effect.covered:
        note(f"Listings that it covers in the catalog: {effect.covered:,}, such as {effect.covered_titles[0]}.")
    for shelf in effect.shelves:
        if shelf.added or shelf.dropped:
            note(f"On the shelf {shelf.tag}, {len(shelf.added)} come and {len(shelf.dropped)} go.")
        for pin in shelf.pins:
            if pin.after:
                note(f"The pinned {pin.id} stands at {pin.after}.")
    note_notices(effect.notices)
    for offer in effect.offers:
        command = shlex.join(["kgcopy", "curate", "ban", f"--{offer.by}", offer.value, "--tag", effect.shelves[0].tag])
        note(f"`{command}` would take {offer.products} more like it, such as {offer.titles[0]}.")


def _undo(workspace: Workspace, arguments: Namespace) -> None:
    _show(arguments, workspace.undo(**given(arguments, Undo)))


def _list(workspace: Workspace, arguments: Namespace) -> None:
    _show(arguments, [it for it in workspace.decisions(arguments.tag) if arguments.all or not it.undone])
    note_notices(workspace.notices())
    note(f"The decisions are kept in {workspace.decision_file.path}, which you may edit.")


def _show(arguments: Namespace, decisions: list[Decision]) -> None:
    names = [name for name in vars(decisions[0]) if name not in ("brand", "product_type")] if decisions else []
    show(arguments, decisions, [name for name in names if any(vars(it)[name] is not None for it in decisions)])
