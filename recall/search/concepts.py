"""What the knowledge base says of the words in tags: which goods serve a need, and what kind some goods are."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knowledge.entity import VAGUE, Entity
from knowledge.linking.kinds import NEED_KINDS, SHOPPING_KINDS
from knowledge.linking.names import name_key
from knowledge.text.denial import find_denials
from knowledge.text.normalizing import normalize
from knowledge.text.segmenter import Segmenter
from knowledge.vectors.encoder import Encoder
from knowledge.vectors.word_vectors import Matrix, unit
from recall.index.arrays import Rows, load_columns, one_chunk, save_columns, to_column, to_matrix
from recall.index.entries import encode_texts
from recall.index.neighbours import UNIT, to_bytes
from warehouse.resources import shipped_toml

NEED, GOODS, ATTRIBUTE = "need", "goods", "attribute"
LONGEST_ITEM = 12  # characters
LONGEST_TEACHING = 300  # characters; a longer description of no stated kind is an encyclopedia's
MOST_RELATED = 24
TAUGHT_ITEMS = 12
LONGEST_GOODS = 4  # characters of a name that no entry has
FEWEST_ENDINGS = 4  # goods whose names end with a character, for it to tell their kind

_ITEM_END = re.compile(r"[、,;。:()/|!\s]|以及|还有|或者?|(?<=\w\w)[和与及跟](?=\w\w)|等(?=\w{0,8}(?:\W|$))")
_LEAD_IN = re.compile(
    r".*(?:[常多首可宜][用选见备买吃穿]于?|[比例]如|包括|主要是|就是|指的?是|推荐|适合|需要)|^[如是指选买]|.*的(?=..)"
)


class Concept(NamedTuple):
    name: str
    role: str
    kind: str | None  # of a need: a scene, an audience, a style or a benefit
    is_own: bool  # the user described it
    listed: list[int]  # the items that its description lists; goods and attributes list themselves
    related: list[int]  # the goods that name it among their uses
    excluded: list[str]
    is_taught: bool = False  # only copy or demand has the word, and titles do not


class Taught(NamedTuple):
    name: str
    kind: str
    vector: Matrix


class Concepts:
    """An item is a phrase for some goods or an attribute, such as 加绒打底裤. Its head is the goods alone: 打底裤."""

    def __init__(self, folder: Path) -> None:
        concepts, keys, items = (load_columns(folder, name) for name in ("concepts", "concept_keys", "concept_items"))
        self.buyers = defaultdict[str, dict[str, int]](dict)  # tag -> product id -> how many of its buyers use the tag
        for lesson in load_columns(folder, "concept_lessons").to_pylist():
            self.buyers[name_key(lesson["tag"])][lesson["id"]] = lesson["buyers"]
        self._columns = [one_chunk(concepts[name]) for name in Concept._fields]
        self._vectors, self._item_vectors = to_matrix(concepts["vector"]), to_matrix(items["vector"])
        self._lists = np.flatnonzero(concepts["lists"].to_numpy())
        self.rows = dict(zip(keys["key"].to_pylist(), keys["row"].to_pylist(), strict=True))
        self._item_texts, self._heads = one_chunk(items["text"]), items["head"].to_numpy()
        kinds = one_chunk(items["kind"]).dictionary_encode()
        self.kind_names, self._item_kinds = kinds.dictionary.to_pylist(), kinds.indices.fill_null(-1).to_numpy()

    def __getitem__(self, row: int) -> Concept:
        return Concept._make(column[row].as_py() for column in self._columns)

    def find(self, key: str) -> Concept | None:
        return self[self.rows[key]] if key in self.rows else None

    def texts(self, items: Sequence[int]) -> list[str]:
        return [self._item_texts[item].as_py() for item in items]

    def vectors(self, keys: Sequence[str]) -> Matrix:
        """An unknown name has zeros."""
        vectors = np.zeros((len(keys), self._vectors.shape[1]), np.float32)
        for vector, key in zip(vectors, keys, strict=True):
            vector[:] = self._vectors[self.rows[key]] if key in self.rows else 0
        vectors /= UNIT
        return vectors

    def reach(self, vector: Matrix) -> float:
        """Return the root mean square of a vector's cosines with the items, in units of that of a random one."""
        return abs(len(vector) * float(vector @ self._moments @ vector)) ** 0.5

    def nearest_needs(self, vector: Matrix, count: int) -> list[tuple[Concept, float]]:
        """Return the needs that list goods and are most like the vector, with their similarities."""
        similarities = self._need_vectors @ vector
        count = min(count, len(similarities))
        nearest = np.argpartition(-similarities, count - 1)[:count]
        return [(self[self._lists[at]], float(similarities[at])) for at in nearest[np.argsort(-similarities[nearest])]]

    def items(self, numbers: Sequence[int]) -> tuple[Matrix, Matrix, Rows]:
        """Return the vectors of some items, those of their heads, and their kinds as places in `kind_names` or -1."""
        rows = np.array(numbers, np.intp)
        phrases, heads = (self._item_vectors.take(at, axis=0) / np.float32(UNIT) for at in (rows, self._heads[rows]))
        return phrases, heads, self._item_kinds[rows]

    @cached_property
    def _moments(self) -> Matrix:
        sample = self._item_vectors[::4] / np.float32(UNIT)
        return sample.T @ sample / max(len(sample), 1)

    @cached_property
    def _need_vectors(self) -> Matrix:
        return self._vectors[self._lists] / np.float32(UNIT)


