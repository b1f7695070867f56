"""The commands of the operator's week: reviewing what changed, and publishing."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from kgcopy.cli.arguments import Commands, positive
from kgcopy.cli.curate import note_notices
from kgcopy.cli.output import note, show
from kgcopy.market.service import SHELF_LENGTH, SHORTEST_SHELF
from kgcopy.workspace import Workspace

if TYPE_CHECKING:
    from kgcopy.market.weekly import Review, TagMarket

PREVIEW = 30  # tags


def add_commands(commands: Commands) -> None:
    _add_shared_options(commands.add("review", "show what changed since the last snapshot", _review))

    market = commands.add("market", "publish the shelves of the approved tags", _market)
    _add_shared_options(market)
    market.add_argument(
        "--preview", type=positive, nargs="?", const=PREVIEW, default=0, metavar="N", help="add N pending tags (30)"
    )
    add_publishing_options(market)


def add_publishing_options(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, metavar="FILE", help="write .xlsx, .csv, .json or .html")
    parser.add_argument("--with-copy", action="store_true", help="put a machine-written highlight beside each product")


def _add_shared_options(parser: ArgumentParser) -> None:
    parser.add_argument("--top", type=positive, default=SHELF_LENGTH, metavar="N", help="products a shelf (20)")
    parser.add_argument(
        "--least", type=positive, default=SHORTEST_SHELF, metavar="N", help="hide a shelf that fewer products fit (5)"
    )
    parser.add_argument("--since", type=positive, metavar="SNAPSHOT", help="default: the one before the current")


def _review(workspace: Workspace, arguments: Namespace) -> None:
    review = workspace.review(arguments.top, least=arguments.least, since=arguments.since)
    if arguments.json:
        show(arguments, [asdict(review)], [])
        return
    merges: dict[str, list[str]] = {}
    for proposal in review.proposals:
        merges.setdefault(proposal.into, []).append(proposal.tag)
    rows = [
        *(("new tag", tag.tag, tag.status, tag.examples[:1]) for tag in review.new_tags),
        *(("rising tag", tag.tag, tag.status, tag.counts) for tag in review.rising_tags),
        *(("gone tag", tag, None, None) for tag in review.gone_tags),
        *(("proposed merge into", into, None, tags) for into, tags in merges.items()),
        *((change.change, change.tag, None, [change.id, change.title]) for change in review.products),
    ]
    columns = ["change", "tag", "status", "about"]
    show(arguments, (dict(zip(columns, row, strict=True)) for row in rows), columns)
    _note_warnings(review)
    if review.since is None:
        note("There is no earlier snapshot to compare with.")
    elif not rows:
        note(f"Nothing has changed since snapshot {review.since}.")
    note(f"{review.pending:,} tags await a decision: see `kgcopy tags --status pending`.")


def _market(workspace: Workspace, arguments: Namespace) -> None:
    from kgcopy.market.files import COLUMNS, market_rows

    options = {name: getattr(arguments, name) for name in ("top", "least", "preview", "since", "with_copy")}
    market = workspace.export_market(arguments.out, **options) if arguments.out else workspace.market(**options)
    summary = {
        "out": arguments.out,
        "snapshot": market.snapshot,
        "shelves": len(market.shelves),
        "products": len(market.products()),
        "gaps": len(market.gaps),
    }
    if arguments.out:
        show(arguments, [summary], list(summary))
    else:
        rows = market_rows(market)
        show(arguments, rows, [name for name in (rows[0] if rows else COLUMNS) if name != "link"])
    _note_warnings(market)
    if market.since:
        counts = Counter(change.change for change in market.changes)
        changes = ", ".join(f"{change}: {count:,}" for change, count in counts.items())
        note(f"Since snapshot {market.since}, {changes or 'nothing has changed'}.")
    if arguments.preview:
        note("This is a preview: it includes tags that nobody has approved.")


def _note_warnings(found: Review | TagMarket) -> None:
    for gap in found.gaps:
        note(f"sourcing gap: {gap.tag} is hidden, as {gap.reason}.")
    for it in found.overlaps:
        note(f"warning: {it.tag} and {it.other} share {it.shared} products ({it.share:.0%}).")
    note_notices(found.notices)
