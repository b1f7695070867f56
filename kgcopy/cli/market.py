"""The commands of the operator's week: reviewing what changed, and publishing."""

from __future__ import annotations

from argparse import Namespace
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from kgcopy.cli.arguments import Commands, add_options, given
from kgcopy.cli.curate import note_notices
from kgcopy.cli.output import note, show
from kgcopy.market.request import MarketRequest, ReviewRequest
from kgcopy.workspace import Workspace

if TYPE_CHECKING:
    from kgcopy.market.weekly import Review, TagMarket


def add_commands(commands: Commands) -> None:
    add_options(commands.add("review", "show what changed since the last snapshot", _review), ReviewRequest)

    market = commands.add("market", "publish the shelves of the approved tags", _market)
    add_options(market, MarketRequest)
    market.add_argument("--out", type=Path, metavar="FILE", help="write .xlsx, .csv, .json or .html")


def _review(workspace: Workspace, arguments: Namespace) -> None:
    review = workspace.review(**given(arguments, ReviewRequest))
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

    options = given(arguments, MarketRequest)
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
