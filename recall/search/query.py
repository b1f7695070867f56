"""Reading a tag into what must all hold: needs, goods, attributes, exclusions, a price and a year."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from knowledge.linking.names import name_key
from knowledge.text.normalizing import normalize
from knowledge.text.segmenter import Segmenter
from knowledge.vectors.encoder import Encoder
from knowledge.vectors.word_vectors import Matrix, WordVectors, unit
from recall.search.concepts import ATTRIBUTE, GOODS, NEED, Concept, Concepts
from recall.search.limits import take_price, zodiac_year
from recall.search.wording import Wording
from warehouse.errors import InputError
from warehouse.inputs import LONGEST_TAG

KIND, WORD, WHOLE, EXAMPLES, ANYTHING = "kind", "word", "whole", "examples", "anything"
ROLES = (NEED, GOODS, KIND, ATTRIBUTE, WORD, WHOLE)
MOST_PARTS = 6
NEARBY_NEEDS, NEARBY_ITEMS = 5, 10  # needs like a part, and the items that each lends
LONG_SEARCH = 7  # characters
MOST_DESCRIBED = 40  # items of a user's description


@dataclass(frozen=True)
class Part:
    """One thing that a product must be or serve."""

    text: str
    role: str
    words: list[str]
    vector: Matrix  # of length 1, or all zeros if no word is known
    literalness: float = 0.0  # 0 where titles seldom say it (通勤), 1 where they must (华为)
    listed: Sequence[int] = ()  # items of `Concepts`
    related: Sequence[int] = ()
    nearby: Sequence[int] = ()  # those of the needs that are most like it
    kinds: Sequence[str] = ()  # of goods, where the part names whole kinds
    source: str | None = None  # the concept that the items come from
    sureness: float = 0.0  # that it means that concept
    need_kind: str | None = None
    is_search: bool = False  # of a whole: it is worded as titles are, so the letter leads
    is_own: bool = False  # the user's description decides it


class Example(NamedTuple):
    """A product that the operator has judged."""

    vector: Matrix
    type_vector: Matrix
    row: int = -1  # where it is in the index, if it still is


@dataclass(frozen=True)
class Query:
    """A product fits if it meets all the parts of any one sense."""

    concepts: Concepts
    senses: list[list[Part]]
    excluded: list[Part] = field(default_factory=list)
    min_price: float | None = None
    max_price: float | None = None
    animal: str | None = None  # of the zodiac
    described: Concept | None = None  # the user's own, whose items are the senses
    liked: Sequence[Example] = ()
    unliked: Sequence[Example] = ()

    @property
    def parts(self) -> list[Part]:
        return [part for sense in self.senses for part in sense]

    @property
    def names_goods(self) -> bool:
        return any(part.role == GOODS for part in self.parts)

    @property
    def is_specific(self) -> bool:
        """Whether it asks for one sort of goods."""
        return len(self.senses) == 1 and (self.names_goods or self.senses[0][0].is_search)

    @cached_property
    def vector(self) -> Matrix:
        return unit(np.sum([sense[0].vector for sense in self.senses], axis=0))

    @property
    def words(self) -> list[str]:
        return [word for sense in self.senses for word in sense[0].words]


@dataclass(frozen=True)
class QueryReader:
    segmenter: Segmenter
    encoder: Encoder
    tags: WordVectors
    literalness: np.ndarray  # for each of the encoder's words
    concepts: Concepts

    def read(self, phrase: str) -> Query:
        if not phrase.strip() or len(phrase) > LONGEST_TAG:
            raise InputError(f"A tag has 1 to {LONGEST_TAG} characters, and {phrase[:20]!r} has {len(phrase.strip())}.")
        text, low, high = take_price(normalize(phrase))
        animal = zodiac_year(text, date.today())
        if not ((own := self.concepts.find(name_key(phrase))) and own.is_own):
            own = self.concepts.find(name_key(text))
        if own and own.is_own:
            senses, ruled_out = self._described(own), own.excluded
        else:
            own, (text, ruled_out) = None, self._wording.take_exclusions(text)
            pieces = self._wording.cut(text)
            senses = list(map(self._sense, self._wording.alternatives(pieces)))
            if (ruled_out or (low, high) != (None, None)) and not self._wording.telling(pieces):  # 百元好物
                senses = [[Part("", ANYTHING, [], self.vector(""))]]
        return Query(self.concepts, senses, list(map(self._part, ruled_out)), low, high, animal, own)

    def vector(self, text: str) -> Matrix:
        return self._encode(self.segmenter.cut(text))

    def merge(self, phrases: Sequence[str], examples: Sequence[Matrix]) -> Query:
        """Return the query of several phrases, each a sense of its own, and of products that stand for one more."""
        queries = list(map(self.read, phrases)) or [Query(self.concepts, [])]
        senses = [sense for query in queries for sense in query.senses]
        if examples:
            senses.append([Part("", EXAMPLES, [], unit(np.sum(examples, axis=0)))])
        return replace(queries[0], senses=senses)

    def _described(self, concept: Concept) -> list[list[Part]]:
        """Each of the goods that the user lists is a sense. A bare 衣服 or 宽松 counts only if nothing else does."""
        senses = [self._sense(self._wording.cut(text)) for text in self.concepts.texts(concept.listed[:MOST_DESCRIBED])]
        sold = [sense for sense in senses if any(part.role in (GOODS, KIND) for part in sense)]
        return [sense for sense in sold if sense[0].role != KIND] or sold or senses

    def _sense(self, pieces: list[str]) -> list[Part]:
        """Return the parts. Where there are several, one for the whole goes first."""
        whole = "".join(pieces)
        telling = list(dict.fromkeys(chain(*map(self._wording.unpack, self._wording.telling(pieces))))) or [whole]
        if len(telling) == 1:
            part = self._part(telling[0], self.tags.rows.get(whole))
            if part.role == GOODS and pieces[-1] in self._wording.widening:  # 咖啡控 wants more than coffee
                served = self._borrowing(replace(part, role=NEED))
                return [replace(served, listed=[*part.listed, *served.listed])]
            kind = self._wording.kind_ending(part.text)
            if part.role == NEED and kind and not part.is_own:  # 多巴胺穿搭 is only an alias of 多巴胺
                return [replace(part, role=WHOLE), part, self._part(kind)]
            return [part]
        parts = [self._part(piece) for piece in telling if len(piece) > 1 or self._wording.is_known(piece)]
        sold = [part for part in parts if part.role in (GOODS, KIND)]
        if not sold and parts and parts[-1].role == NEED and (kind := self._wording.kind_ending(parts[-1].text)):
            parts.append(self._part(kind))
        for part in sold[:-1]:  # in 手机支架 a phone is not what is sold, and in 穿的新衣 the first word adds nothing
            at = next(at for at, each in enumerate(parts) if each is part)
            parts[at : at + 1] = [replace(part, role=ATTRIBUTE)] if part.role == GOODS else []
        if whole not in self.tags.rows and _is_search("".join(telling), parts):
            # Fillers such as 家用 stand in titles too.
            return [replace(self._part(whole), role=WHOLE, is_search=True), *parts[-MOST_PARTS:]]
        parts = [part for part in parts if part.role != WORD]  # an unknown word has its say through the whole
        return [replace(self._part("".join(telling), self.tags.rows.get(whole)), role=WHOLE), *parts[-MOST_PARTS:]]

    def _part(self, text: str, tag_row: int | None = None) -> Part:
        part = self._bare_part(text, tag_row)
        needs = self.concepts.nearest_needs(part.vector, NEARBY_NEEDS) if part.vector.any() else []
        return replace(
            part, nearby=[item for need, _ in needs if need.name != part.source for item in need.listed[:NEARBY_ITEMS]]
        )

    def _bare_part(self, text: str, tag_row: int | None) -> Part:
        words = [word for word in self.segmenter.cut(text) if any(map(str.isalnum, word))]
        key = self._wording.synonyms.get(text, text)
        concept = self.concepts.find(key)
        tag_row = self.tags.rows.get(key) if tag_row is None else tag_row
        if concept and concept.is_own:
            words, vector = [], self.concepts.vectors([key])[0]
        elif tag_row is not None:
            vector = self.tags.matrix[tag_row]
        else:
            vector = self._encode(words)
        part = Part(text, WORD, words, vector, max(map(self._word_literalness, words), default=0.0))
        if text in self._wording.kinds and not (concept and concept.is_own):
            return replace(part, role=KIND, kinds=self._wording.kinds[text], sureness=1.0)
        if concept:
            return self._meaning(part, concept)
        head = next(filter(None, (self.concepts.find(text[start:]) for start in range(1, len(text)))), None)
        if head and head.role == GOODS and len(words) == 1:  # 通勤包 is some 包
            return replace(part, role=GOODS, listed=head.listed, source=head.name, sureness=0.5)
        return self._borrowing(part)

    def _meaning(self, part: Part, concept: Concept) -> Part:
        part = replace(part, role=concept.role, need_kind=concept.kind, is_own=concept.is_own)
        if concept.is_taught:
            part = replace(part, literalness=0.0)
        if concept.role == NEED and not concept.listed:
            return replace(self._borrowing(part), related=concept.related)
        if concept.role == ATTRIBUTE:
            return replace(part, listed=concept.listed, sureness=1.0)
        return replace(part, listed=concept.listed, related=concept.related, source=concept.name, sureness=1.0)

    def _borrowing(self, part: Part) -> Part:
        """A word that lists no goods takes those of the need that is most like it."""
        if not part.vector.any() or not (nearest := self.concepts.nearest_needs(part.vector, 1)):
            return part
        need, similarity = nearest[0]
        return replace(part, listed=need.listed, source=need.name, sureness=similarity)

    def _encode(self, words: list[str]) -> Matrix:
        return unit(self.encoder.encode(list(dict.fromkeys(words))).sum(axis=0))

    def _word_literalness(self, word: str) -> float:
        row = self.encoder.words.rows.get(word)
        if row is None:
            return 1.0 if word.isascii() else 0.5
        return float(self.literalness[row])

    @cached_property
    def _wording(self) -> Wording:
        return Wording(self.segmenter, self.concepts)


def _is_search(text: str, parts: list[Part]) -> bool:
    """A phrase is a search if it names no need, or has an unknown word beside goods or many others."""
    roles = {part.role for part in parts}
    if KIND in roles or (len(parts) == 2 and WORD not in roles and len(parts[-1].listed) > 1):
        return False  # titles do not spell out a kind or a group of goods: 速冻方便菜
    return NEED not in roles or (WORD in roles and (GOODS in roles or len(text) >= LONG_SEARCH))
