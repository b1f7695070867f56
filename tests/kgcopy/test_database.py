import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import duckdb
import openpyxl
import pyarrow.parquet as pq
import pytest

from kgcopy import InputError
from warehouse.sql import queries

TENT = {"id": "new-1", "title": "全自动速开帐篷户外防雨加厚双人"}
DOCS = Path(__file__).parents[2] / "docs" / "sql.md"
COMMENTS = """
    select table_name, column_name, comment from duckdb_columns() where not internal
    union all select table_name, null, comment from duckdb_tables()
    union all select view_name, null, comment from duckdb_views() where not internal
    order by all
"""


def rows(workspace, query):
    return [tuple(row.values()) for row in workspace.sql(query).to_pylist()]


def in_another_process(file, query):
    script = "import duckdb, sys; print(*duckdb.connect(sys.argv[1]).sql(sys.argv[2]).fetchall()[0])"
    return subprocess.run([sys.executable, "-c", script, file, query], capture_output=True, check=True).stdout.strip()


def test_the_file_stands_alone_and_has_what_sql_has_with_a_comment_on_everything(built, tmp_path):
    comments = rows(built, COMMENTS)
    assert all(comment for _, _, comment in comments)
    with duckdb.connect(shutil.copy(built.folder / "warehouse.duckdb", tmp_path / "mine.duckdb")) as analyst:
        assert analyst.sql(COMMENTS).fetchall() == comments
        tables = [name for (name,) in analyst.sql("show tables").fetchall()]
        assert tables == built.sql("show all tables")["name"].to_pylist()
        assert set(tables) == set(re.findall(r"^\| `(\w+)`", DOCS.read_text("utf-8"), re.MULTILINE))
        tables = set(tables) - {"rankings", "product_tags", "unreached_products"}  # made when first asked for
        counts = " union all ".join(f"select '{table}', count(*) from {table}" for table in tables) + " order by all"
        assert analyst.sql(counts).fetchall() == rows(built, counts)
        ((version,),) = analyst.sql("select tags['storage_version'] from duckdb_databases() where path > ''").fetchall()
        assert version.startswith("v1.0.0")
        assert not analyst.sql("from duckdb_columns() where not internal and data_type like '%ZONE%'").fetchall()


def test_every_documented_query_answers(workspace, write_rows):
    workspace.refresh(catalog=write_rows("new.jsonl", [TENT, {"id": "P0001", "title": "羊毛大衣", "price": 1}]))
    queries = re.findall(r"```sql\n(.*?)```", DOCS.read_text("utf-8"), re.DOTALL)
    assert len(queries) >= 5
    workspace.write_warehouse()
    with duckdb.connect(workspace.folder / "warehouse.duckdb", read_only=True) as analyst:
        for query in queries:
            assert len(workspace.sql(query)) == len(analyst.sql(query).fetchall()) > 0, query


def test_the_views_agree_with_the_tables(built):
    ((word, products),) = rows(built, "select word, products from unknown_words order by 2 desc, 1 limit 1")
    assert rows(built, f"select count(*) from products where '{word}' in words") == [(products,)]
    assert not rows(built, f"from links where mention = '{word}'")
    reached = "(select count(distinct id) from product_tags)"
    assert rows(built, f"select count(*) + {reached} from unreached_products") == rows(
        built, "select count(*) from products"
    )
    misplaced = (
        "from tag_mentions join pairs on id = pair_id where array_to_string(copy_words[start + 1 : \"end\"], '') <> tag"
    )
    assert not rows(built, misplaced)
    totals = "select tag, sum({}) from {} where tag = (select min(tag) from category_trends) group by tag"
    by_category = rows(built, totals.format("copies_before + copies_since", "category_trends"))
    assert by_category == rows(built, totals.format("copies", "tag_trends")) != []
    spread = "select sum(weight) as total from word_attention group by run_id, copy_id, step"
    assert rows(built, f"select max(abs(total - 1)) < 1e-3 from ({spread})") == [(True,)]


def test_an_analysts_session_blocks_no_job_and_its_writes_stay_in_its_own_file(workspace, write_rows):
    file = workspace.write_warehouse()
    ((total,),), old = rows(workspace, "select count(*) from products"), file.resolve()
    with duckdb.connect(file) as analyst:
        workspace.refresh(catalog=write_rows("new.jsonl", [TENT]))
        analyst.execute("delete from products where price > 50; create table mine as select 7")
        assert workspace.recall("露营", raw=True).matches
        assert int(in_another_process(file, "select count(*) from products")) == total + 1
    workspace.write_warehouse()
    assert in_another_process(old, "from mine") == b"7"


def test_the_file_is_refreshed_on_request_even_during_a_job(workspace, cli):
    workspace.approve("露营")
    assert rows(workspace, "select action, tag from decisions") == [("approve", "露营")]
    with workspace.current.store.job():
        (written,) = cli(workspace, "warehouse", "--json").rows
    assert in_another_process(written["file"], "select action from decisions") == b"approve"
    workspace.decision_file.path.write_text("{", "utf-8")
    assert rows(workspace, "from decisions") == []


