import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from kgcopy import InputError

TAG = "户外露营帐篷"
TENTS = {"tent", "tent-red", "tent-blue", "tent-reworded"}


def ids(workspace, tag=TAG, top=50, **options):
    return [match.id for match in workspace.recall(tag, top, **options)]


def test_without_decisions_a_shelf_is_the_stored_one(shop):
    assert shop.recall(TAG) == shop.current.recaller.recall(TAG, 20)
    assert not shop.decision_file.path.parent.exists()


def test_a_ban_covers_variants_even_after_its_listing_has_left(shop, turn_week):
    def tents(**options):
        return TENTS.intersection(ids(shop, like="tent-reworded", **options))

    assert tents()
    shop.ban(products="tent")
    assert (tents(), tents(raw=True)) == (set(), TENTS - {"tent-blue"})
    turn_week()
    assert not tents()
    shop.undo()
    assert tents()


def test_a_short_title_is_banned_in_every_colour_after_it_has_left(shop):
    shop.decision_file.path.parent.mkdir()
    shop.decision_file.path.write_text(
        '{"action": "ban", "product": "x", "title": "远山户外露营帐篷睡袋 黑色"}', "utf-8"
    )
    assert "bag" not in ids(shop)
    assert "bag" in ids(shop, raw=True)


@pytest.mark.parametrize("ban", [{"words": "led"}, {"words": "挂灯"}, {"words": "露營燈"}, {"categories": "照明"}])
def test_words_and_categories_are_banned_however_written_and_on_one_shelf_alone(shop, ban):
    assert {"lamp", "lamp-again"} & set(ids(shop))
    shop.ban(tag=TAG, **ban)
    assert "canopy" in ids(shop)
    assert not {"lamp", "lamp-again"} & set(ids(shop))
    assert {"lamp", "lamp-again"} & set(ids(shop, "露营灯"))


def test_pins_hold_their_positions_and_displace_their_variants(shop):
    shop.pin(TAG, "lamp-again", 2)
    shop.pin(TAG, "camisole", 3)
    shop.pin(TAG, "bag", 2)
    shop.pin(TAG, "canopy", 40)
    shelf = ids(shop)
    assert (shelf[1:4], shelf[-1]) == (["bag", "lamp-again", "camisole"], "canopy")
    assert "lamp" not in shelf
    assert [match.status for match in shop.recall(TAG, 2)] == ["matched", "pinned"]
    assert ids(shop, min_price=200) == ["canopy"]


def test_a_ban_beats_a_pin_and_a_vanished_pin_is_reported(shop, turn_week):
    shop.pin(TAG, "tent-reworded")
    shop.pin(TAG, "bag")
    shop.ban(products="tent")
    turn_week()
    assert not {"bag", *TENTS} & set(ids(shop))
    assert [(it.product, it.problem[:12]) for it in shop.notices()] == [
        ("tent-reworded", "it is banned"),
        ("bag", "it has left "),
    ]


@pytest.mark.parametrize(("tag", "product"), [(TAG, "urn"), ("小性感", "camisole")])
def test_no_pin_shelves_what_must_stay_off(shop, tag, product):
    with pytest.raises(InputError, match="Cannot pin"):
        shop.pin(tag, product)
    shop.decision_file.path.write_text(
        f'{{"action": "pin", "tag": "{tag}", "product": "{product}", "position": 1}}', "utf-8"
    )
    assert product not in ids(shop, tag)
    assert [notice.product for notice in shop.notices()] == [product]


def test_a_renamed_or_merged_tag_keeps_its_decisions_and_bars(shop):
    shop.ban(products="canopy", tag=TAG)
    before = ids(shop)
    shop.rename(TAG, "去野")
    assert ids(shop) == ids(shop, "去野") == before
    assert [shop.recall(name).matches[0].tag for name in (TAG, "去 野")] == [TAG, "去 野"]
    shop.define("清凉", "camisole")
    assert "camisole" in ids(shop, "清凉")
    shop.merge("小性感", "清凉", force=True)
    assert "camisole" not in ids(shop, "清凉", like="camisole")


def test_examples_define_a_tag_and_outlive_their_listings(shop, turn_week):
    assert ids(shop, "qzxwv") == []
    shop.define("qzxwv", ["tent", "bag"])
    assert ids(shop, "qzxwv") == ids(shop, "", like=["tent", "bag"]) != []
    turn_week()
    assert TENTS & set(ids(shop, "qzxwv"))
    assert {notice.product for notice in shop.notices()} == {"tent", "bag"}


def test_a_products_tags_agree_with_the_shelves(shop):
    shop.approve(TAG)
    fits = shop.tags_of("canopy", 100)
    assert TAG in [fit.tag for fit in fits]
    for fit in fits:
        assert {match.id: match.score for match in shop.recall(fit.tag, 200)}["canopy"] == pytest.approx(fit.score)
    shop.ban(words="天幕", tag=TAG)
    shop.pin("夏日", "canopy")
    assert [fit.tag for fit in shop.tags_of("canopy", 100)] == ["夏日"] + [it.tag for it in fits if it.tag != TAG]
    shop.define("纪念", "urn")
    assert shop.tags_of("urn") == []


