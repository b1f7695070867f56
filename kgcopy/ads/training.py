"""Training the `ads` preset."""

from functools import partial
from pathlib import Path

import pyarrow as pa

from kgcopy.ads.composing import DECODING
from kgcopy.ads.opening import choose_titles
from kgcopy.ads.pages import Page
from kgcopy.writer.config import PRESETS, WriterConfig
from kgcopy.writer.training.from_texts import segment_texts, train_on_texts
from kgcopy.writer.writer import Writer
from knowledge.glossary import load_glossary
from knowledge.text.segmenter import Segmenter
from warehouse.reading.sifting import with_columns
from warehouse.store.stages import save_tables


def train_ad_writer(folder: Path, texts: pa.Table, segmenter: Segmenter, config: WriterConfig) -> None:
    """Train on `ad_texts`. As with every writer, the pairs stay beside it: the guard and tuning read them."""
    pairs = segment_texts(texts, segmenter, PRESETS[config.preset].title_words)
    pairs = with_columns(pairs, title=texts["heading"], details=texts["text"], copy=texts["target"])
    save_tables(folder, pairs=pairs, entities=load_glossary())
    train_on_texts(folder, texts, segmenter, config)
    choose_titles(folder, pairs, partial(_write, Writer.load(folder, config.device)))


def _write(writer: Writer, pages: list[Page]) -> list[list[str]]:
    return [copy.words for copy in writer.write((page.brief for page in pages), DECODING)]
