"""The stage that trains a writer on a table of texts. It needs nothing of a build, and imports torch in a worker."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.runtime.workers import Workers
from kgcopy.writer.brief import ATTRIBUTES
from kgcopy.writer.config import PRESETS, WriterConfig
from knowledge.glossary import load_glossary
from knowledge.linking.lexicon import names_to_keep_whole
from knowledge.text.segmenter import Segmenter, open_segmenter, save_segmenter_words
from warehouse.store.snapshots import Stages, Store
from warehouse.store.stages import load_table, training_input


def make_text_writer(store: Store, before: Stages, workers: Workers, texts: pa.Table, config: WriterConfig) -> Path:
    """Return the stage of a writer trained on `texts` (see `segment_texts`), which `TextWriter.load` opens."""
    with training_input(store.stages, "texts", texts=texts) as kept:
        return workers.make(store.stages, "text_writer", _text_writer, kept, before.get("lexicon"), config).result()


def _text_writer(folder: Path, texts: Path, lexicon: Path | None, config: WriterConfig) -> None:
    train_on_texts(folder, load_table(texts, "texts"), open_segmenter(lexicon) if lexicon else shop_segmenter(), config)


def shop_segmenter() -> Segmenter:
    """Return what stands in for a build's segmenter: one that keeps the glossary's words whole."""
    return Segmenter(names_to_keep_whole(load_glossary(), ()))


def train_on_texts(folder: Path, texts: pa.Table, segmenter: Segmenter, config: WriterConfig) -> None:
    """Train word vectors and a writer in this process, and leave the writer in `folder` with its segmenter."""
    from kgcopy.writer.training.training import train_writer
    from knowledge.vectors.word2vec import train_word2vec

    pairs = segment_texts(texts, segmenter, PRESETS[config.preset].title_words)
    sentences = [*_distinct(pairs["title_words"]), *_distinct(pairs["copy_words"])]
    train_writer(pairs, train_word2vec(sentences, config.seed), folder, config)
    save_segmenter_words(folder, segmenter.words)


def segment_texts(texts: pa.Table, segmenter: Segmenter, most_words: int) -> pa.Table:
    """Return pairs for `train_writer`.

    `texts` has `text` (what the writer reads) and `target` (what it is to write). It may have `heading`, a title that
    is read before the text, and any of `ATTRIBUTES`.
    """
    blank = pa.nulls(len(texts), pa.string())
    given = {name: texts[name] if name in texts.column_names else blank for name in ("heading", *ATTRIBUTES)}
    headings, bodies = given.pop("heading").fill_null(""), texts["text"].fill_null("")
    wholes = pc.binary_join_element_wise(headings, bodies, " ")  # no word spans a space
    return pa.table(
        {
            "title": wholes,
            "title_words": pc.list_slice(segmenter.cut_all(wholes.to_pylist()), 0, most_words),
            "copy_words": segmenter.cut_all(texts["target"].fill_null("").to_pylist()),
            "knowledge_words": pa.nulls(len(texts), pa.list_(pa.string())),
            "heading": pc.list_value_length(segmenter.cut_all(headings.to_pylist())),
            **given,
        }
    )


def _distinct(column: pa.ChunkedArray) -> list[tuple[str, ...]]:
    words: dict[str, str] = {}  # one object a word, however often it occurs
    return list(dict.fromkeys(tuple(words.setdefault(word, word) for word in row.as_py()) for row in column))
