import pytest

from kgcopy import InputError


def test_curating_a_list_adds_no_tag_to_the_market(shop, dresses, cli):
    before = shop.tags()
    assert cli(shop, "curate", "pin", dresses, "never-sold", "--json").rows[0]["scope"] == "both"
    shop.ban(products="best-seller", tag=dresses)
    shop.rename(dresses, "法式小碎花")
    assert shop.tags() == before
    with pytest.raises(InputError, match="already"):
        shop.rename(shop.rankings("帐篷")[0].title, "法式小碎花")


def test_a_list_and_the_shelf_of_its_title_keep_their_own_decisions(shop, dresses):
    shop.approve(dresses)
    shop.pin(dresses, "never-sold", scope="list")
    assert shop.ranking(dresses)[0].matches[0].status == "pinned"
    assert "pinned" not in [match.status for match in shop.recall(dresses)]
    shop.reject(dresses, scope="list")
    assert (len(shop.ranking(dresses)), [tag.tag for tag in shop.tags(status="approved")]) == (0, [dresses])
    shop.reject(dresses)
    shop.approve(dresses, scope="list")
    assert (len(shop.ranking(dresses)), shop.tags(status="approved")) == (1, [])
