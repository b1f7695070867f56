"""What a list of decisions comes to: for each tag its name, status, rule, examples, pins and bans."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property

from knowledge.linking.names import name_key
from recall.curation.decisions import BANNED_BY, LIST, LISTING, RECORD, SHELF, Decision

PENDING, APPROVED, REJECTED = STATUSES = ("pending", "approved", "rejected")


@dataclass(eq=False)
class CuratedTag:
    name: str
    phrases: list[str]  # what its shelf is ranked by: a new name changes none, a merge adds, and examples replace them
    names: list[str]  # every name that leads to it
    status: str = PENDING
    examples: list[Decision] = field(default_factory=list)
    pins: list[Decision] = field(default_factory=list)
    bans: list[Decision] = field(default_factory=list)
    judged: dict[str | None, Decision] = field(default_factory=dict)  # the last like or unlike of each product
    rule: Decision | None = None

    @property
    def shaping(self) -> list[Decision]:
        """The decisions that say what is on its shelf."""
        return [*self.examples, *self.pins, *self.bans, *self.judged.values(), *filter(None, [self.rule])]

    def judged_as(self, action: str) -> list[Decision]:
        return [decision for decision in self.judged.values() if decision.action == action]

    @property
    def aliases(self) -> list[str]:
        return [name for name in self.names if name_key(name) != name_key(self.name)]


class Curation:
    """The outcome of the decisions that stand, in their order. It never changes once made, so threads may share it."""

    def __init__(self, decisions: list[Decision], scope: str = SHELF) -> None:
        self.decisions = decisions
        self.standing = [it for it in decisions if not it.undone and it.holds_for(scope)]
        self.bans: list[Decision] = []  # those that hold everywhere
        self.campaigns: dict[str, Decision] = {}  # by the key of the name
        self.types: dict[str | None, Decision] = {}  # corrections, by product id
        self._tags: dict[str, CuratedTag] = {}
        for decision in self.standing:
            self._apply(decision)

    @cached_property
    def lists(self) -> "Curation":
        """What the same decisions come to for ranking lists, whose titles stand for tags."""
        return Curation(self.decisions, LIST)

    def tags(self) -> list[CuratedTag]:
        """Return the tags that some decision is about."""
        return list(dict.fromkeys(self._tags.values()))

    def find(self, name: str) -> CuratedTag:
        """Return the tag that goes, or went, by this name. Any phrase is a tag."""
        return self._tags.get(name_key(name)) or CuratedTag(name, [name], [name])

    def key(self, name: str) -> str:
        """Return what all the names of one tag share."""
        return name_key(self.find(name).name)

    def is_dismissed(self, tag: str, into: str) -> bool:
        return frozenset(map(self.key, (tag, into))) in self._dismissed

    def repeated(self, decision: Decision) -> Decision | None:
        """Return the standing decision that already says the same, unless a later one has overruled it."""
        last = self._last.get(self._subject(decision))
        unsaid = {*RECORD, "tag", "scope", *LISTING[1:]}
        is_same = last and all(
            value == vars(last)[name] for name, value in vars(decision).items() if name not in unsaid
        )
        return last if is_same else None

    @cached_property
    def _dismissed(self) -> set[frozenset[str]]:
        pairs = ((it.tag or "", it.into or "") for it in self.standing if it.action == "dismiss")
        return {frozenset(map(self.key, pair)) for pair in pairs}

    @cached_property
    def _last(self) -> dict[Hashable, Decision]:
        """A merge may overrule what was decided about either tag, so nothing from before it counts as a repeat."""
        merged = {self.key(it.tag): at for at, it in enumerate(self.standing) if it.tag and it.action == "merge"}
        return {
            self._subject(it): it
            for at, it in enumerate(self.standing)
            if it.action in ("merge", "ban") or at > merged.get(self.key(it.tag or ""), -1)
        }

    def _subject(self, decision: Decision) -> Hashable:
        """Of two decisions with one subject, the later has the say."""
        action = {"reject": "approve", "unlike": "like"}.get(decision.action, decision.action)
        about = {
            "merge": ["tag"],
            "dismiss": ["into"],
            "campaign": ["campaign"],
            "ban": [*BANNED_BY],
        }.get(action, ["product"] if action in ("example", "like", "retype") else [])
        return action, decision.tag and self.key(decision.tag), *(getattr(decision, name) for name in about)

    def _tag(self, name: str) -> CuratedTag:
        return self._tags.setdefault(name_key(name), self.find(name))

    def _apply(self, decision: Decision) -> None:
        if decision.tag is not None:
            self._apply_to(self._tag(decision.tag), decision)
        elif decision.campaign is not None:
            self.campaigns[name_key(decision.campaign)] = decision
            for name in decision.tags or ():
                self._tag(name)
            if not decision.tags:
                del self.campaigns[name_key(decision.campaign)]
        elif decision.action == "retype":
            self.types[decision.product] = decision
        else:
            self.bans.append(decision)

    def _apply_to(self, tag: CuratedTag, decision: Decision) -> None:
        match decision.action, decision.into:
            case "approve", _:
                tag.status = APPROVED
            case "reject", _:
                tag.status = REJECTED
            case "example", _:
                tag.examples.append(decision)
                tag.phrases = []
            case "pin", _:
                tag.pins.append(decision)
            case "ban", _:
                tag.bans.append(decision)
            case "like" | "unlike", _:
                tag.judged[decision.product] = decision
            case "rule", _:
                tag.rule = decision
            case "rename", str(name) if self._tags.setdefault(name_key(name), tag) is tag:
                tag.name, tag.names = name, list(dict.fromkeys([*tag.names, name]))
            case "merge" | "rename", str(name):  # a merge, or a new name that another tag already has
                self._merge(tag, self._tag(name))

    def _merge(self, tag: CuratedTag, into: CuratedTag) -> None:
        if tag is into:
            return
        if (into.status, tag.status) == (PENDING, APPROVED):
            into.status = APPROVED
        into.phrases += tag.phrases
        into.names += tag.names
        into.examples += tag.examples
        into.bans += tag.bans
        into.judged, into.rule = tag.judged | into.judged, into.rule or tag.rule
        into.pins = sorted(into.pins + tag.pins, key=lambda pin: pin.number or 0)
        self._tags.update(dict.fromkeys(map(name_key, tag.names), into))
