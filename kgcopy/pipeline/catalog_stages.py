"""The stages that put a trained model to work on the catalog."""

from pathlib import Path

import pyarrow as pa

from kgcopy.pipeline.inputs import load_entities
from kgcopy.stored import open_recaller, open_segmenter
from knowledge.encoder import Encoder
from knowledge.titles import LinkedTitles
from recall.indexing import SHOWN, save_index
from warehouse.progress import progress
from warehouse.stages import load_table, save_tables

STORED_SHELF = 50  # products
SHELVES = pa.schema(
    [
        ("tag", pa.string()),
        ("rank", pa.int64()),
        ("id", pa.string()),
        ("title", pa.string()),
        ("score", pa.float64()),
        ("because", pa.list_(pa.string())),
    ]
)


def index(folder: Path, catalog: Path, titles: Path, lexicon: Path, knowledge: Path, encoder: Path) -> None:
    products, linked = load_table(catalog, "products", SHOWN), LinkedTitles.load(titles)
    save_index(products, linked, load_entities(knowledge), Encoder.load(encoder), open_segmenter(lexicon), folder)


def shelves(folder: Path, tags: Path, lexicon: Path, encoder: Path, tag_vectors: Path, index: Path, most: int) -> None:
    recaller, names = open_recaller(lexicon, encoder, tag_vectors, index), load_table(tags, "tags")["tag"][:most]
    matches = []
    with progress("Filling shelves", len(names), "tags") as bar:
        for tag in names.to_pylist():
            matches += [vars(match) for match in recaller.recall(tag, STORED_SHELF)]
            bar.update()
    save_tables(folder, shelves=pa.Table.from_pylist(matches, SHELVES))
