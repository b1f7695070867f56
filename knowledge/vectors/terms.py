"""What a title's vector is made of. Tuning and the index both compose it here, so they cannot disagree.

A term is a title word together with the entity that it is linked to, if any. A term's vector is its word's plus
some of its description's, and a title's is the sum of its terms', with the product type counted more.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from knowledge.text.segmenter import Segmenter
from knowledge.vectors.bags import bags, incidence, scale_rows, singletons, vocabulary_of

if TYPE_CHECKING:  # a cold recall need not load the linker
    from knowledge.linking.titles import LinkedTitles

TYPE_WEIGHT = 1.5
DESCRIPTION_WEIGHT = 0.5
DESCRIPTION_CHARACTERS = 120  # further on, an encyclopedia drifts to other subjects


@dataclass(frozen=True)
class Terms:
    words: pa.Array  # (terms,)
    descriptions: pa.ListArray  # (terms,) the words of each one's description; none for an unlinked word
    of_title: csr_array  # (titles, terms) weights

    def vocabulary(self) -> pa.Array:
        return vocabulary_of(singletons(self.words), self.descriptions)

    def word_weights(self, vocabulary: pa.Array) -> csr_array:
        """Return (terms, vocabulary): how much of each word's vector goes into each term's."""
        described = bags(self.descriptions, vocabulary)
        shares = DESCRIPTION_WEIGHT / np.sqrt(np.maximum(np.diff(described.indptr), 1))
        return bags(singletons(self.words), vocabulary) + scale_rows(described, shares)


def description_words(entities: pa.Table, segmenter: Segmenter) -> pa.ListArray:
    openings = pc.utf8_slice_codeunits(entities["description"].fill_null(""), 0, DESCRIPTION_CHARACTERS)
    return segmenter.cut_all(openings.to_pylist())


def find_terms(titles: LinkedTitles, entities: pa.Table, segmenter: Segmenter) -> Terms:
    mentions = titles.links["mention"].combine_chunks()
    words = vocabulary_of(titles.words, singletons(mentions))
    linked = entities.filter(pc.is_in(entities["id"], pc.unique(titles.links["entity_id"]))).sort_by("id")
    link_rows, link_words = titles.links["row"].to_numpy(), pc.index_in(mentions, words).fill_null(0).to_numpy()
    link_entities = pc.index_in(titles.links["entity_id"], linked["id"].combine_chunks()).to_numpy()

    # The first terms are the bare words, and one more follows for each pairing of a word with an entity.
    pairings = pc.dictionary_encode(pa.array(link_entities.astype(np.int64) * len(words) + link_words))
    order = np.argsort(pairings.dictionary.to_numpy())
    term_entities, term_words = np.divmod(pairings.dictionary.to_numpy()[order], max(len(words), 1))
    link_terms = len(words) + np.argsort(order)[pairings.indices.to_numpy()]
    shape = (len(titles), len(words) + len(term_words))
    bare = bags(titles.words, words) > incidence(link_rows, link_words, (len(titles), len(words)))
    bare.resize(shape)
    of_title = csr_array(bare + incidence(link_rows, link_terms, shape), dtype=np.float32)

    word_of_term = np.concatenate([np.arange(len(words)), term_words]).astype(np.int32)
    type_words = pc.index_in(titles.types, words).fill_null(-1).to_numpy()
    of_title.data[word_of_term[of_title.indices] == np.repeat(type_words, np.diff(of_title.indptr))] = TYPE_WEIGHT
    undescribed = pa.ListArray.from_arrays(np.zeros(len(words) + 1, np.int32), words[:0])
    descriptions = pa.concat_arrays([undescribed, description_words(linked, segmenter).take(term_entities)])
    return Terms(words.take(word_of_term), descriptions, of_title)
