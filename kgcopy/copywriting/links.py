"""The links of typed titles, as users see them."""

from collections.abc import Sequence
from dataclasses import dataclass

from kgcopy.runtime.snapshot import Current
from knowledge.text.normalizing import spelling


@dataclass(frozen=True)
class Link:
    title: str
    mention: str
    entity: str
    description: str
    score: float
    sense: str | None
    kind: str | None
    entity_id: str


def link_titles(current: Current, titles: Sequence[str]) -> list[Link]:
    linked, entities = current.read_titles(titles)
    named = entities.select(["id", "name", "sense", "description"])
    rows = linked.links.join(named, "entity_id", "id").sort_by(
        [(name, "ascending") for name in ("row", "start", "mention")]
    )
    return [
        Link(
            title=titles[row["row"]],
            mention=spelling(row["mention"], titles[row["row"]]),
            entity=row["name"],
            score=round(row["score"], 3),
            **{name: row[name] for name in ("description", "sense", "kind", "entity_id")},
        )
        for row in rows.to_pylist()
    ]
