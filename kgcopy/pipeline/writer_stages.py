"""The stages that train a writer and run it. They run in workers, and import torch only there."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from kgcopy.writer.config import WriterConfig
from kgcopy.writer.decoding.config import Decoding
from kgcopy.writer.word_types import word_types
from knowledge.linking.context import knowledge_words
from knowledge.linking.entity_file import load_entities, open_reader
from knowledge.linking.titles import LinkedTitles
from knowledge.text.segmenter import open_segmenter
from knowledge.vectors.word_vectors import WordVectors
from warehouse.store.stages import load_table, sample_rows, save_tables

PAIRS_A_RUN = 5_000  # runs are read side by side, a core each


def writer(
    folder: Path,
    corpus: Path,
    lexicon: Path,
    knowledge: Path,
    word_vectors: Path,
    config: WriterConfig,
    start_from: Path | None,
    users: Path | None = None,
) -> None:
    """Label the pairs and train on them. The labelled pairs stay beside the writer, for `evaluate` and `write`."""
    from kgcopy.guard.guard import Guard
    from kgcopy.guard.law import Law
    from kgcopy.guard.training import faithful_pairs
    from kgcopy.writer.labels.kinds import cut_excerpts
    from kgcopy.writer.labels.labelling import label_pairs
    from kgcopy.writer.training.training import train_writer

    vectors, titles = WordVectors.load(word_vectors / "words"), LinkedTitles.load(corpus)
    pairs = label_pairs(load_table(corpus, "pairs"), load_table(users, "users") if users else None, vectors, config)
    pairs = pairs.append_column("title_types", word_types(titles.words, titles.links))
    save_tables(folder, pairs=pairs)
    faithful = faithful_pairs(pairs, Guard(Law(), open_reader(knowledge), strict=True))
    pairs, faithful = (table.append_column("faithful_words", faithful["copy_words"]) for table in (pairs, faithful))
    excerpts = cut_excerpts(faithful.filter(faithful["copy"].is_valid()), open_segmenter(lexicon), vectors, config.seed)
    train_writer(pairs, vectors, folder, config, start_from, excerpts)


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
    linked = LinkedTitles.load(titles, rows)
    described = knowledge_words(linked.words, linked.links, load_entities(knowledge), open_segmenter(lexicon))
    products = (
        products.take(rows).append_column("title_words", linked.words).append_column("knowledge_words", described)
    )
    products = products.append_column("title_types", word_types(linked.words, linked.links))
    log_writing(folder, writer, products, Decoding(), config.device)


def expert_run(folder: Path, writer: Path, corpus: Path, device: str, earlier: list[Path], part: int) -> None:
    """Read a part of the copy that none of the `earlier` runs has."""
    from kgcopy.writer.logged import log_reading

    rows = unread_parts(corpus, earlier)[part]
    titles = LinkedTitles.load(corpus, rows)
    pairs = load_table(corpus, "pairs").take(rows).append_column("title_types", word_types(titles.words, titles.links))
    log_reading(folder, writer, pairs, device)


def unread_parts(corpus: Path, runs: list[Path]) -> list[np.ndarray]:
    columns = ["id", "title", "copy"]
    pairs = load_table(corpus, "pairs", columns)
    pairs = pairs.append_column("row", pa.array(np.arange(len(pairs))))
    for run in runs:
        pairs = pairs.join(load_table(run, "copies", columns), columns, join_type="left anti")
    rows = np.sort(pairs["row"].to_numpy())
    return [rows[first : first + PAIRS_A_RUN] for first in range(0, len(rows), PAIRS_A_RUN)]
