"""A workspace's product reader, which knows its knowledge and its operator's corrections."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from knowledge.products.reader import ProductReader, glossary_reader
from knowledge.products.record import Record
from knowledge.products.shop import load_usual_types

if TYPE_CHECKING:
    from kgcopy.runtime.snapshot import Current
    from recall.curation.decisions import Decision


def workspace_reader(workspace: Path, stages: Mapping[str, Path]) -> ProductReader:
    """With no build it is the glossary's reader, and nothing heavy is imported."""
    if "knowledge" not in stages:
        return glossary_reader()
    from knowledge.linking.entity_file import open_reader

    reader = open_reader(stages["knowledge"])
    corrections = _corrections(workspace, stages["index"]) if "index" in stages else {}
    return reader.in_shop(load_usual_types(stages["lexicon"]) if "lexicon" in stages else {}, corrections)


def corrected_types(current: Current) -> list[tuple[str, str | None, str | None, str, bool]]:
    """Return the id, type, canonical type, broader kind and `is_goods` of each product that has a correction."""
    root, stages = current.store.root, current.stages
    titles = {now["id"]: now["title"] for _, now in _retyped(root, stages["index"]) if now} if "index" in stages else {}
    readings = workspace_reader(root, stages).read(list(map(Record, titles.values()))) if titles else []
    return [
        (product, it.product_type, it.canonical, it.broader_kind, it.is_goods)
        for product, it in zip(titles, readings, strict=True)
    ]


def _corrections(workspace: Path, index_folder: Path) -> dict[str, str]:
    """Return the corrected types by title: the one that each product had then, and the one that it has now."""
    retyped = _retyped(workspace, index_folder)
    return {title: it.type for it, now in retyped for title in (it.title, now.get("title")) if title and it.type}


def _retyped(workspace: Path, index_folder: Path) -> list[tuple[Decision, dict[str, str]]]:
    """Return each correction with the id and title that its product has now, if the catalog still has it."""
    from recall.curation.decision_file import DecisionFile

    if not (decisions := DecisionFile(workspace).curation().types.values()):
        return []
    from recall.curation.listings import Listings
    from recall.index.index import Index

    listings = Listings(index := Index(index_folder))
    rows = ((it, listings.row(it.product, it.title, it.product_type)) for it in decisions)
    return [
        (it, {} if row is None else {name: index.products[name][row].as_py() for name in ("id", "title")})
        for it, row in rows
    ]