@pytest.mark.parametrize(
    "query",
    [
        "pivot (select source, weight from tag2tag) on source using count(*)",
        "describe products",
        "summarize select price from products",
        "explain select 1",
        "select '中文;' as copy; -- done",
    ],
)
def test_every_way_of_reading_works(built, query):
    assert len(built.sql(query))


@pytest.mark.parametrize(
    "query",
    [
        "copy products to '{}'",
        "with saved as (copy (select 1) to '{}') from saved",
        "explain analyze copy (select 1) to '{}'",
        "copy (pivot tag2tag on source) to '{}'",
        "select 1; copy (select 1) to '{}'",
        "attach '{}'",
        "delete from snapshots",
        "",
    ],
)
def test_nothing_writes(built, tmp_path, query):
    with pytest.raises(InputError, match="read-only"):
        built.sql(query.format(tmp_path / "out.csv"))
    assert not list(tmp_path.iterdir())


def test_json_is_valid_for_every_type_and_keeps_repeated_names(built, cli):
    query = """select 1 a, 2 a, 'nan'::double n, [1 / 0] l, 1.50 d, 10::hugeint h, date '2026-01-02' as day,
        timestamptz '2026-01-02 03:04:05+00' z, timestamp_ns '2026-01-02 03:04:05.123456789' ns, 0.1::float f"""
    row = json.loads(cli(built, "sql", query, "--json").out, parse_constant=pytest.fail)
    assert row.pop("z").startswith("2026-01-0")
    expected = {"a": 1, "a_2": 2, "n": None, "l": [None], "d": 1.5, "h": 10, "day": "2026-01-02", "f": 0.1}
    assert row == expected | {"ns": "2026-01-02 03:04:05.123456789"}
    assert cli(built, "sql", "select 1 a, 2 a").out.split() == ["a", "a", "---", "---", "1", "2"]


def test_a_result_is_streamed_and_a_late_error_is_a_message(built, cli, tmp_path):
    with built.stream_sql("from range(1_000_000_000_000)") as result:
        assert len(result.read_next_batch())
    assert len(cli(built, "sql", "from range(2500)").out.splitlines()) == 2502
    late = "select if(range < 2_000_000, range, error('too far')) from range(3_000_000)"
    result = cli(built, "sql", late, "--out", tmp_path / "out.parquet")
    assert (result.code, list(tmp_path.iterdir())) == (2, [])
    assert "too far" in result.err


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_stops_a_long_query(built, cli, monkeypatch):
    def start_with_an_alarm(connection, sql, start=queries._start):
        signal.setitimer(signal.ITIMER_REAL, 1)
        return start(connection, sql)

    monkeypatch.setattr(queries, "_start", start_with_an_alarm)
    usual = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        assert cli(built, "sql", "select sum(range) from range(1_000_000_000_000)").code == 130
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, usual)


def test_results_are_exported(built, cli, tmp_path):
    for suffix in ("csv", "parquet", "xlsx"):
        assert cli(built, "sql", "select '露营' a, 2 a", "--out", tmp_path / f"out.{suffix}").code == 0
    assert (tmp_path / "out.csv").read_text("utf-8-sig").split() == ['"a","a"', '"露营",2']
    assert pq.read_table(tmp_path / "out.parquet").to_pylist() == [{"a": "露营", "a_2": 2}]
    assert list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values) == [("a", "a"), ("露营", 2)]


def test_an_export_never_overwrites_what_the_query_reads_or_the_replies(workspace, cli, tmp_path):
    mine, replies = tmp_path / "mine.csv", workspace.folder / "replies.csv"
    for file, query in ((mine, f"from '{tmp_path}/m*.csv'"), (replies, "select 1")):
        file.write_text("a\n1\n2\n")
        assert cli(workspace, "sql", query, "--out", file).code == 2
        assert file.read_text() == "a\n1\n2\n"


def test_a_users_own_columns_are_columns_of_products(workspace, write_rows):
    workspace.refresh(catalog=write_rows("new.jsonl", [TENT | {'颜色 "x"': "绿", "Words": "mine"}]))
    query = """select "颜色 ""x\"\"", words_2 from products where id = 'new-1'"""
    assert rows(workspace, query) == [("绿", "mine")]
    with duckdb.connect(workspace.folder / "warehouse.duckdb", read_only=True) as analyst:
        assert analyst.sql(query).fetchall() == [("绿", "mine")]


def test_an_analysts_tables_are_kept_where_links_are_not_allowed(workspace, write_rows, monkeypatch):
    def refuse(*_):
        raise OSError("A required privilege is not held by the client")

    monkeypatch.setattr(Path, "symlink_to", refuse)
    file = workspace.write_warehouse()
    in_another_process(file, "create table mine as select 7; from mine")
    for price in (1, 2, 3):
        workspace.refresh(catalog=write_rows("new.jsonl", [TENT | {"price": price}]))
    assert in_another_process(file, "select price from products where id = 'new-1'") == b"3.0"
    query = "select count(*) from duckdb_tables() where table_name = 'mine'"
    assert [in_another_process(kept, query) for kept in workspace.folder.glob("warehouses/*/*.duckdb")].count(b"1") == 1
