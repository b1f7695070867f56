"""The stages that make tags: mining them, finding their keywords, and giving them vectors, themes and trends."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from kgcopy.pipeline.inputs import load_entities
from knowledge.linking.names import name_key
from knowledge.text.segmenter import open_segmenter
from knowledge.vectors.encoder import Encoder
from knowledge.vectors.word_vectors import WordVectors
from tagging.mining.mentions import find_mentions
from tagging.tag2tag import ALIGNMENTS, align, strongest_keywords, weigh_keywords
from tagging.vectors.tag_vectors import Blend, tag_vectors
from warehouse.store.stages import load_table, save_tables


def mined(folder: Path, corpus: Path, lexicon: Path, knowledge: Path, word_vectors: Path, seed: int) -> None:
    from tagging.mining.tags import TagConfig, mine_tags
    from tagging.trends import find_trends

    pairs, vectors = load_table(corpus, "pairs"), WordVectors.load(word_vectors / "words")
    tags = mine_tags(pairs, load_table(lexicon, "new_words"), load_entities(knowledge), vectors, TagConfig(seed=seed))
    mentions = find_mentions(pairs["copy_words"], tags["tag"].to_pylist())
    save_tables(folder, tags=tags, mentions=mentions, trends=find_trends(pairs, mentions))


def tag2tag(folder: Path, mined: Path, runs: dict[str, Path]) -> None:
    tags = load_table(mined, "tags")["tag"].to_pylist()
    by_source = [weigh_keywords(_alignments(run, tags), source) for source, run in runs.items()]
    save_tables(folder, tag2tag=pa.concat_tables(by_source))


def _alignments(run: Path, tags: list[str]) -> pa.Table:
    parts, first = [ALIGNMENTS.empty_table()], 0
    with pq.ParquetFile(run / "copies.parquet") as file:
        for batch in file.iter_batches(10_000, columns=["title_words", "words", "attention"]):
            found = align(batch["title_words"], batch["words"], batch["attention"], tags)
            parts.append(found.set_column(0, "row", pc.add(found["row"], first)))
            first += len(batch)
    return pa.concat_tables(parts)


def vectors(folder: Path, mined: Path, tag2tag: Path, lexicon: Path, knowledge: Path, encoder: Path) -> None:
    tags, keywords = load_table(mined, "tags")["tag"].to_pylist(), load_table(tag2tag, "tag2tag")
    found = tag_vectors(
        tags, keywords, load_entities(knowledge), Encoder.load(encoder), open_segmenter(lexicon), Blend()
    )
    found.save(folder / "tags")


def tag_list(folder: Path, mined: Path, tag2tag: Path, tag_vectors: Path, knowledge: Path, seed: int) -> None:
    """Put all that is known of each tag in one row: the surest risers first, then the rest by strength."""
    from tagging.mining.synonyms import propose_merges
    from tagging.mining.themes import find_themes

    tags, keywords = load_table(mined, "tags"), load_table(tag2tag, "tag2tag")
    names, known = tags["tag"].combine_chunks(), WordVectors.load(tag_vectors / "tags")
    matrix = known.matrix[[known.rows[name_key(name)] for name in names.to_pylist()]]
    merges = propose_merges(tags, matrix, keywords, load_entities(knowledge))
    merges = merges.select(["tag", "into"]).rename_columns(["tag", "synonym_of"])
    tags = tags.append_column("keywords", strongest_keywords(keywords, names))
    for more in (find_themes(tags, matrix, keywords, seed), merges, load_table(mined, "trends")):
        rows = pc.index_in(names, more["tag"].combine_chunks())
        for name in more.column_names[1:]:
            tags = tags.append_column(name, more[name].take(rows))
    doubt = pc.if_else(tags["rising"].fill_null(False), tags["p_value"], 1.0)
    save_tables(folder, tags=tags.take(pc.sort_indices(doubt)))
