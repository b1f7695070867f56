"""The weights of a tag's chief keywords."""

from dataclasses import dataclass
from importlib.resources import files

import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.market.tags import MarketTag
from kgcopy.workspace import Workspace


@dataclass(frozen=True)
class Keyword:
    keyword: str
    weight: float


class KeywordWeights:
    def __init__(self, workspace: Workspace) -> None:
        self._weights: pa.Table = workspace.sql((files("kgcopy.web") / "keywords.sql").read_text("utf-8"))
        self._mined = {tag.tag: tag for tag in workspace.current.tags}

    def of(self, tag: MarketTag) -> list[Keyword]:
        """A renamed or merged tag shows the keywords of one of its names, under which they were mined."""
        for name in (tag.tag, *tag.aliases):
            if name in self._mined and self._mined[name].keywords == tag.keywords:
                rows = self._weights.filter(pc.equal(self._weights["tag"], name)).to_pylist()
                weights = {row["keyword"]: row["weight"] for row in rows}
                return [Keyword(keyword, round(weights[keyword], 4)) for keyword in tag.keywords]
        return []
