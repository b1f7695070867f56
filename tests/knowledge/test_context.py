from knowledge.linking.context import knowledge_words
from knowledge.linking.linker import Linker


def test_the_product_type_comes_first_and_each_entity_once(glossary_segmenter, make_entities, monkeypatch):
    entities = make_entities(("雪纺", "material", "轻薄，透气。"), ("连衣裙", "product", "夏天 约会"))
    words = glossary_segmenter.cut_all(["雪纺 连衣裙 雪纺", "别的", "雪纺"])
    links = Linker(entities, glossary_segmenter).link(words)
    assert knowledge_words(words, links, entities, glossary_segmenter).to_pylist() == [
        ["夏天", "约会", "轻薄", "透气"],
        [],
        ["轻薄", "透气"],
    ]
    monkeypatch.setattr("knowledge.linking.context.WORDS_PER_TITLE", 3)
    assert knowledge_words(words, links, entities, glossary_segmenter)[0].as_py() == ["夏天", "约会", "轻薄"]


def test_an_entity_may_have_no_description_however_many_titles_there_are(glossary_segmenter, make_entities):
    entities = make_entities(("雪纺", "material", "轻薄"), ("云牌", "brand", None))
    for count in (1, 5):
        words = glossary_segmenter.cut_all(["雪纺"] * count)
        links = Linker(entities, glossary_segmenter).link(words)
        assert knowledge_words(words, links, entities, glossary_segmenter).to_pylist() == [["轻薄"]] * count
