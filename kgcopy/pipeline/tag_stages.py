"""The stages that make tags: mining them, finding their keywords and vectors, and ordering them by their shelves."""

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
from knowledge.vectors.word_vectors import WordVectors
from tagging.mining.mentions import find_mentions
from tagging.tag2tag import ALIGNMENTS, TAG2TAG, align, strongest_keywords, weigh_keywords
from tagging.vectors.tag_vectors import Blend, tag_vectors
from warehouse.progress import progress
from warehouse.reading.sifting import with_columns
from warehouse.store.stages import count_rows, load_table, save_tables

MOST_SHELVES = 500  # proposals are tried until so many have filled one
SHELVES_AT_ONCE = 250
MINING_INPUTS = ("corpus", "lexicon", "knowledge", "word_vectors")
VECTOR_INPUTS = ("mined", "tag2tag", "lexicon", "knowledge", "encoder")
LIST_INPUTS = (*VECTOR_INPUTS, "corpus", "titles", "tag_vectors", "index")


def mined(folder: Path, stages: dict[str, Path], seed: int) -> None:
    from tagging.mining.tags import mine_tags
    from tagging.trends import find_trends

    corpus, lexicon, knowledge, word_vectors = (stages[name] for name in MINING_INPUTS)
    pairs, vectors = load_table(corpus, "pairs"), WordVectors.load(word_vectors / "words")
    tags = mine_tags(pairs, load_table(lexicon, "new_words"), load_entities(knowledge), vectors, seed)
    mentions = find_mentions(pairs["copy_words"], tags["tag"].to_pylist())
    save_tables(folder, tags=tags, mentions=mentions, trends=find_trends(pairs, mentions))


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
    tags, keywords = load_table(stages["mined"], "tags")["tag"].to_pylist(), load_table(stages["tag2tag"], "tag2tag")
    model = Encoder.load(stages["encoder"]), open_segmenter(stages["lexicon"])
    tag_vectors(tags, keywords, load_entities(stages["knowledge"]), *model, Blend()).save(folder / "tags")


def tag_list(folder: Path, stages: dict[str, Path], seed: int) -> None:
    """Put all that is known of each tag in one row, in the order to offer them."""
    from kgcopy.runtime.snapshot import open_recaller
    from tagging.mining.synonyms import propose_merges
    from tagging.mining.themes import find_themes
    from tagging.ordering import FEWEST_PRODUCTS, SAME_SHELF, SHELF, likeness, order_tags, shelf_quality
    from tagging.proposing import propose_tags

    recaller = open_recaller(*(stages[name] for name in ("lexicon", "encoder", "tag_vectors", "index")))
    entities, keywords = load_entities(stages["knowledge"]), load_table(stages["tag2tag"], "tag2tag")
    titles = learning_titles(stages["titles"], seed).words
    tags = propose_tags(load_table(stages["mined"], "tags"), titles, entities, count_rows(stages["corpus"], "pairs"))
    tags = _joined(tags, load_table(stages["mined"], "trends"))
    is_rising = pc.or_(tags["rising"], tags["new"]).fill_null(False)
    tags = pa.concat_tables([tags.filter(is_rising), tags.filter(pc.invert(is_rising))])
    names, risers = tags["tag"].to_pylist(), pc.sum(is_rising).as_py()

    shelves = []
    with progress("Trying tags", unit="tags") as bar:
        while len(shelves) < len(names) and sum(len(shelf) >= FEWEST_PRODUCTS for shelf in shelves) < MOST_SHELVES:
            some = names[len(shelves) : len(shelves) + SHELVES_AT_ONCE]
            shelves += recaller.answer([recaller.request(name) for name in some], SHELF, lazy=True)
            bar.update(len(some))
    quality = np.zeros(len(names))
    quality[: len(shelves)] = [shelf_quality(shelf.scores) for shelf in shelves]
    filled = np.flatnonzero(quality)
    matrix = np.array([recaller.read(name).vector for name in names])
    alike = likeness([shelves[at].ids for at in filled], matrix[filled])
    gains, likest = order_tags(tags["appeal"].to_numpy()[filled] * quality[filled] ** 2, alike)
    scores, is_offered = np.zeros(len(names)), np.zeros(len(names), bool)
    scores[filled], is_offered[filled] = gains, likest < SAME_SHELF
    place = np.arange(len(names))
    rows = np.lexsort((place, -scores, ~is_offered, ~((place < risers) & (quality > 0))))
    rows = rows[(is_offered | (tags["copies"].to_numpy() > 0))[rows]]
    tags, matrix = with_columns(tags, score=pa.array(scores)).take(rows), matrix[rows]

    merges = propose_merges(tags, matrix, keywords, entities).select(["tag", "into"])
    merges = merges.rename_columns(["tag", "synonym_of"])
    tags = tags.append_column("keywords", strongest_keywords(keywords, tags["tag"].combine_chunks()))
    tags = _joined(_joined(tags, find_themes(tags, matrix, keywords, seed)), merges)
    save_tables(folder, tags=tags.drop_columns(["chance", "titles", "appeal"]))


def _joined(tags: pa.Table, more: pa.Table) -> pa.Table:
    rows = pc.index_in(tags["tag"], more["tag"].combine_chunks())
    return with_columns(tags, **{name: more[name].take(rows) for name in more.column_names if name != "tag"})