def save_concepts(
    entities: pa.Table,
    encoder: Encoder,
    segmenter: Segmenter,
    folder: Path,
    taught: Sequence[Taught] = (),
    lessons: pa.Table | None = None,
) -> None:
    """A `taught` word lists the items that are nearest to it. `lessons` has a `tag`, a product's `id` and `buyers`."""
    is_teaching = pc.field("kind").is_null() & (pc.utf8_length(pc.field("description")) <= LONGEST_TEACHING)
    is_teaching &= pc.match_substring_regex(pc.field("description"), "[、和，,]")
    known = [Entity(**row) for row in entities.filter(pc.field("kind").isin(SHOPPING_KINDS) | is_teaching).to_pylist()]
    items = _Items(known)
    described = [(entity, concept) for entity in known if (concept := items.concept(entity))]
    keys: dict[str, int] = {}
    for _, key, row in sorted(_claims(described)):
        keys.setdefault(key, row)

    concepts = [concept for _, concept in described]
    for names, members in shipped_toml(__package__, "words.toml")["groups"].items():
        for name in names.split():
            if name not in keys or not concepts[keys[name]].is_own:
                keys[name] = len(concepts)
                concepts.append(
                    Concept(name, GOODS, None, False, list(map(items.number, [name, *members.split()])), [], [])
                )
    for name in items.other_goods():
        if keys.setdefault(name, len(concepts)) == len(concepts):
            concepts.append(Concept(name, GOODS, None, False, [items.number(name)], [], []))
    heads = [items.number(items.usual_name(items.head(text) or text)) for text in list(items.numbers)]
    texts = list(items.numbers)
    heads += range(len(heads), len(texts))
    item_vectors, vectors = (encode_texts(each, encoder, segmenter) for each in (texts, [it.name for it in concepts]))
    for concept, vector in zip(concepts, vectors, strict=True):
        nearest = np.argsort(-(item_vectors[concept.related] @ vector).round(4), kind="stable")[:MOST_RELATED]
        concept.related[:] = [concept.related[at] for at in nearest]
        if concept.role == NEED:  # a user's description outweighs the name
            vector += (20 if concept.is_own else 0.5) * unit(item_vectors[concept.listed].sum(axis=0))
    for name, kind, vector in taught:
        if keys.setdefault(name_key(name), len(concepts)) == len(concepts):
            listed, related = np.split(np.argsort(-(item_vectors @ vector).round(4), kind="stable"), [TAUGHT_ITEMS])
            concepts.append(
                Concept(name, NEED, kind, False, listed.tolist(), related[:MOST_RELATED].tolist(), [], True)
            )
            vectors = np.vstack([vectors, vector])

    numbers = pa.list_(pa.int32())
    types = [pa.string(), pa.string(), pa.string(), pa.bool_(), numbers, numbers, pa.list_(pa.string()), pa.bool_()]
    table = pa.Table.from_pylist(
        [each._asdict() for each in concepts], pa.schema(zip(Concept._fields, types, strict=True))
    )
    table = table.append_column("vector", to_column(to_bytes(unit(vectors))))
    table = table.append_column(
        "lists", pa.array([each.role == NEED and bool(each.listed) for each in concepts], "bool")
    )
    kinds = pa.array([items.kind(text) for text in texts], pa.string())
    of_items = {
        "text": pa.array(texts, pa.string()),
        "head": np.array(heads, np.int32),
        "kind": kinds,
        "vector": to_column(to_bytes(item_vectors)),
    }
    save_columns(folder, "concepts", table)
    save_columns(folder, "concept_keys", pa.table({"key": list(keys), "row": list(keys.values())}))
    save_columns(folder, "concept_lessons", lessons or pa.table({"tag": pa.array([], pa.string())}))
    save_columns(folder, "concept_items", pa.table(of_items))


def _claims(described: list[tuple[Entity, Concept]]) -> Iterator[tuple[int, str, int]]:
    """Yield each concept's keys with its precedence, the least of which wins a key that several have."""
    for row, (entity, concept) in enumerate(described):
        lists_goods = concept.role == NEED and bool(concept.listed)
        of_name = (
            0 if concept.is_own else 2 if concept.role == GOODS else 3 if lists_goods else 5 + (concept.role != NEED)
        )
        yield of_name, name_key(entity.name), row
        for alias in entity.aliases or ():
            yield 1 if concept.is_own else 4 if lists_goods else 7, name_key(alias), row


