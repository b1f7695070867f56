"""Assembling products' entries into the index of a catalog. The result does not depend on how they were sharded."""

import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knowledge.linking.titles import LinkedTitles
from knowledge.text.segmenter import Segmenter
from knowledge.vectors.encoder import Encoder
from recall.index.arrays import load_arrays, load_columns, save_arrays, save_columns, save_pieces, save_record
from recall.index.entries import save_entries
from recall.index.index import FORMAT
from recall.index.neighbours import save_neighbours
from recall.index.picks import Picks, Runs
from recall.index.postings import save_postings
from recall.search.primitives import BLOCK, Ints, Lists

SHOWN = ["id", "title", "price", "sales", "category", "brand", "shop", "url"]
ROWS_AT_ONCE = 2**13


def save_index(
    products: pa.Table, titles: LinkedTitles, entities: pa.Table, encoder: Encoder, segmenter: Segmenter, folder: Path
) -> None:
    """Index a catalog in one piece. `products` is sorted by id, and `titles` follows it."""
    with tempfile.TemporaryDirectory(dir=folder) as part:
        save_entries(products, titles, entities, encoder, segmenter, Path(part))
        assemble_index(lambda: products, [Path(part)], np.arange(len(products)), folder)


def assemble_index(
    load_products: Callable[[], pa.Table], parts: Sequence[Path], sources: np.ndarray, folder: Path
) -> None:
    """Write the index of some products, which are sorted by id, and loaded once the clustering is under way.

    Each part is a folder of `save_entries` or an earlier index. With the parts' rows laid end to end, the entry of
    product i is row `sources[i]`, which no other product has.
    """
    entries = Picks([len(load_arrays(part, "traits")[0]) for part in parts], sources)
    with ThreadPoolExecutor(1) as beside:  # clustering takes as long as all the rest
        clustering = beside.submit(_save_vectors, parts, entries, folder)
        save_arrays(folder, **{name: entries.take(_load(parts, name)) for name in ("traits", "variants")})
        labels = pa.concat_tables(load_columns(part, "labels") for part in parts).take(sources)
        _save_products(load_products(), labels, folder)
        _save_terms(parts, entries, folder)
        save_postings(parts, "grams", entries, folder)
        factors = entries.take(_load(parts, "grams_factors"))
        save_arrays(folder, grams_factors=np.pad(factors, (0, -len(factors) % BLOCK)))
        clustering.result()
    (folder / f"format-{FORMAT}").touch()


def _load(parts: Sequence[Path], name: str) -> list[np.ndarray]:
    return [load_arrays(part, name)[0] for part in parts]


def _save_picked(parts: Sequence[Path], name: str, runs: Runs, folder: Path) -> None:
    arrays = _load(parts, name)
    save_pieces(folder, name, arrays[0], runs.of(arrays))


def _save_vectors(parts: Sequence[Path], entries: Picks, folder: Path) -> None:
    _save_picked(parts, "vectors", entries.runs(), folder)
    save_neighbours(load_arrays(folder, "vectors")[0], folder)


def _save_products(products: pa.Table, labels: pa.Table, folder: Path) -> None:
    save_columns(folder, "products", products.select(SHOWN).append_column("product_type", labels["type"]))
    save_columns(folder, "labels", labels)
    (types, type_names), (categories, category_names) = _codes(labels["type"]), _codes(products["category"])
    families, _ = _codes(pc.utf8_slice_codeunits(type_names, -1))  # 长裙 and 连衣裙 are both 裙
    save_columns(folder, "categories", pa.table({"name": category_names}))
    save_arrays(
        folder,
        types=types,
        families=np.append(families, np.int32(-1))[types],
        brands=_codes(labels["brand"])[0],
        shops=_codes(products["shop"])[0],
        categories=categories,
        prices=products["price"].to_numpy(),
    )


def _codes(values: pa.Array | pa.ChunkedArray) -> tuple[Ints, pa.Array]:
    """Number the distinct values, and return them too. Unknown is -1."""
    encoded = pa.chunked_array(values).dictionary_encode().combine_chunks()
    return encoded.indices.fill_null(-1).to_numpy(), encoded.dictionary


def _save_terms(parts: Sequence[Path], entries: Picks, folder: Path) -> None:
    tables, own_edges = [load_columns(part, "terms") for part in parts], _load(parts, "title_edges")
    sizes, runs = list(map(len, tables)), entries.runs().within(own_edges)
    for name in ("title_weights", "title_affinities"):
        _save_picked(parts, name, runs, folder)
    edges = np.append(0, np.cumsum(entries.take(list(map(np.diff, own_edges)))))

    # Parts number their terms each for itself. A term is its word and its description, and linked ones go first.
    firsts = np.cumsum([0, *sizes[:-1]], dtype=np.int32)
    apart = (own + first if first else own for own, first in zip(_load(parts, "title_terms"), firsts, strict=True))
    cells = np.frombuffer(bytearray().join(piece.data for piece in runs.of(list(apart))), np.int32)
    terms, is_used = pa.concat_tables(tables), np.zeros(sum(sizes), bool)
    is_used[cells] = True
    used = np.flatnonzero(is_used)
    keys = pc.binary_join_element_wise(terms["description"], terms["word"], "\t").take(used)
    ranks = pc.rank(keys, "descending", tiebreaker="dense")
    _, kept, numbers = np.unique(ranks, return_index=True, return_inverse=True)
    renumbered, kept = np.zeros(len(terms), np.int32), used[kept]
    renumbered[used] = numbers
    for some in np.array_split(cells, len(edges) // ROWS_AT_ONCE + 1):
        some[:] = renumbered.take(some)

    terms, picks = terms.take(kept), Picks(sizes, kept)
    save_columns(folder, "terms", terms)
    for name in ("term_directions", "term_lengths"):
        _save_picked(parts, name, picks.runs(), folder)
    save_postings(parts, "term_grams", picks, folder)
    save_arrays(folder, title_edges=edges, title_terms=cells)
    linked = int(np.count_nonzero(pc.binary_length(terms["description"])))
    _save_links(Lists(edges, cells), load_arrays(folder, "title_affinities")[0], linked, folder)


def _save_links(titles: Lists, affinities: np.ndarray, linked: int, folder: Path) -> None:
    """Save each title's linked terms, and each linked term's titles with the most like it first."""
    count, done = np.count_nonzero(titles.items < linked), 0
    links, keys = Lists(np.zeros_like(titles.edges), np.empty(count, np.int32)), np.empty(count, np.int64)
    for start in range(0, len(titles.edges) - 1, ROWS_AT_ONCE):
        edges = titles.edges[start : start + ROWS_AT_ONCE + 1]
        cells = edges[0] + np.flatnonzero(titles.items[edges[0] : edges[-1]] < linked)
        ends, terms = np.searchsorted(cells, edges), titles.items[cells]
        rows = np.repeat(np.arange(start, start + len(edges) - 1), np.diff(ends))
        links.edges[start : start + len(edges)], links.items[done : done + len(cells)] = done + ends, terms
        keys[done : done + len(cells)] = (terms.astype(np.int64) << 8 | ~affinities[cells]) << 32 | rows
        done += len(cells)
    keys.sort()
    save_record(folder, "links", links)
    save_record(folder, "holders", Lists(np.searchsorted(keys, np.arange(linked + 1) << 40), keys.astype(np.int32)))
