"""The weights of a tag's chief keywords."""

from dataclasses import dataclass

import pyarrow.compute as pc

from kgcopy.market.tags import MarketTag
from kgcopy.runtime.snapshot import Current
from tagging.tag2tag import pooled_keywords
from warehouse.store.stages import load_table


@dataclass(frozen=True)
class Keyword:
    keyword: str
    weight: float


class KeywordWeights:
    def __init__(self, current: Current) -> None:
        self._pooled = pooled_keywords(load_table(current.stages["tag2tag"], "tag2tag"))
        self._mined = {tag.tag: tag for tag in current.tags}

    def of(self, tag: MarketTag) -> list[Keyword]:
        """A renamed or merged tag shows the keywords of one of its names, under which they were mined."""
        for name in (tag.tag, *tag.aliases):
            if name in self._mined and self._mined[name].keywords == tag.keywords:
                rows = self._pooled.filter(pc.equal(self._pooled["tag"], name)).to_pylist()
                masses = {row["keyword"]: row["mass"] for row in rows}
                return [Keyword(keyword, round(masses[keyword] / sum(masses.values()), 4)) for keyword in tag.keywords]
        return []