class _Items:
    """Reads entities into concepts, and numbers the items that they list."""

    def __init__(self, entities: Sequence[Entity]) -> None:
        self.numbers: dict[str, int] = {}
        self.kinds: dict[str, str | None] = {}
        self._users = defaultdict(list)
        self._canonical = {name_key(it.name): name_key(it.canonical) for it in entities if it.canonical}
        for entity in sorted(entities, key=lambda entity: not entity.builtin):
            if entity.kind == "product" and entity.parent != VAGUE:
                key = name_key(entity.name)
                self.kinds[key] = entity.parent or self.kinds.get(key)
                for use in entity.uses or ():
                    self._users[name_key(use)].append(key)
        self._endings: dict[str, Counter[str]] = defaultdict(Counter)
        for key, kind in self.kinds.items():
            for ending in {key[-1:], key[-2:]} if kind else ():
                self._endings[ending][kind or ""] += 1

    def kind(self, text: str) -> str | None:
        """Return the broader kind of an item: its head's, or that of most goods that end as it does."""
        if (head := self.head(text)) and self.kinds[head]:
            return self.kinds[head]
        for ending, least in ((text[-2:], 1), (text[-1:], FEWEST_ENDINGS)):
            if (kinds := self._endings.get(ending)) and kinds.total() >= least:
                kind, count = kinds.most_common(1)[0]
                return kind if 2 * count >= kinds.total() else None
        return None

    def other_goods(self) -> list[str]:
        """Return names of goods that have no entry: short items that end like goods, and endings such as 裙."""
        is_goods = [len(self._endings.get(text[-1], ())) > 0 and not self.head(text) for text in self.numbers]
        items = [text for text in compress(self.numbers, is_goods) if len(text) <= LONGEST_GOODS]
        return items + [ending for ending in sorted(self._endings) if len(ending) == 1 and self.kind(ending)]

    def number(self, text: str) -> int:
        return self.numbers.setdefault(text, len(self.numbers))

    def head(self, text: str) -> str | None:
        return next((text[start:] for start in range(len(text)) if text[start:] in self.kinds), None)

    def usual_name(self, goods: str) -> str:
        return self._canonical.get(goods, goods)

    def concept(self, entity: Entity) -> Concept | None:
        key = name_key(entity.name)
        if entity.kind == "product":
            is_vague = entity.parent == VAGUE  # 户外用品 is better read as 户外
            return None if is_vague else Concept(entity.name, GOODS, None, False, [self.number(key)], [], [])
        if entity.kind not in (*NEED_KINDS, None):
            return Concept(entity.name, ATTRIBUTE, None, False, [self.number(key)], [], [])
        listed, excluded = self._listed(entity)
        if entity.kind is None and not listed:
            return None
        if entity.kind == "style" and not listed:
            return Concept(entity.name, ATTRIBUTE, None, False, [self.number(key)], [], [])
        is_own = bool(listed) and not entity.builtin
        names = () if is_own else (key, *map(name_key, entity.aliases or ()))
        related = dict.fromkeys(self.number(goods) for name in names for goods in self._users.get(name, ()))
        return Concept(entity.name, NEED, entity.kind, is_own, list(map(self.number, listed)), list(related), excluded)

    def _listed(self, entity: Entity) -> tuple[list[str], list[str]]:
        """Return the items that a description lists, and those that it rules out. Mere prose has none."""
        text = normalize(entity.description or "")
        if entity.builtin:  # its first clause says what the need is, and a second sentence has another sense
            text = text.split(";")[0].partition(",")[2]
            found = [_LEAD_IN.sub("", piece) for piece in text.split("、")] if text.count("、") > 2 else []
            return [item.split(",")[0] for item in found if item], []
        listed, excluded = [], []
        for clause in re.split("[,;。]", text):
            cues = [denial.cue_start for denial in find_denials(clause) if len(denial.cue) > 1]
            cut = min(cues, default=len(clause))
            listed += self._pieces(clause[:cut])
            excluded += [
                self.head(piece) or piece
                for piece in self._pieces(re.sub("^不[要含带是]|^不包[括含]", "", clause[cut:]))
            ]
        is_list = sum(len(item) for item in listed if self.head(item)) >= len(text) / (8 if entity.kind else 4)
        return (list(dict.fromkeys(listed)), excluded) if is_list else ([], [])

    def _pieces(self, clause: str) -> list[str]:
        pieces = [_LEAD_IN.sub("", piece) for piece in _ITEM_END.split(clause)]
        return [piece for piece in pieces if 1 < len(piece) <= LONGEST_ITEM and ("、" in clause or self.head(piece))]
