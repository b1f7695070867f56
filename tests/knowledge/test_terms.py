from knowledge.linking.linker import Linker
from knowledge.linking.titles import LinkedTitles
from knowledge.vectors.terms import find_terms


def test_titles_without_a_word_have_no_terms(glossary_segmenter, make_entities):
    entities = make_entities()
    titles = LinkedTitles.read(["\u3164", "！"], glossary_segmenter, Linker(entities, glossary_segmenter))
    assert find_terms(titles, entities, glossary_segmenter).of_title.shape == (2, 0)
