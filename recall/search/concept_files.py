"""Writing the `Concepts` of a knowledge base."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from ahocorasick_rs import AhoCorasick, MatchKind

from knowledge.entity import SHOPPING_KINDS, Entity
from knowledge.linking.kinds import NEED_KINDS
from knowledge.linking.names import name_key
from knowledge.text.segmenter import Segmenter
from knowledge.vectors.bags import encode_bags
from knowledge.vectors.encoder import Encoder
from knowledge.vectors.word_vectors import Matrix, unit
from recall.index.arrays import save_columns, to_column
from recall.index.neighbours import to_bytes
from recall.search.concepts import GOODS, NEED, Concept, Taught
from recall.search.items import LONGEST_TEACHING, Items
from warehouse.resources import shipped_toml

MOST_RELATED, TAUGHT_ITEMS = 24, 12
LIST_SHARE, OWN_LIST_SHARE = 0.5, 20  # of a need's vector, beside its name's 1: a user's description decides
CHARACTERS_A_GOODS = 16  # a description that names goods more rarely lists none

_NUMBERS, _TEXTS = pa.list_(pa.int32()), pa.list_(pa.string())
_TYPES = (pa.string(), pa.string(), pa.string(), pa.bool_(), _NUMBERS, _NUMBERS, _TEXTS, pa.bool_())
CONCEPTS = pa.schema(zip(Concept._fields, _TYPES, strict=True))


def save_concepts(
    entities: pa.Table,
    encoder: Encoder,
    segmenter: Segmenter,
    folder: Path,
    taught: Sequence[Taught] = (),
    lessons: pa.Table | None = None,
) -> None:
    """A `taught` word lists the items that are nearest to it. `lessons` has a `tag`, a product's `id` and `buyers`."""
    items = Items(known := _worth_reading(entities, segmenter))
    concepts, keys = _named_concepts(known, items)
    heads = [items.number(items.usual_name(items.head(text) or text)) for text in list(items.numbers)]
    texts = list(items.numbers)
    heads += range(len(heads), len(texts))
    names = [concept.name for concept in concepts]
    item_vectors, vectors = (encode_bags(segmenter.cut_all(each), encoder) for each in (texts, names))
    for concept, vector in zip(concepts, vectors, strict=True):
        if concept.role == NEED:
            nearest = _nearest_first(item_vectors[concept.related], vector)[:MOST_RELATED]
            concept.related[:] = [concept.related[at] for at in nearest]
            vector += (OWN_LIST_SHARE if concept.is_own else LIST_SHARE) * unit(item_vectors[concept.listed].sum(0))
    for name, kind, vector in taught:
        if keys.setdefault(name_key(name), len(concepts)) == len(concepts):
            nearest = _nearest_first(item_vectors, vector)[: TAUGHT_ITEMS + MOST_RELATED]
            concepts.append(Concept(name, NEED, kind, False, nearest[:TAUGHT_ITEMS], nearest[TAUGHT_ITEMS:], [], True))
            vectors = np.vstack([vectors, vector])

    table = pa.Table.from_pylist([concept._asdict() for concept in concepts], CONCEPTS)
    lists = pa.array([concept.role == NEED and bool(concept.listed) for concept in concepts], pa.bool_())
    table = table.append_column("vector", to_column(to_bytes(unit(vectors)))).append_column("lists", lists)
    of_items = {
        "text": pa.array(texts, pa.string()),
        "head": np.array(heads, np.int32),
        "kind": pa.array(map(items.kind, texts), pa.string()),
        "vector": to_column(to_bytes(item_vectors)),
    }
    save_columns(folder, "concepts", table)
    save_columns(folder, "concept_keys", pa.table({"key": list(keys), "row": list(keys.values())}))
    save_columns(folder, "concept_lessons", lessons or pa.table({"tag": pa.array([], pa.string())}))
    save_columns(folder, "concept_items", pa.table(of_items))


def _worth_reading(entities: pa.Table, segmenter: Segmenter) -> list[Entity]:
    """Return the glossary and, of an encyclopedia's millions, the needs, what the shop names and what lists goods."""
    is_shopping, names = pc.is_in(entities["kind"], pa.array(SHOPPING_KINDS)), entities["name"]
    is_named = pc.is_in(pc.utf8_lower(names), pa.array(segmenter.words, pa.string()))
    is_need = pc.is_in(entities["kind"], pa.array(NEED_KINDS))
    is_kept = pc.or_(is_need, pc.and_(is_shopping, pc.or_(entities["builtin"], is_named))).to_numpy().copy()
    lengths = pc.utf8_length(entities["description"].fill_null("")).to_numpy()
    is_open = pc.or_(is_shopping, entities["kind"].is_null()).to_numpy()
    rows = np.flatnonzero(is_open & ~is_kept & (lengths <= LONGEST_TEACHING))
    goods = names.filter(pc.and_(pc.equal(entities["kind"], "product"), is_kept))
    finder = AhoCorasick(goods.to_pylist(), MatchKind.LeftmostLongest)
    counts = [
        len(finder.find_matches_as_indexes(text or "")) for text in entities["description"].take(rows).to_pylist()
    ]
    is_kept[rows] = CHARACTERS_A_GOODS * np.array(counts) > lengths[rows]
    return [Entity(**row) for row in entities.filter(is_kept).to_pylist()]


def _named_concepts(entities: list[Entity], items: Items) -> tuple[list[Concept], dict[str, int]]:
    """Return the concepts of the entities, of groups of goods and of other goods, and the one that each key means."""
    described = [(entity, concept) for entity in entities if (concept := items.concept(entity))]
    concepts, keys = [concept for _, concept in described], dict[str, int]()
    for _, key, row in sorted(_claims(described, items)):
        keys.setdefault(key, row)

    def add_goods(*names: str) -> None:
        keys[names[0]] = len(concepts)
        concepts.append(Concept(names[0], GOODS, None, False, list(map(items.number, names)), [], []))

    for names, members in shipped_toml(__package__, "words.toml")["groups"].items():
        for name in names.split():
            if name not in keys or not concepts[keys[name]].is_own:
                add_goods(name, *members.split())
    for name in items.other_goods():
        if name not in keys:
            add_goods(name)
    return concepts, keys


def _nearest_first(vectors: Matrix, vector: Matrix) -> list[int]:
    return np.argsort(-(vectors @ vector).round(4), kind="stable").tolist()


def _claims(described: list[tuple[Entity, Concept]], items: Items) -> Iterator[tuple[tuple[bool, ...], str, int]]:
    """Yield each concept's keys with their precedence, the least of which wins a key that several have.

    年夜饭 is a need before it is goods, but 篮球 is first the goods that 打篮球 lists.
    """
    for row, (entity, concept) in enumerate(described):
        lists_goods = concept.role == NEED and bool(concept.listed)
        for at, key in enumerate(map(name_key, [entity.name, *(entity.aliases or ())])):
            beats_goods = concept.kind != "style" and items.numbers.get(key) not in concept.listed
            wins = (
                concept.is_own,
                lists_goods and (beats_goods or key not in items.kinds),
                concept.role == GOODS,
                not at,
                concept.role == NEED,
            )
            yield tuple(not each for each in wins), key, row
