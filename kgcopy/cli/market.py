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
from kgcopy.market.request import ExportRequest, MarketRequest, PublishRequest, ReviewRequest
from kgcopy.workspace import Workspace

if TYPE_CHECKING:
    from kgcopy.market.weekly import Review, TagMarket


def add_commands(commands: Commands) -> None:
    add_options(commands.add("review", "show what changed since the last publication, and why", _review), ReviewRequest)

    market = commands.add(
        "market", "show the shelves of the approved tags or a campaign, or publish them as a file", _market
    )
    add_options(market, ExportRequest)
    market.add_argument("--out", type=Path, metavar="FILE", help="write .xlsx, .csv, .json or .html")

    add_options(commands.add("publish", "publish the shelves to the server's storefront", _publish), PublishRequest)
    commands.add("campaigns", "list the campaigns", _campaigns)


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
        *(("upcoming tag", tag.tag, tag.status, tag.season) for tag in review.upcoming_tags),
        *(("gone tag", tag, None, None) for tag in review.gone_tags),
        *(("proposed merge into", into, None, tags) for into, tags in merges.items()),
        *((it.change, it.tag, it.reason, [it.id, it.title]) for it in review.products),
    ]
    columns = ["change", "tag", "status or reason", "about"]
    show(arguments, (dict(zip(columns, row, strict=True)) for row in rows), columns)
    _note_warnings(review)
    if review.published:
        note(f"This is against what {review.published_by} published at {review.published}.")
    elif review.since is None:
        note("There is no publication or earlier snapshot to compare with.")
    else:
        note(f"This is against snapshot {review.since}.")
    if review.since and not rows:
        note("Nothing has changed.")
    note(f"{review.pending:,} tags await a decision: see `kgcopy tags --status pending`.")


def _market(workspace: Workspace, arguments: Namespace) -> None:
    from kgcopy.market.files import market_rows

    if arguments.out:
        market = workspace.export_market(arguments.out, **given(arguments, ExportRequest))
        _show_summary(arguments, market, out=arguments.out)
    else:
        market = workspace.market(**given(arguments, MarketRequest))
        rows = market_rows(market)
        show(arguments, rows, [name for row in rows[:1] for name in row if name not in ("link", "image")])
    _note_changes(market)
    if arguments.preview:
        note("This is a preview: it includes tags that nobody has approved.")


def _publish(workspace: Workspace, arguments: Namespace) -> None:
    market = workspace.publish(**given(arguments, PublishRequest))
    _show_summary(arguments, market)
    _note_changes(market)


def _campaigns(workspace: Workspace, arguments: Namespace) -> None:
    show(arguments, workspace.campaigns(), ["name", "starts", "ends", "state", "published", "tags"])


def _show_summary(arguments: Namespace, market: TagMarket, **more: object) -> None:
    summary = more | market.summary()
    show(arguments, [summary], list(summary))


def _note_changes(market: TagMarket) -> None:
    _note_warnings(market)
    if market.since:
        counts = Counter(change.change for change in market.changes)
        changes = ", ".join(f"{change}: {count:,}" for change, count in counts.items())
        note(f"Since snapshot {market.since}, {changes or 'nothing has changed'}.")


def _note_warnings(found: Review | TagMarket) -> None:
    for gap in found.gaps:
        note(f"sourcing gap: {gap.tag} has no shelf, as {gap.reason}.")
    for it in found.overlaps:
        note(f"warning: {it.tag} and {it.other} share {it.shared} products ({it.share:.0%}).")
    note_notices(found.notices)
