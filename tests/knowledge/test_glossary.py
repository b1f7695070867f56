from knowledge.entity import SHOPPING_KINDS
from knowledge.glossary import glossary_entities


def test_every_entry_has_its_own_id_a_shopping_kind_and_a_description(glossary):
    assert len(set(glossary["id"].to_pylist())) == len(glossary) > 3000
    assert set(glossary["kind"].to_pylist()) == {*SHOPPING_KINDS, "attribute"}
    assert all(glossary["description"].to_pylist())


def test_a_bracket_is_a_sense(glossary):
    assert {"水果", "公司"} <= {entity["sense"] for entity in glossary.to_pylist() if entity["name"] == "苹果"}


def test_all_goods_have_a_parent_and_a_canonical_name_is_final():
    goods = glossary_entities("product")
    assert all(entity.parent for entity in goods.values())
    assert not any(goods[each.canonical].canonical for each in goods.values() if each.canonical in goods)


def test_a_selling_point_holds_only_within_its_scope():
    waist = glossary_entities("style")["高腰"]._replace(points=["好穿", "服装:显腿长", "内衣,裤:包住小腹"])
    assert waist.points_for("牛仔裤", "服装") == ["包住小腹", "显腿长", "好穿"]
    assert waist.points_for("水杯", "餐具") == waist.points_for(None) == ["好穿"]
