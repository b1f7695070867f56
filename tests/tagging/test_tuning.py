import numpy as np
import pyarrow as pa
import pytest

from knowledge.linking.linker import Linker
from knowledge.linking.titles import LinkedTitles
from knowledge.text.segmenter import Segmenter
from knowledge.vectors.encoder import Encoder
from knowledge.vectors.word_vectors import WordVectors, unit
from tagging.tag2tag import TAG2TAG
from tagging.vectors.lessons import Lessons
from tagging.vectors.tag_vectors import Blend, tag_vectors
from tagging.vectors.tuning import TuningConfig, tune
from warehouse.inputs import ENTITIES

FITS = {"通勤": "西装", "露营": "帐篷", "早餐": "豆浆", "御寒": "棉袄"}
SEGMENTER = Segmenter([*FITS, *FITS.values()])
NO_ENTITIES = ENTITIES.empty_table()


def tuned(steps):
    titles = LinkedTitles.read(
        [f"新款{thing}" for thing in FITS.values()] * 20, SEGMENTER, Linker(NO_ENTITIES, SEGMENTER)
    )
    copies = pa.array([["适合", tag] for tag in FITS] * 20)
    words = [*FITS, *FITS.values(), "新款", "适合"]
    start = WordVectors(words, np.random.default_rng(0).normal(size=(len(words), 16)).astype(np.float32))
    return tune(Lessons(titles, copies, NO_ENTITIES, SEGMENTER, 0), start, TuningConfig(steps))


def nearest(encoder, vectors):
    things = list(FITS.values())
    return [things[at] for at in (vectors @ unit(encoder.encode(things)).T).argmax(axis=1)]


@pytest.fixture(scope="module")
def encoder():
    return tuned(80)


def test_tuning_brings_a_copys_words_to_its_title(encoder):
    untuned = tuned(0)
    assert nearest(untuned, untuned.encode(list(FITS))) != list(FITS.values())
    assert nearest(encoder, encoder.encode(list(FITS))) == list(FITS.values())


def test_an_unseen_word_is_known_by_its_characters_after_saving(encoder, tmp_path):
    encoder.save(tmp_path)
    unseen, foreign = Encoder.load(tmp_path).encode(["野营", "xyz"])
    assert nearest(encoder, unseen[None]) == ["帐篷"]
    assert not foreign.any()


def test_a_tag_with_unknown_words_takes_its_vector_from_its_keywords_or_its_description(encoder):
    tag2tag = pa.Table.from_pylist([{"tag": "OL", "keyword": "西装", "weight": 1.0, "copies": 9}], TAG2TAG)
    need = {"id": "1", "name": "glamping", "kind": "scene", "description": "帐篷", "aliases": [], "builtin": False}
    found = tag_vectors(["OL"], tag2tag, pa.Table.from_pylist([need], ENTITIES), encoder, SEGMENTER, Blend())
    assert dict(zip(found.words, nearest(encoder, found.matrix), strict=True)) == {"ol": "西装", "glamping": "帐篷"}
