import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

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
    shop.merge("小性感", "清凉")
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
    shop.refresh(catalog=write_rows("more.jsonl", [{"id": "new", "title": "高原户外露营帐篷天幕"}]))
    assert "new" in ids(shop, raw=True)
    assert ids(shop)[1] == "camisole"
    assert not {"new", "canopy"} & set(ids(shop))
    shop.rollback()
    assert ids(shop)[1] == "camisole"
    assert cli(shop, "curate", "undo").code == 0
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
    assert not {"duckdb", "jinja2", "pyarrow.parquet", "scipy", "xlsxwriter"} & set(loaded.stdout.split())
