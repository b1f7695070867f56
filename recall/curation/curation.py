"""What a list of decisions comes to: for each tag its name, status, examples, pins and bans."""

from dataclasses import dataclass, field

from knowledge.linking.names import name_key
from recall.curation.decisions import Decision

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

    @property
    def aliases(self) -> list[str]:
        return [name for name in self.names if name_key(name) != name_key(self.name)]


class Curation:
    """The outcome of the decisions that stand, in their order. It never changes once made, so threads may share it."""

    def __init__(self, decisions: list[Decision]) -> None:
        self.decisions = decisions
        self.bans: list[Decision] = []  # those that hold everywhere
        self._tags: dict[str, CuratedTag] = {}
        for decision in decisions:
            if not decision.undone:
                self._apply(decision)

    def tags(self) -> list[CuratedTag]:
        """Return the tags that some decision is about."""
        return list(dict.fromkeys(self._tags.values()))

    def find(self, name: str) -> CuratedTag:
        """Return the tag that goes, or went, by this name. Any phrase is a tag."""
        return self._tags.get(name_key(name)) or CuratedTag(name, [name], [name])

    def _apply(self, decision: Decision) -> None:
        if decision.tag is None:
            self.bans.append(decision)
            return
        tag = self._tags.setdefault(name_key(decision.tag), self.find(decision.tag))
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
            case "rename", str(name) if self._tags.setdefault(name_key(name), tag) is tag:
                tag.name, tag.names = name, list(dict.fromkeys([*tag.names, name]))
            case _, str(name):  # a merge, or a new name that another tag already has
                self._merge(tag, self._tags.setdefault(name_key(name), self.find(name)))

    def _merge(self, tag: CuratedTag, into: CuratedTag) -> None:
        if tag is into:
            return
        if (into.status, tag.status) == (PENDING, APPROVED):
            into.status = APPROVED
        into.phrases += tag.phrases
        into.names += tag.names
        into.examples += tag.examples
        into.bans += tag.bans
        into.pins = sorted(into.pins + tag.pins, key=lambda pin: pin.number or 0)
        self._tags.update(dict.fromkeys(map(name_key, tag.names), into))
