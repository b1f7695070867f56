"""A shard of the index: the entries of some of the catalog's products."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from knowledge.linking.entity_file import load_linked
from knowledge.linking.titles import LinkedTitles
from knowledge.text.segmenter import Segmenter, open_segmenter
from knowledge.vectors.encoder import Encoder
from recall.index.entries import save_entries
from warehouse.garbage import collector_paused
from warehouse.store.comparing import load_products


@collector_paused()
def entries(
    folder: Path, rows: np.ndarray, catalog: Path, titles: Path, lexicon: Path, knowledge: Path, encoder: Path
) -> None:
    products, linked = load_products(catalog, rows, ["category", "brand"]), LinkedTitles.load(titles, rows)
    entities = load_linked(knowledge, linked.links)
    save_entries(products, linked, entities, *open_model(lexicon, encoder), folder)


@lru_cache(maxsize=1)
def open_model(lexicon: Path, encoder: Path) -> tuple[Encoder, Segmenter]:
    return Encoder.load(encoder), open_segmenter(lexicon)
