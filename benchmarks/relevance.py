"""Sets of products with the queries that they fit, and the scores of a ranking on them."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from benchmarks.labelled import LABELS, read_lines
from kgcopy import Workspace
from knowledge.linking.entity_file import load_entities
from knowledge.linking.linker import Linker
from knowledge.linking.titles import LinkedTitles
from knowledge.products.record import Record
from recall.index.index import Index
from recall.index.indexing import save_index
from recall.search.recaller import Recaller
from warehouse.inputs import PRODUCTS

DEPTH = 10


class Labelled(NamedTuple):
    text: str
    fits: set[str]  # ids
    arguable: frozenset[str] = frozenset()  # these count neither way
    kind: str | None = None

    def hits(self, ids: Sequence[str]) -> list[bool]:
        return [id in self.fits for id in ids if id not in self.arguable]


@dataclass(frozen=True)
class Relevance:
    name: str
    products: list[dict]
    queries: list[Labelled]
    is_search: bool = False

    @property
    def titles(self) -> dict[str, str]:
        return {product["id"]: product["title"] for product in self.products}

    def scores(self, rankings: Sequence[Sequence[str]]) -> np.ndarray:
        """Return each query's MRR@10 if these are searches, else its nDCG@10. Those that nothing fits are left out."""
        measure = _reciprocal_rank if self.is_search else _ndcg
        pairs = zip(self.queries, rankings, strict=True)
        return np.array([measure(query.hits(ids)[:DEPTH], len(query.fits)) for query, ids in pairs if query.fits])

    def catalog(self) -> pa.Table:
        return pa.Table.from_pylist([row | {"on_sale": True} for row in self.products], PRODUCTS).sort_by("id")

    @contextmanager
    def indexed(self, workspace: Workspace) -> Iterator[Recaller]:
        """Index these products with a workspace's model, as `refresh --replace` would."""
        reader, products = workspace.current.recaller.reader, self.catalog()
        entities = load_entities(workspace.current.stages["knowledge"])
        records = list(map(Record.of, products.to_pylist()))
        titles = LinkedTitles.read(records, reader.segmenter, Linker(entities, reader.segmenter))
        with tempfile.TemporaryDirectory() as folder:
            save_index(products, titles, entities, reader.encoder, reader.segmenter, Path(folder))
            yield Recaller(reader, Index(Path(folder)))


def _ndcg(hits: list[bool], fitting: int) -> float:
    gains = 1 / np.log2(np.arange(DEPTH) + 2)
    return gains[: len(hits)] @ hits / gains[:fitting].sum()


def _reciprocal_rank(hits: list[bool], _: int) -> float:
    return 1 / (hits.index(True) + 1) if True in hits else 0.0


def _shelves(path: Path) -> list[Labelled]:
    rows = read_lines(path)
    return [Labelled(it["tag"], set(it["products"]), frozenset(it.get("arguable", ())), it.get("kind")) for it in rows]


def _listed(data: Path, name: str) -> list[dict]:
    ids = set((LABELS / name).read_text().split())
    return [row for row in read_lines(data / "catalog" / "products.jsonl") if row["id"] in ids]


def judged(data: Path) -> Relevance:
    products = read_lines(data / "judged" / "products.jsonl")
    return Relevance("judged tags", products, _shelves(data / "judged" / "tags.jsonl"))


def multi_cpr(data: Path) -> Relevance:
    rows = read_lines(data / "gold" / "relevance_multicpr_dev.jsonl")
    others = (data / "gold" / "multicpr_distractors.txt").read_text("utf-8").splitlines()
    titles = {row["doc_id"]: row["title"] for row in rows} | {f"other-{at}": title for at, title in enumerate(others)}
    products = [{"id": id, "title": title} for id, title in titles.items()]
    return Relevance("Multi-CPR", products, [Labelled(row["query"], {row["doc_id"]}) for row in rows], is_search=True)


def campaigns(data: Path, half: str) -> Relevance:
    """Model-labelled tags of a shop's campaigns. The reranker learns from the `dev` half, and never from `test`."""
    products = _listed(data, "campaigns_products.txt")
    return Relevance(f"campaign tags ({half})", products, _shelves(LABELS / f"campaigns_{half}.jsonl"))


def mixed(data: Path) -> Relevance:
    """Model-labelled needs, compounds, short searches and tags that nothing fits, which the reranker learns from."""
    return Relevance(
        "mixed tags", _listed(data, "shelves_mixed_products.txt"), _shelves(LABELS / "shelves_mixed.jsonl")
    )


def validation(data: Path) -> tuple[Relevance, Relevance]:
    """Model-labelled tags and searches, which the reranker learns from too."""
    products = _listed(data, "shelf_products.txt")
    searches = [Labelled(row["query"], {row["product"]}) for row in read_lines(LABELS / "searches.jsonl")]
    return (
        Relevance("validation tags", products, _shelves(LABELS / "shelves.jsonl")),
        Relevance("validation searches", products, searches, is_search=True),
    )


def compounds(found: Relevance, most: int) -> Relevance:
    """Join each need or audience of a set with each word for goods. What fits both fits the compound."""
    needs = [it for it in found.queries if it.kind in ("who", "audience", "scene", "occasion", "style")]
    people, goods = ([it for it in found.queries if it.kind == kind] for kind in ("who", "goods"))
    pairs = [_both(*pair) for pair in (*product(needs, goods), *product(people, needs)) if pair[0] != pair[1]]
    triples = [_both(who, pair) for who, pair in product(people[:3], pairs) if pair.text.startswith(("冬季", "夏季"))]
    random = np.random.default_rng(0)
    joined = [it for it in (*pairs, *triples) if len(it.fits) > 1 or (not it.arguable and random.random() < 0.02)]
    return Relevance("compounds", found.products, [joined[at] for at in random.permutation(len(joined))[:most]])


def _both(first: Labelled, second: Labelled) -> Labelled:
    fits, possible = first.fits & second.fits, (first.arguable | first.fits) & (second.arguable | second.fits)
    return Labelled(first.text + second.text, fits, possible - fits, "compound")
