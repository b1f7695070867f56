"""The stages that follow mining: the tags' keywords, vectors and order."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from kgcopy.pipeline.text_stages import learning_rows
from knowledge.linking.entity_file import load_entities
from knowledge.linking.names import name_key
from knowledge.linking.titles import load_some_words
from knowledge.text.segmenter import open_segmenter
from knowledge.vectors.encoder import Encoder
from knowledge.vectors.word_vectors import Matrix
from recall.index.index import Index
from recall.search.concept_files import save_concepts
from recall.search.concepts import Taught
from tagging.tag2tag import ALIGNMENTS, TAG2TAG, align, strongest_keywords, weigh_keywords
from tagging.vectors.contexts import find_contexts
from tagging.vectors.tag_vectors import Blend, tag_vectors
from tagging.vectors.teaching import Source, teach
from warehouse.garbage import collector_paused
from warehouse.inputs import SEARCH
from warehouse.reading.sifting import with_columns
from warehouse.store.stages import load_table, save_tables

NEAREST = 5
VECTOR_INPUTS = ("mined", "wanted", "corpus", "tag2tag", "lexicon", "knowledge", "encoder")
LIST_INPUTS = (*VECTOR_INPUTS, "titles", "tag_vectors", "index")


def attention_runs(stages: Mapping[str, Path]) -> dict[str, Path]:
    """The experts' copy is read in parts, `expert`, `expert:1`…, to which each refresh of the pairs adds."""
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
    sources, entities = tag_sources(stages), load_entities(stages["knowledge"])
    tags = [tag for source in sources for tag in source.tags["tag"].to_pylist()]
    encoder, segmenter = Encoder.load(stages["encoder"]), open_segmenter(stages["lexicon"])
    spelt = tag_vectors(tags, load_table(stages["tag2tag"], "tag2tag"), entities, encoder, segmenter, Blend())
    found, coined = teach(spelt, sources, encoder)
    found.save(folder / "tags")
    save_tables(folder, coined=coined)
    taught = [Taught(it["tag"], it["kind"], found.matrix[found.rows[name_key(it["tag"])]]) for it in coined.to_pylist()]
    save_concepts(entities, encoder, segmenter, folder, taught, load_table(stages["wanted"], "lessons"))


def tag_sources(stages: Mapping[str, Path]) -> list[Source]:
    """Return the tags of the copy and of demand, each with their contexts."""
    texts = {
        "mined": load_table(stages["corpus"], "pairs", ["copy_words", "title_words"]),
        "wanted": load_table(stages["wanted"], "texts", ["words", "title_words"]),
    }
    sources = []
    for name, table in texts.items():
        tags, mentions = load_table(stages[name], "tags"), load_table(stages[name], "mentions")
        if len(tags := tags.filter(pc.field("kind") != SEARCH)):
            sources.append(Source(tags, find_contexts(tags["tag"].to_pylist(), table[0], table[1], mentions)))
    return sources


@collector_paused()
def tag_list(folder: Path, stages: dict[str, Path], seed: int) -> None:
    """Put all that is known of each tag in one row, in the order to offer them."""
    from kgcopy.runtime.snapshot import open_recaller
    from tagging.mining.synonyms import propose_merges
    from tagging.mining.themes import find_themes
    from tagging.ordering import SHELF, TriedShelf, order_tags
    from tagging.proposing import propose_tags

    recaller = open_recaller(*(stages[name] for name in ("lexicon", "encoder", "tag_vectors", "index")))
    entities, keywords = load_entities(stages["knowledge"]), load_table(stages["tag2tag"], "tag2tag")

    def vector(name: str) -> Matrix:
        known = recaller.reader.tags
        return known.matrix[known.rows[name]] if name in known.rows else recaller.reader.vector(name)

    def fill(names: list[str]) -> list[TriedShelf]:
        shelves = recaller.answer([recaller.request(name) for name in names], SHELF, lazy=True)
        return [TriedShelf(shelf.ids, shelf.scores) for shelf in shelves]

    mined = [load_table(stages[name], "tags") for name in ("mined", "wanted")]
    titles = load_some_words(stages["titles"], learning_rows(stages["titles"], seed))
    tags = _with_trends(propose_tags(mined, titles, entities), stages)
    matrix = np.array([vector(name) for name in tags["tag"].to_pylist()])
    settled_first = pc.sort_indices(pc.or_(tags["rising"], tags["new"]).fill_null(False)).to_numpy()
    merges = propose_merges(tags.take(settled_first), matrix[settled_first], keywords, entities)
    coined = load_table(stages["tag_vectors"], "coined")
    tags = with_columns(tags, kind=pc.coalesce(_joined(tags, coined)["kind"], tags["kind"]))
    synonyms = [merges.select(["tag", "into"]).rename_columns(["tag", "synonym_of"]), coined.drop_columns("kind")]
    tags = with_columns(_joined(tags, pa.concat_tables(synonyms)), reach=_reach(recaller.index, matrix))
    tags = order_tags(tags, matrix, fill, len(recaller.index))
    tags = with_columns(
        _joined(tags, find_themes(tags, matrix[tags["row"].to_numpy()], keywords, seed)),
        keywords=strongest_keywords(keywords, tags["tag"].combine_chunks()),
    )
    save_tables(folder, tags=tags.drop_columns(["chance", "appeal", "reach", "row"]))


def _reach(index: Index, matrix: Matrix) -> np.ndarray:
    """Return each tag's mean cosine with its nearest products, which costs far less than its shelf."""
    nearest = index.neighbours.search(matrix, NEAREST, index.on_sale)
    return (
        np.array([(index.neighbours.vectors(rows) @ it).sum() for rows, it in zip(nearest, matrix, strict=True)])
        / NEAREST
    )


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
