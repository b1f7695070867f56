"""The stage that vets the experts' clauses for guarded writing."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.copywriting.vetted.store import save_store
from kgcopy.copywriting.vetted.vetting import LEAST_TITLES, Vetter
from kgcopy.guard.claims import Claims
from kgcopy.pipeline.inputs import load_entities
from kgcopy.pipeline.text_stages import learning_titles
from knowledge.linking.titles import LinkedTitles
from knowledge.vectors.bags import WordLists, bags, vocabulary_of
from knowledge.vectors.encoder import Encoder
from recall.shelves.restrictions import product_traits
from warehouse.store.stages import load_table, sample_rows

MOST_PAIRS = 100_000
COLUMNS = ["title", "copy", "category", "attributes", "details", "title_words", "copy_words", "product_type"]


def clauses(folder: Path, corpus: Path, catalog: Path, titles: Path, knowledge: Path, encoder: Path, seed: int) -> None:
    pairs = load_table(corpus, "pairs", COLUMNS)
    rows = sample_rows(len(pairs), MOST_PAIRS, seed)
    pairs = pairs.take(rows)
    pairs = pairs.append_column("traits", pa.array(product_traits(pairs, LinkedTitles.load(corpus).take(rows))))
    entities = load_entities(knowledge)
    brands = pc.unique(load_table(catalog, "products", ["brand"])["brand"].drop_null()).to_pylist()
    glossary = entities.filter(pc.field("builtin"))
    kinds = dict(zip(glossary["name"].to_pylist(), glossary["kind"].to_pylist(), strict=True))
    selling = _selling_words(learning_titles(titles, seed).words, pairs["copy_words"])
    copies = pairs["copy_words"]
    save_store(folder, pairs, Vetter(Claims.known_to(entities, brands), kinds, selling, copies), Encoder.load(encoder))


def _selling_words(titles: WordLists, copies: WordLists) -> set[str]:
    words = vocabulary_of(copies)
    words = words.filter(pc.greater(pc.utf8_length(words), 1))
    in_titles, in_copies = bags(titles, words).sum(axis=0), bags(copies, words).sum(axis=0)
    is_selling = (in_titles >= LEAST_TITLES) & (in_titles / len(titles) > in_copies / len(copies) / 2)
    return set(words.filter(pa.array(is_selling)).to_pylist())
