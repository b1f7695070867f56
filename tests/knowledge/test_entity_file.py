import pyarrow as pa
import pytest

from knowledge.linking.entity_file import EntityFile, load_mentioned, save_entities
from knowledge.linking.linker import Linker


@pytest.mark.parametrize("few_titles", [-1, 500])
@pytest.mark.parametrize("titles", [["苹果手機殼", "MORI LAB 雪纺连衣裙"], ["∅"], []])
def test_the_mentioned_entities_link_as_all_do(
    tmp_path, glossary, glossary_segmenter, make_entities, monkeypatch, titles, few_titles
):
    monkeypatch.setattr("knowledge.linking.entity_file.FEW_TITLES", few_titles)
    entities = pa.concat_tables([glossary, make_entities(("森沐原", "brand", "家具品牌", "Mori Lab"))])
    save_entities(entities, tmp_path)
    words = glossary_segmenter.cut_all(titles)
    few = load_mentioned(tmp_path, words)
    assert len(few) < 50
    assert Linker(few, glossary_segmenter).link(words).equals(Linker(entities, glossary_segmenter).link(words))


def test_a_large_file_is_read_whole_only_for_a_long_run_of_small_batches(
    tmp_path, glossary, glossary_segmenter, monkeypatch
):
    for name, value in {"FEW_ENTITIES": 10, "SMALL_BATCH": 3, "PATIENCE": 3}.items():
        monkeypatch.setattr(f"knowledge.linking.entity_file.{name}", value)
    save_entities(glossary, tmp_path)
    file = EntityFile(tmp_path, glossary_segmenter)
    linkers = [file.linker_for(glossary_segmenter.cut_all(["雪纺连衣裙"] * size)) for size in (9, 2, 9, 2)]
    assert [len(linker.entities) > 50 for linker in linkers] == [False, False, False, True]
