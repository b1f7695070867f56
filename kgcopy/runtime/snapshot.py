"""One snapshot, opened for use. Each part is loaded when it is first needed, and then stays warm."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from knowledge.text.segmenter import open_segmenter
from warehouse.store.snapshots import OpenSnapshot, report_full_disk

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    import pyarrow as pa

    from knowledge.linking.titles import LinkedTitles
    from knowledge.text.segmenter import Segmenter
    from recall.curation.curator import Curator
    from recall.search.recaller import Recaller


@dataclass(frozen=True)
class Tag:
    tag: str
    kind: str
    score: float
    copies: int
    keywords: list[str]
    examples: list[str]
    theme: str | None
    synonym_of: str | None  # a proposed merge
    products: int | None  # on its shelf, up to 20; null if it was not tried
    gap: bool  # it is rising, new or upcoming, and nothing fits it
    demand: int
    quotes: list[str]  # what buyers wrote, which never goes into an export
    season: list[int] | None  # months
    seasonal: bool | None  # back in season, and so not rising
    upcoming: bool | None  # about to come into season
    # The rest is null unless texts from comparable periods have the tag.
    trend_of: str | None
    rising: bool | None
    new: bool | None
    since: str | None
    lift: float | None
    p_value: float | None
    q_value: float | None
    periods: list[str] | None
    counts: list[int] | None
    totals: list[int] | None


class Current(OpenSnapshot):
    @cached_property
    def segmenter(self) -> Segmenter:
        return open_segmenter(self.stages["lexicon"])

    @cached_property
    def recaller(self) -> Recaller:
        return open_recaller(*(self.stages[name] for name in ("lexicon", "encoder", "tag_vectors", "index")))

    @cached_property
    def bare_curator(self) -> Curator:
        """A curator that knows no decisions."""
        from recall.curation.curation import Curation
        from recall.curation.curator import Curator

        return Curator(self.recaller, Curation([]))

    @cached_property
    def tags(self) -> list[Tag]:
        from warehouse.store.stages import load_table

        return [Tag(**row) for row in load_table(self.stages["tags"], "tags").to_pylist()]

    def make_on_demand(self, name: str, make: Callable[[Path], object], *inputs: object) -> Path:
        """Return a stage that no job makes. It is made when first asked for, and whoever asks meanwhile waits."""
        from warehouse.store.stages import make_stage

        with FileLock(self.store.root / f"{name}.lock"), report_full_disk(self.store.root):
            return make_stage(self.store.stages, name, lambda folder, *_: make(folder), *inputs)

    def read_titles(self, titles: Sequence[str]) -> tuple[LinkedTitles, pa.Table]:
        """Return the titles, linked, and the entities that they could mention."""
        from knowledge.linking.entity_file import load_mentioned
        from knowledge.linking.linker import Linker
        from knowledge.linking.titles import LinkedTitles

        words = self.segmenter.cut_all(titles)
        entities = load_mentioned(self.stages["knowledge"], words)
        return LinkedTitles.link(words, Linker(entities, self.segmenter)), entities


def open_recaller(lexicon: Path, encoder: Path, tag_vectors: Path, index: Path) -> Recaller:
    from knowledge.vectors.encoder import Encoder
    from knowledge.vectors.word_vectors import WordVectors
    from recall.index.arrays import load_arrays
    from recall.index.index import Index
    from recall.search.concepts import Concepts
    from recall.search.query import QueryReader
    from recall.search.recaller import Recaller

    tags = WordVectors.load(tag_vectors / "tags")
    (literalness,) = load_arrays(encoder, "literalness")
    reader = QueryReader(open_segmenter(lexicon), Encoder.load(encoder), tags, literalness, Concepts(tag_vectors))
    return Recaller(reader, Index(index))
