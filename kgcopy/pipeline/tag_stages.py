"""The stages that follow mining: the tags' keywords, vectors and order."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from kgcopy.pipeline.inputs import load_entities
from kgcopy.pipeline.text_stages import learning_titles
from knowledge.text.segmenter import open_segmenter
from knowledge.vectors.encoder import Encoder
from recall.search.concepts import save_concepts
from tagging.tag2tag import ALIGNMENTS, TAG2TAG, align, strongest_keywords, weigh_keywords
from tagging.vectors.tag_vectors import Blend, tag_vectors
from warehouse.inputs import SEARCH
from warehouse.reading.sifting import with_columns
from warehouse.store.stages import load_table, save_tables

VECTOR_INPUTS = ("mined", "wanted", "tag2tag", "lexicon", "knowledge", "encoder")
LIST_INPUTS = (*VECTOR_INPUTS, "titles", "tag_vectors", "index")


def attention_runs(stages: Mapping[str, Path]) -> dict[str, Path]:
    """Each refresh of the pairs adds a run of its own, such as `expert:1`."""
    return {name: run for name, run in sorted(stages.items()) if name.partition(":")[0] in ("expert", "generated")}


def tag2tag(folder: Path, mined: Path, corpus: Path, runs: dict[str, Path]) -> None:
    tags, pairs = load_table(mined, "tags")["tag"].to_pylist(), load_table(corpus, "pairs", ["id"])
    expert = [run for name, run in runs.items() if name != "generated"]
    by_source = [weigh_keywords(_alignments(expert, tags, pairs["id"]), "expert")]
    if "generated" in runs:
        by_source.append(weigh_keywords(_alignments([runs["generated"]], tags), "generated"))
    save_tables(folder, tag2tag=pa.concat_tables([TAG2TAG.empty_table(), *by_source]))


def _alignments(runs: list[Path], tags: list[str], ids: pa.ChunkedArray | None = None) -> pa.Table:
    parts, first = [ALIGNMENTS.empty_table()], 0
    for run in runs:
        with pq.ParquetFile(run / "copies.parquet") as file:
            for batch in file.iter_batches(10_000, columns=["id", "title_words", "words", "attention"]):
                kept = batch if ids is None else batch.filter(pc.is_in(batch["id"], ids.combine_chunks()))
                found = align(kept["title_words"], kept["words"], kept["attention"], tags)
                parts.append(found.set_column(0, "row", pc.add(found["row"], first)))
                first += len(batch)
    return pa.concat_tables(parts)


def vectors(folder: Path, stages: dict[str, Path]) -> None:
    wanted = load_table(stages["wanted"], "tags").filter(pc.field("kind") != SEARCH)
    tags = [*load_table(stages["mined"], "tags")["tag"].to_pylist(), *wanted["tag"].to_pylist()]
    keywords = load_table(stages["tag2tag"], "tag2tag")
    model = Encoder.load(stages["encoder"]), open_segmenter(stages["lexicon"])
    entities = load_entities(stages["knowledge"])
    tag_vectors(tags, keywords, entities, *model, Blend()).save(folder / "tags")
    save_concepts(entities, *model, folder)


def tag_list(folder: Path, stages: dict[str, Path], seed: int) -> None:
    """Put all that is known of each tag in one row, in the order to offer them."""
    from kgcopy.runtime.snapshot import open_recaller
    from tagging.mining.synonyms import propose_merges
    from tagging.mining.themes import find_themes
    from tagging.ordering import SHELF, TriedShelf, order_tags
    from tagging.proposing import propose_tags

    recaller = open_recaller(*(stages[name] for name in ("lexicon", "encoder", "tag_vectors", "index")))
    entities, keywords = load_entities(stages["knowledge"]), load_table(stages["tag2tag"], "tag2tag")

    def fill(names: list[str]) -> list[TriedShelf]:
        shelves = recaller.answer([recaller.request(name) for name in names], SHELF, lazy=True)
        return [TriedShelf(shelf.ids, shelf.scores) for shelf in shelves]

    mined = [load_table(stages[name], "tags") for name in ("mined", "wanted")]
    tags = _with_trends(propose_tags(mined, learning_titles(stages["titles"], seed).words, entities), stages)
    matrix = np.array([recaller.read(name).vector for name in tags["tag"].to_pylist()])
    settled_first = pc.sort_indices(pc.or_(tags["rising"], tags["new"]).fill_null(False)).to_numpy()
    merges = propose_merges(tags.take(settled_first), matrix[settled_first], keywords, entities)
    tags = order_tags(_joined(tags, merges.select(["tag", "into"]).rename_columns(["tag", "synonym_of"])), matrix, fill)
    tags = with_columns(
        _joined(tags, find_themes(tags, matrix[tags["row"].to_numpy()], keywords, seed)),
        keywords=strongest_keywords(keywords, tags["tag"].combine_chunks()),
    )
    save_tables(folder, tags=tags.drop_columns(["chance", "appeal", "row"]))


def _with_trends(tags: pa.Table, stages: dict[str, Path]) -> pa.Table:
    """Each tag takes its surest trend, and the season that demand or else the copy shows. A return is no rise."""
    trends, seasons = (
        pa.concat_tables(load_table(stages[name], table) for name in ("wanted", "mined"))
        for table in ("trends", "seasons")
    )
    tags = _joined(_joined(tags, trends.sort_by([("rising", "descending"), ("p_value", "ascending")])), seasons)
    is_back = tags["seasonal"].fill_null(False)
    return with_columns(tags, rising=pc.and_not(tags["rising"], is_back), new=pc.and_not(tags["new"], is_back))


def _joined(tags: pa.Table, more: pa.Table) -> pa.Table:
    """Add the columns of each tag's first row in `more`."""
    rows = pc.index_in(tags["tag"], more["tag"].combine_chunks())
    return with_columns(tags, **{name: more[name].take(rows) for name in more.column_names if name != "tag"})