def test_tags_show_their_status_and_a_merge_leaves_one(shop):
    first, second, third, fourth = (tag.tag for tag in shop.tags(4))
    shop.reject(first)
    assert [decision.tag for decision in shop.approve(top=2)] == [second, third]
    assert shop.approve(top=2) == []
    shop.approve("潮人百搭")
    shop.merge(third, fourth)
    assert [(tag.tag, tag.aliases, tag.kind == "typed") for tag in shop.tags(status="approved")] == [
        (second, [], False),
        (fourth, [third], False),
        ("潮人百搭", [], True),
    ]
    with pytest.raises(InputError, match="curate merge"):
        shop.rename(second, fourth)


def test_decisions_survive_a_refresh_and_a_rollback(cli, shop, write_rows):
    for command in (f"pin {TAG} camisole --position 2 --author 小美", "ban --word 天幕"):
        assert cli(shop, "curate", *command.split()).code == 0
    shop.refresh(catalog=write_rows("more.jsonl", [{"id": "N1", "title": "高原户外露营帐篷天幕"}]))
    assert "N1" in ids(shop, raw=True)
    assert ids(shop)[1] == "camisole"
    assert not {"N1", "canopy"} & set(ids(shop))
    shop.rollback()
    assert ids(shop)[1] == "camisole"
    assert cli(shop, "curate", "undo").code == 0
    assert cli(shop, "curate", "undo").code == 2  # the pin is a colleague's
    assert [(row["action"], row["author"]) for row in cli(shop, "curate", "list", "--json").rows] == [("pin", "小美")]


def test_a_damaged_file_stops_curated_shelves_alone(cli, shop):
    shop.ban(products="canopy")
    shop.decision_file.path.write_bytes(shop.decision_file.path.read_bytes()[:-5])
    result = cli(shop, "recall", TAG)
    assert (result.code, result.out) == (2, "")
    assert "Line 3" in result.err
    assert ids(shop, raw=True)


def test_threads_share_a_workspace(shop):
    def ban_and_look(product):
        shop.ban(products=product)
        return product in ids(shop)

    with ThreadPoolExecutor(4) as threads:
        assert not any(threads.map(ban_and_look, ["tent", "lamp", "canopy", "bag"]))
    assert [decision.number for decision in shop.decisions()] == [1, 2, 3, 4]


@pytest.mark.parametrize(
    "command",
    [
        "curate approve",
        "curate ban",
        "curate ban nothing",
        "curate ban tent nothing",
        "curate ban --category 没有",
        "curate pin 露营 nothing",
        "curate define 露营 nothing",
        "curate merge 露营 --into 露營",
        "curate rename qzxwv 露营",
        "curate undo",
        "curate undo 7",
        "curate ban --word qzxwv",
        "curate ban --type 没有",
        "curate merge 露营 --into 夏李",
        "curate dismiss",
        "curate like 露营 urn",
        "curate rule 露营",
        "curate rule 露营 --order 毛利",
        "curate rule 露营 --category 没有",
        "curate rule 露营 --min-price 9 --max-price 1",
        "curate campaign 年货节",
        "curate campaign 年货节 露营 --ends 1/20",
        "curate campaign 年货节 露营 --starts 2027-02-01 --ends 2027-01-01",
        "market --campaign 年货节",
        "recall",
        "recall --like nothing",
        "tags --of nothing",
        "tags --status new",
    ],
)
def test_a_mistake_exits_2_and_records_nothing(cli, first_week, command):
    result = cli(first_week, *command.split())
    assert (result.code, result.out, first_week.decisions()) == (2, "", [])


def test_a_blank_shelf_name_is_no_ban_everywhere(shop):
    with pytest.raises(InputError, match="tag"):
        shop.ban(words="帐篷", tag="")


def test_a_cold_curated_recall_loads_nothing_heavy(shop, turn_week):
    shop.ban(products="tent", words=["led", "天幕"], categories="照明")
    turn_week()
    script = "import sys, kgcopy.cli; kgcopy.Workspace(sys.argv[1]).recall('露营'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script, shop.folder], capture_output=True, text=True, check=True)
    assert "recall.curation.bans" in loaded.stdout.split()
    assert not {"duckdb", "jinja2", "pyarrow.parquet", "xlsxwriter"} & set(loaded.stdout.split())


@pytest.mark.parametrize("words", ["天幕 睡袋", "天幕/睡袋", "天幕、睡袋"])
def test_a_list_of_words_bans_each(shop, words):
    assert [ban.word for ban in shop.ban(words=words)] == ["天幕", "睡袋"]
    assert [ban.word for ban in shop.ban(words=["air max", "华为 p30"], force=True)] == ["air max", "华为 p30"]


def test_a_merge_that_would_unpublish_a_shelf_must_be_forced(shop):
    shop.approve(TAG)
    shop.reject("qzxwv")
    with pytest.raises(InputError, match="unpublish"):
        shop.merge(TAG, "qzxwv")
    assert shop.merge(TAG, "qzxwv", force=True) == shop.merge(TAG, "qzxwv")


