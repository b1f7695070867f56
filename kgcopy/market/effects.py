"""What decisions would touch, worked out before they are recorded."""

from dataclasses import dataclass, replace

import numpy as np

from kgcopy.market.request import SHELF_LENGTH
from kgcopy.market.view import View
from recall.curation.curation import Curation
from recall.curation.curator import Notice
from recall.curation.decision_file import sift
from recall.curation.decisions import SHELF, Decision
from recall.curation.kin import Offer, offer_bans
from recall.search.matches import PINNED

TITLES_SHOWN = 5


@dataclass(frozen=True)
class Move:
    id: str
    title: str
    before: int | None  # its rank; null is off the shelf, or below the part that is compared
    after: int | None


@dataclass(frozen=True)
class ShelfEffect:
    tag: str
    published_before: bool
    published_after: bool
    added: list[Move]
    dropped: list[Move]
    pins: list[Move]  # the pinned products that take another place


@dataclass(frozen=True)
class Effect:
    decisions: list[Decision]  # what would be recorded
    repeated: list[Decision]  # what already stands
    covered: int  # the listings in the whole catalog that the bans name
    covered_titles: list[str]
    shelves: list[ShelfEffect]  # those that are named and, for a ban everywhere, the published ones that change
    notices: list[Notice]  # the pins that would stop showing
    offers: list[Offer]  # wider bans that would cover the kin of an unwanted product


def preview(before: View, decisions: list[Decision]) -> Effect:
    new, repeated = sift(before.curation, decisions)
    after = View(before.current, Curation([*before.curation.decisions, *new]), before)
    bans, covered = [it for it in decisions if it.action == "ban"], np.empty(0, np.int64)
    if bans:
        covered = np.flatnonzero(~before.curator.read_bans(bans).unnamed)
    titles = before.curator.index.titles(covered[:TITLES_SHOWN])
    known = {replace(it, tag="") for it in before.curator.notices()}
    notices = [it for it in after.curator.notices() if replace(it, tag="") not in known]
    return Effect(new, repeated, len(covered), titles, _shelves(before, after, new), notices, _offers(before, new))


def _shelves(before: View, after: View, decisions: list[Decision]) -> list[ShelfEffect]:
    shaping = [it for it in decisions if it.holds_for(SHELF) and it.action != "dismiss"]
    named = [name for it in shaping for name in (it.tag, it.into if it.action == "merge" else None) if name]
    others = sorted(before.offered) if any(it.tag is None and it.action == "ban" for it in shaping) else []
    depth = max([SHELF_LENGTH, *(it.position or 0 for it in shaping)])
    effects = (_shelf(before, after, name, depth) for name in dict.fromkeys(named + others))
    return [it for it in effects if it.tag in named or it.added or it.dropped]


def _shelf(before: View, after: View, name: str, depth: int) -> ShelfEffect:
    views = before, after
    is_reshaped = before.grounds(name) != after.grounds(name)  # approving 300 tags need not fill their shelves
    old, new = ({match.id: match for match in view.shelf(name, depth)} if is_reshaped else {} for view in views)
    moves = [
        Move(product, match.title, *(shelf[product].rank if product in shelf else None for shelf in (old, new)))
        for product, match in (old | new).items()
    ]
    pinned = {product for product, match in (old | new).items() if match.status == PINNED}
    return ShelfEffect(
        name,
        published_before=before.curation.find(name).name in before.offered,
        published_after=after.curation.find(name).name in after.offered,
        added=[it for it in moves if it.before is None],
        dropped=[it for it in moves if it.after is None],
        pins=[it for it in moves if it.id in pinned and it.before != it.after],
    )


def _offers(view: View, decisions: list[Decision]) -> list[Offer]:
    unwanted = [it for it in decisions if it.action in ("ban", "unlike") and it.product and it.holds_for(SHELF)]
    if not unwanted or not unwanted[0].tag:
        return []
    return offer_bans(view.curator, unwanted[0].tag, [view.curator.row(it.product or "") for it in unwanted])
