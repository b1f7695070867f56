from knowledge.linking.kinds import SHOPPING_KINDS


def test_every_entry_has_its_own_id_a_shopping_kind_and_a_description(glossary):
    assert len(set(glossary["id"].to_pylist())) == len(glossary) > 3000
    assert set(glossary["kind"].to_pylist()) <= set(SHOPPING_KINDS)
    assert all(glossary["description"].to_pylist())


def test_a_bracket_is_a_sense(glossary):
    assert {"水果", "公司"} <= {entity["sense"] for entity in glossary.to_pylist() if entity["name"] == "苹果"}
