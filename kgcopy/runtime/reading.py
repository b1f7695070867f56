"""A workspace's product reader, which knows its knowledge and its operator's corrections, and its products' records."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from knowledge.products.reader import ProductReader, glossary_reader
from knowledge.products.record import Record
from knowledge.products.shop import load_usual_types
from warehouse.errors import InputError

if TYPE_CHECKING:
    from kgcopy.runtime.snapshot import Current


def workspace_reader(workspace: Path, stages: Mapping[str, Path]) -> ProductReader:
    """With no build it is the glossary's reader, and nothing heavy is imported."""
    if "knowledge" not in stages:
        return glossary_reader()
    from knowledge.linking.entity_file import open_reader

    reader = open_reader(stages["knowledge"] / "entities.parquet")
    corrections = _corrections(workspace, stages["index"]) if "index" in stages else {}
    return reader.in_shop(load_usual_types(stages["lexicon"]) if "lexicon" in stages else {}, corrections)


def catalog_records(current: Current, ids: Sequence[str]) -> list[Record]:
    import numpy as np
    import pyarrow as pa
    import pyarrow.compute as pc

    from warehouse.catalog import load_catalog

    catalog = current.stages["catalog"]
    found = pc.index_in(pa.array(ids, pa.string()), load_catalog(catalog, ["id"])["id"].combine_chunks()).to_pylist()
    if None in found:
        raise InputError(f"The catalog has no product with the id {ids[found.index(None)]!r}.")
    rows, places = np.unique(found, return_inverse=True)
    return list(map(Record.of, load_catalog(catalog, Record._fields, rows).take(places).to_pylist()))


def _corrections(workspace: Path, index_folder: Path) -> dict[str, str]:
    """Return the corrected types by title: the one that each product had then, and the one that it has now."""
    from recall.curation.decision_file import DecisionFile

    if not (decisions := DecisionFile(workspace).curation().types.values()):
        return {}
    from recall.curation.listings import Listings
    from recall.index.index import Index

    index, corrections = Index(index_folder), {}
    for it in decisions:
        row = Listings(index).row(it.product, it.title, it.product_type)
        titles = [it.title, None if row is None else index.products["title"][row].as_py()]
        corrections.update({title: it.type for title in titles if title and it.type})
    return corrections