def test_a_dismissed_proposal_stays_away_until_that_is_undone(shop):
    first, second, third = shop.current.tags[:3]
    shop.current.tags = [first, *(replace(tag, synonym_of=first.tag) for tag in (second, third))]
    shop.dismiss(second.tag, into=first.tag)
    assert [it.tag for it in shop.proposals()] == [third.tag]
    shop.dismiss(all=True)
    assert shop.proposals() == []
    shop.undo(1)
    assert [it.tag for it in shop.proposals()] == [second.tag]


def test_a_preview_tells_what_the_decision_then_does_and_records_nothing(shop):
    shop.approve(TAG)
    shop.pin(TAG, "canopy")
    before, effect = ids(shop, top=20), shop.preview("ban", words="天幕")
    assert (len(shop.decisions()), [it.product for it in effect.notices]) == (2, ["canopy"])
    assert [(effect.covered,)] == [
        tuple(shop.sql("select count(*) from products where title like '%天幕%'")[0].to_pylist())
    ]
    shop.ban(words="天幕")
    assert {it.id for it in effect.shelves[0].dropped} == set(before) - set(ids(shop, top=20)) != set()
    assert shop.preview("ban", words="天幕").decisions == []
    [pin] = shop.preview("pin", TAG, "camisole", 99).shelves[0].pins
    assert pin.after == len(ids(shop, top=99)) + 1


def test_the_last_judgement_of_a_product_holds(shop):
    shop.unlike(TAG, "tent")
    assert not TENTS & set(ids(shop))
    shop.like(TAG, "tent")
    assert TENTS & set(ids(shop))


def test_a_ban_offers_what_covers_the_products_kin_but_nothing_that_is_wanted(cli, shop, write_rows):
    makers = {"a": "雪岭加厚羽绒", "b": "北境成人单人信封式", "c": "漫游者超轻木乃伊"}
    shop.refresh(catalog=write_rows("more.jsonl", [{"id": id, "title": f"{it}{TAG}睡袋"} for id, it in makers.items()]))
    assert "--type '睡袋' --tag" in cli(shop, "curate", "ban", "bag", "--tag", TAG, "--dry-run").err
    offer = shop.preview("ban", products="bag", tag=TAG).offers[0]
    assert (offer.value, offer.products) == ("睡袋", 3)
    shop.pin(TAG, "a")
    assert "睡袋" not in [it.value for it in shop.preview("unlike", TAG, "bag").offers]


def test_a_ban_of_a_type_follows_corrections(shop):
    shop.retype("canopy", "遮阳用品")
    shop.ban(types="遮阳用品", tag=TAG)
    assert "canopy" not in ids(shop)
    shop.undo(1)
    assert "canopy" in ids(shop)


def test_no_pin_or_ban_passes_to_other_goods_and_both_follow_a_new_id(shop, write_rows):
    shop.pin(TAG, "canopy")
    shop.pin(TAG, "bag", 2)
    shop.ban(products="lamp")
    rows = {
        "canopy": "纯棉四件套床单被罩",
        "lamp": "溪谷户外露营帐篷折叠凳",
        "bag": "不锈钢炒锅",
        "N1": "远山户外露营帐篷睡袋",
    }
    shop.refresh(catalog=write_rows("reused.jsonl", [{"id": id, "title": title} for id, title in rows.items()]))
    shelf = ids(shop)
    assert (shelf[1], "lamp" in shelf, {"canopy", "bag", "lamp-again"} & set(shelf)) == ("N1", True, set())
    assert [(it.product, it.code) for it in shop.notices()] == [("canopy", "other_goods")]


def test_a_rule_keeps_its_band_quota_and_order(shop, write_rows):
    offers = {"bag": (80, "35%"), "canopy": (300, "5%"), "620000000000000001": (120, "暂无"), "lamp": (59, "20%")}
    rows = [{"id": id, "price": price, "毛利": margin} for id, (price, margin) in offers.items()]
    shop.refresh(catalog=write_rows("prices.jsonl", rows))

    def known(**options):
        return [id[:4] for id in ids(shop, **options) if id in offers]

    shop.pin(TAG, "canopy")
    shop.rule(TAG, max_price=200)
    shop.rule(TAG, order="price")
    assert (known(), [it.code for it in shop.notices()]) == (["lamp", "bag", "6200"], ["outside_rule"])
    shop.rule(TAG, reverse=True)
    assert known() == ["6200", "bag", "lamp"]
    shop.rule(TAG, order="毛利")
    assert (known(), known(top=1)) == (["bag", "lamp", "6200"], ["bag"])
    shop.rule("连衣裙", per_type=1)
    types = [match.product_type for match in shop.recall("连衣裙") if match.product_type]
    assert len(set(types)) == len(types) < len(shop.current.recaller.recall("连衣裙", 20))
    shop.rule(TAG, reset=True)
    assert known()[0] == "cano"
