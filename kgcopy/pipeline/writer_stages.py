"""The stages that train a writer and run it. They run in workers, and import torch only there."""

from pathlib import Path

from kgcopy.pipeline.inputs import load_entities
from kgcopy.pipeline.text_stages import sample_rows
from kgcopy.stored import open_segmenter
from kgcopy.writer.config import WriterConfig
from kgcopy.writer.decoding import Decoding
from knowledge.context import knowledge_words
from knowledge.titles import LinkedTitles
from knowledge.vectors import WordVectors
from warehouse.stages import load_table


def writer(folder: Path, corpus: Path, word_vectors: Path, config: WriterConfig, start_from: Path | None) -> None:
    from kgcopy.writer.training import train_writer

    train_writer(load_table(corpus, "pairs"), WordVectors.load(word_vectors / "words"), folder, config, start_from)


def generated_run(
    folder: Path,
    writer: Path,
    catalog: Path,
    titles: Path,
    lexicon: Path,
    knowledge: Path,
    sample: int,
    config: WriterConfig,
) -> None:
    """Write copy for a sample of the catalog, which carries the experts' words over to the shop's own titles."""
    from kgcopy.writer.logged import log_writing

    products = load_table(catalog, "products", ["id", "title", "category"])
    rows = sample_rows(len(products), sample, config.seed)
    linked = LinkedTitles.load(titles).take(rows)
    described = knowledge_words(linked.words, linked.links, load_entities(knowledge), open_segmenter(lexicon))
    products = (
        products.take(rows).append_column("title_words", linked.words).append_column("knowledge_words", described)
    )
    log_writing(folder, writer, products, Decoding(), config.device)


def expert_run(folder: Path, writer: Path, corpus: Path, device: str) -> None:
    from kgcopy.writer.logged import log_reading

    log_reading(folder, writer, load_table(corpus, "pairs"), device)
