"""Assembling products' entries into the index of a catalog. The result does not depend on how they were sharded."""

import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knowledge.linking.titles import LinkedTitles
from knowledge.text.segmenter import Segmenter
from knowledge.vectors.encoder import Encoder
from recall.index.arrays import Lists, Rows, codes_of, load_columns, save_columns, to_matrix
from recall.index.entries import save_entries
from recall.index.index import FORMAT
from recall.index.neighbours import save_neighbours
from recall.index.postings import save_postings
from warehouse.store.parts import share_file

NAMING = ["id", "title", "category", "brand"]
OFFERED = ["price", "sales", "shop", "url", "image", "on_sale"]  # these can change without indexing again


def save_index(
    products: pa.Table, titles: LinkedTitles, entities: pa.Table, encoder: Encoder, segmenter: Segmenter, folder: Path
) -> None:
    """Index a catalog in one piece. `products` is sorted by id, and `titles` follows it."""
    with tempfile.TemporaryDirectory(dir=folder) as part:
        save_entries(products, titles, entities, encoder, segmenter, Path(part))
        assemble_index(products, [Path(part)], np.arange(len(products)), folder)


def assemble_index(products: pa.Table, parts: Sequence[Path], sources: Rows, folder: Path) -> None:
    """Write the index of some products, which are sorted by id.

    Each part is a folder of `save_entries` or an earlier index. With the parts' rows laid end to end, the entry of
    product i is row `sources[i]`.
    """
    _merge_entries(parts, sources, folder)
    pa.default_memory_pool().release_unused()
    entries, terms = load_columns(folder, "entries"), load_columns(folder, "terms")
    with ThreadPoolExecutor(1) as beside:  # FAISS takes as long as all the rest
        clustering = beside.submit(save_neighbours, to_matrix(entries["vector"]), folder)
        save_postings(folder, "title_grams", Lists.of(entries["grams"]))
        save_postings(folder, "term_grams", Lists.of(terms["grams"]))
        _save_names(products, entries, parts, folder)
        _save_offers(products, folder)
        clustering.result()
    (folder / f"format-{FORMAT}").touch()


def replace_offers(earlier: Path, offers: pa.Table, folder: Path) -> None:
    """Write the index of the same products as an earlier one, with these `OFFERED` columns."""
    _save_offers(offers, folder)
    for file in earlier.iterdir():
        if file.is_file() and file.name != "offers.arrow":
            share_file(file, folder / file.name)


def _merge_entries(parts: Sequence[Path], sources: Rows, folder: Path) -> None:
    """Each part numbers its terms for itself. A term is its word and its description, and linked ones go first."""
    own_entries, own_terms = ([load_columns(part, name) for part in parts] for name in ("entries", "terms"))
    entries, terms = pa.concat_tables(own_entries).take(sources), pa.concat_tables(own_terms)
    first_terms = np.cumsum([0, *map(len, own_terms[:-1])], dtype=np.int32)
    held, offsets = Lists.of(entries["terms"]), np.repeat(first_terms, list(map(len, own_entries)))[sources]
    items = held.items + np.repeat(offsets, np.diff(held.edges))

    used = np.flatnonzero(np.bincount(items, minlength=len(terms)))
    keys = pc.binary_join_element_wise(terms["description"], terms["word"], "\t").take(used)
    ranks = pc.rank(keys, "descending", tiebreaker="dense")
    _, kept, numbers = np.unique(ranks, return_index=True, return_inverse=True)
    renumbered = np.zeros(len(terms), np.int32)
    renumbered[used] = numbers
    save_columns(folder, "terms", terms.take(used[kept]))
    column = Lists(held.edges, renumbered[items]).to_arrow()
    save_columns(folder, "entries", entries.set_column(entries.column_names.index("terms"), "terms", column))


def _save_names(products: pa.Table, entries: pa.Table, parts: Sequence[Path], folder: Path) -> None:
    (types, type_names), (categories, category_names) = codes_of(entries["type"]), codes_of(products["category"])
    families, _ = codes_of(pc.utf8_slice_codeunits(type_names, -1))  # 长裙 and 连衣裙 are both 裙
    kinds, kind_names = codes_of(entries["kind"])
    codes = {
        "types": types,
        "families": np.append(families, np.int32(-1))[types],
        "brands": codes_of(entries["brand"])[0],
        "categories": categories,
        "kinds": kinds,
    }
    # New knowledge may give a type another usual name, so the newest part counts.
    known = pa.concat_tables(load_columns(part, "types") for part in reversed(parts))
    save_columns(folder, "types", known.take(pc.index_in(type_names, known["name"])))
    save_columns(folder, "kinds", pa.table({"name": kind_names}))
    save_columns(folder, "names", products.select(NAMING))
    save_columns(folder, "codes", pa.table(codes))
    save_columns(folder, "categories", pa.table({"name": category_names}))


def _save_offers(products: pa.Table, folder: Path) -> None:
    offers = products.select(OFFERED).append_column("shops", pa.array(codes_of(products["shop"])[0]))
    save_columns(folder, "offers", offers)
