from datetime import date

import duckdb
import pyarrow as pa
import pytest

from warehouse.export import export_table
from warehouse.sql.queries import run_query
from warehouse.sql.user_files import named_files

MINE = pa.table(
    {
        "id": ["612340000011", "007", "t9"],
        "备注": ["=1+1", "好", "3-5"],
        "n": [1.5, None, 3],
        "day": [date(2026, 1, 2)] * 3,
    }
)


@pytest.fixture
def ask(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def ask(sql):
        with duckdb.connect() as db:
            db.from_arrow(MINE.select(["id"])).create("products")
            with run_query(db, sql) as result:
                return result.read_all()

    return ask


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize(
    "query",
    [
        "select 我的.* from products join '我的.{}' using (id)",
        "select m.* from products p, '我的.{}' m where m.id = p.id",
        'with mine as (from "我的.{}") from mine semi join products using (id)',
        "from read_csv('我的.{}')",
        "from '我*.{}'",
    ],
)
def test_an_export_is_read_back_as_it_was(ask, tmp_path, suffix, query):
    export_table(MINE, tmp_path / f"我的.{suffix}")
    assert ask(query.format(suffix)).sort_by("id") == MINE.sort_by("id")


def test_a_file_as_people_save_it(ask, tmp_path):
    (tmp_path / "a.csv").write_bytes("退货表;;\n商品编号;原因;件数\n1001;太小;2\n".encode("gbk"))
    assert ask("from a.csv").to_pylist() == [{"商品编号": "1001", "原因": "太小", "件数": 2}]
    (tmp_path / "ids.txt").write_text("612340000011\n612340000012\n")
    assert ask("from 'ids.txt'")["column0"].to_pylist() == ["612340000011", "612340000012"]


def test_a_files_name_as_text_stays_text_and_options_go_to_duckdb(ask, tmp_path):
    (tmp_path / "a.csv").write_text("x\n1\n")
    assert ask("select 1 n, 'a.csv' t where 'a.csv' in ('b', 'a.csv')")["t"].to_pylist() == ["a.csv"]
    assert ask("from read_csv('a.csv', header = false)")["column0"].to_pylist() == ["x", "1"]


@pytest.mark.parametrize("query", ["from 'a.csv'", "from a.csv", "from read_csv(['b.csv', './a.csv'])", "from '*.csv'"])
def test_the_files_that_a_query_names(ask, tmp_path, query):
    (tmp_path / "a.csv").touch()
    assert {path.resolve() for path in named_files(query)} == {tmp_path / "a.csv"}
