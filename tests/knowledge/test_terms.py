from knowledge.linker import Linker
from knowledge.terms import find_terms
from knowledge.titles import LinkedTitles


def test_titles_without_a_word_have_no_terms(glossary_segmenter, make_entities):
    entities = make_entities()
    titles = LinkedTitles.read(["\u3164", "！"], glossary_segmenter, Linker(entities, glossary_segmenter))
    assert find_terms(titles, entities, glossary_segmenter).of_title.shape == (2, 0)
