"""The stages that find tags in texts: the experts' copy, and what buyers search for and write."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from knowledge.linking.entity_file import load_entities
from knowledge.text.segmenter import open_segmenter
from knowledge.vectors.word_vectors import WordVectors
from tagging.mining.mentions import find_mentions
from warehouse.reading.sifting import with_columns
from warehouse.store.stages import load_table, save_tables

MINED = pa.schema(
    [
        *[(name, pa.string()) for name in ("tag", "kind")],
        ("chance", pa.float64()),
        *[(name, pa.bool_()) for name in ("arrived", "coined")],
        ("copies", pa.int64()),
        ("examples", pa.list_(pa.string())),
    ]
)


def mined(folder: Path, corpus: Path, lexicon: Path, knowledge: Path, word_vectors: Path, seed: int) -> None:
    from tagging.mining.examples import expert_sentences
    from tagging.mining.tags import mine_tags
    from tagging.seasons import find_seasons
    from tagging.trends import find_trends, uses_of

    pairs = load_table(corpus, "pairs")
    texts, new_words = pairs.rename_columns({"copy_words": "words"}), _new_words(lexicon, pairs["copy"])
    found = mine_tags(texts, new_words, load_entities(knowledge), WordVectors.load(word_vectors / "words"), seed)
    examples = expert_sentences(found, pairs["copy"].to_pylist())
    rows = [vars(it) | {"copies": len(it.rows), "examples": some} for it, some in zip(found, examples, strict=True)]
    tags = pa.Table.from_pylist(rows, MINED)
    mentions, names = find_mentions(texts["words"], [it.tag for it in found]), tags["tag"].combine_chunks()
    trends = find_trends(pairs, mentions, [it.tag for it in found if it.arrived])
    seasons = find_seasons(names, uses_of(names, mentions, len(pairs)), pairs["date"])
    save_tables(folder, tags=tags, mentions=mentions, trends=trends, seasons=seasons, new_words=new_words)


def wanted(
    folder: Path, demand: Path, catalog: Path, lexicon: Path, knowledge: Path, word_vectors: Path, seed: int
) -> None:
    from tagging.demand import affirmed, find_lessons, weigh_demand
    from tagging.mining.tags import mine_tags

    texts, segmenter = load_table(demand, "demand"), open_segmenter(lexicon)
    products = load_table(catalog, "products", ["id", "title"])
    titles = products["title"].take(pc.index_in(texts["product_id"], products["id"]))
    words, new_words = segmenter.cut_all(texts["text"].to_pylist()), _new_words(lexicon, texts["text"])
    texts = with_columns(texts, words=words, title=titles, product_type=texts["product_id"])
    found = mine_tags(texts, new_words, load_entities(knowledge), WordVectors.load(word_vectors / "words"), seed)
    mentions = affirmed(texts, find_mentions(words, [it.tag for it in found]))
    said = pa.table({"words": words, "title_words": segmenter.cut_all(titles.fill_null("").to_pylist())})
    tables = weigh_demand(texts, found, mentions) | {"texts": said}
    save_tables(folder, **tables, mentions=mentions, lessons=find_lessons(texts, mentions), new_words=new_words)


def _new_words(lexicon: Path, texts: pa.ChunkedArray) -> pa.Table:
    """Add the words of texts that came after the lexicon. The segmenter takes them up at the next retraining."""
    from tagging.mining.new_words import discover_words

    known = load_table(lexicon, "new_words")
    if not len(texts):
        return known
    found = discover_words(texts.to_pylist())
    found = found.filter(pc.invert(pc.is_in(found["word"], known["word"])))
    return pa.concat_tables([known, with_columns(found, segment=pa.repeat(False, len(found)))])
