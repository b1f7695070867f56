import shutil

import duckdb
import pytest

from kgcopy import InputError, Workspace


def test_a_title_is_inspected_with_no_build(cli, tmp_path):
    empty = Workspace(tmp_path / "none")
    (row,) = cli(empty, "inspect", "面霜孕妇禁用50g", "--brand", "青禾", "--json").rows
    assert (row["id"], row["product_type"], row["brand"]) == ("1", "面霜", "青禾")
    assert [(fact["attribute"], fact["value"]) for fact in row["facts"]] == [("净含量", "50g")]
    assert [(denial["value"], denial["is_warning"]) for denial in row["denied"]] == [("孕妇", True)]
    assert not empty.folder.exists()


def test_a_file_is_read_with_its_ids_and_exported(tmp_path):
    (tmp_path / "goods.csv").write_text("id,title,attributes\nA1,冲锋衣男,防水:0\n", "utf-8")
    (found,) = Workspace(tmp_path / "none").inspect(input=tmp_path / "goods.csv", out=tmp_path / "read.csv")
    assert (found.id, found.product_type, found.denied[0].value) == ("A1", "冲锋衣", "防水")
    assert "无:防水" in (tmp_path / "read.csv").read_text("utf-8-sig")


def test_a_record_keeps_the_id_0(tmp_path):
    records = [{"id": 0, "title": "保温杯"}, {"title": "冲锋衣"}]
    assert [it.id for it in Workspace(tmp_path / "none").inspect(records=records)] == ["0", "2"]


def test_the_catalog_reads_as_it_is_stored(built):
    stored = built.sql("select id, product_type, brand_as_read from products order by id desc limit 20").to_pylist()
    found = built.inspect(ids=[row["id"] for row in stored])
    assert [(it.id, it.product_type, it.brand) for it in found] == [tuple(row.values()) for row in stored]
    with pytest.raises(InputError, match="no product"):
        built.inspect(ids="missing")


def test_a_correction_lasts_through_a_refresh_that_edits_the_title(built, tmp_path, write_rows):
    shop = Workspace(shutil.copytree(built.folder, tmp_path / "shop"))
    shop.refresh(catalog=write_rows("one.jsonl", [{"id": "N1", "title": "青禾草莓牛奶小蛋糕"}]))
    shop.retype("N1", "香皂")
    shop.refresh(catalog=write_rows("two.jsonl", [{"id": "N1", "title": "青禾草莓牛奶小蛋糕新款"}]))
    (found,) = shop.inspect(ids="N1")
    assert (found.product_type, found.broader_kind, found.corrected) == ("香皂", "个人护理", True)
    assert not shop.check("一口咬下去，香甜好吃。", title=found.title)[0].ok


def test_sql_and_the_analysts_file_follow_a_correction_and_its_undoing(built, tmp_path, write_rows):
    shop = Workspace(shutil.copytree(built.folder, tmp_path / "shop"))
    query = "select product_type, broader_kind from products where id = 'N1'"

    def types_after_a_refresh(price):
        shop.refresh(catalog=write_rows(f"{price}.jsonl", [{"id": "N1", "title": "青禾奶油蛋糕", "price": price}]))
        with duckdb.connect((shop.folder / "warehouse.duckdb").resolve(), read_only=True) as file:
            return {*file.sql(query).fetchall(), *(tuple(row.values()) for row in shop.sql(query).to_pylist())}

    as_read = types_after_a_refresh(1)
    shop.retype("N1", "香皂")
    assert shop.sql(query)["product_type"].to_pylist() == ["香皂"]
    assert types_after_a_refresh(2) == {("香皂", "个人护理")}
    shop.undo()
    assert types_after_a_refresh(3) == as_read


@pytest.mark.parametrize("arguments", [[], ["--brand", "青禾", "--id", "1"]])
def test_an_empty_or_mixed_up_request_is_refused(cli, tmp_path, arguments):
    assert cli(Workspace(tmp_path / "none"), "inspect", *arguments).code == 2
