import csv
import gzip
import io
import json
import logging

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from warehouse.errors import InputError
from warehouse.reading import grid, streams, table
from warehouse.reading.fields import Fields
from warehouse.reading.options import NO_OPTIONS, ReadOptions
from warehouse.reading.table import found_fields, read_batches, read_table

FIELDS = Fields("terms", ("name",), {"name": ["名称"], "note": ["说明"], "size": ["尺寸"]})
EXPECTED = [("雪纺", "轻薄，透气"), ("亚麻", "凉爽")]
PLAIN = "名称,说明\n雪纺,轻薄，透气\n亚麻,凉爽\n"
RECORDS = [{"name": name, "note": note} for name, note in EXPECTED]


def read(path, options=NO_OPTIONS):
    sifted = read_table([path], FIELDS, options)
    rejects = [(row["line"], row["reason"]) for row in sifted.rejects.to_pylist()]
    return [(row["name"], row["note"]) for row in sifted.rows.to_pylist()], rejects


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize("delimiter", [",", "\t", ";", "|"])
@pytest.mark.parametrize(("name", "pack"), [("a.csv", bytes), ("a.txt.gz", gzip.compress), ("a.xls", bytes)])
def test_text_reads_alike_however_it_was_saved(save, encoding, delimiter, name, pack):
    content = PLAIN.replace(",", delimiter).replace("\n", "\r\n").encode(encoding)
    assert read(save(name, pack(content))) == (EXPECTED, [])


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2, ensure_ascii=False),
        "\n".join(map(json.dumps, RECORDS)),
        "\n".join(json.dumps(record, indent=1) for record in RECORDS),
        json.dumps({"code": 0, "data": {"tags": [{"x": 1}] * 3, "items": RECORDS}}),
        json.dumps({"a": RECORDS[0], "b": RECORDS[1]}),
        json.dumps({key: dict(enumerate(record[key] for record in RECORDS)) for key in RECORDS[0]}),
        json.dumps({key: [record[key] for record in RECORDS] for key in RECORDS[0]}),
        json.dumps({"name": RECORDS}),
        f"// terms\n{json.dumps(RECORDS)}",
        f"```json\n{json.dumps(RECORDS, indent=1)}\n```\n",
    ],
)
def test_json_layouts(save, content):
    assert read(save("a.json", content)) == (EXPECTED, [])


def test_json_values_stay_text_and_bad_lines_are_rejects(save):
    path = save("a.jsonl", '{"name": 62000000000000000000123}\n{"name": \n\n{"name": "2024-01-02", "note": [1]}\n')
    assert read(path) == ([("62000000000000000000123", None), ("2024-01-02", "[1]")], [(2, "not a JSON object")])


def test_a_key_that_first_shows_in_a_later_batch_is_read(save, monkeypatch):
    monkeypatch.setattr(streams, "BATCH_CHARACTERS", 5)
    path = save("a.jsonl", '{"name": "棉"}\n\n{"name": "麻", "说明": "凉爽"}\n')
    assert read_table([path], FIELDS).rows.select(["note", "line"]).to_pydict() == {
        "note": [None, "凉爽"],
        "line": [1, 3],
    }


def test_lists(save):
    fields = Fields("terms", ("name",), {"name": [], "aliases": []}, lists=("aliases",))
    path = save("a.jsonl", '{"name":"a","aliases":["b","c"]}\n{"name":"d","aliases":"[e"}\n{"name":"f"}\n')
    assert read_table([path], fields).rows["aliases"].to_pylist() == [["b", "c"], ["[e"], None]


def test_parquet_numbers_become_exact_text(tmp_path):
    pq.write_table(pa.table({"名称": [538510290882.0, 1.5], "说明": [["a"], None]}), tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet") == ([("538510290882", '["a"]'), ("1.5", None)], [])


def test_every_row_is_kept_or_rejected_with_its_line(save, caplog):
    content = (
        '面料表\n\n Name ,说明（选填）\n雪纺,"轻薄\n透气"\n,\n Name ,说明（选填）\n,没有名称\n棉,软,多余\n麻\n丝,NULL\n'
    )
    with caplog.at_level(logging.INFO):
        rows, rejects = read(save("a.csv", content))
    assert rows == [("雪纺", "轻薄\n透气"), ("麻", None), ("丝", None)]
    assert rejects == [
        (1, "above the header"),
        (7, "repeats the header"),
        (8, "no name"),
        (9, "more cells than columns"),
    ]
    assert "note = 说明（选填）" in caplog.text
    assert "no name: 1, first at line 8" in caplog.text


def test_a_row_shifted_into_an_empty_last_column_is_rejected(save):
    content = "名称,尺寸,说明\n棉,1,\n麻,2,\n丝,真丝,3,\n毛,4,暖,\n绒,5,\n"
    rows, rejects = read(save("a.csv", content))
    assert [name for name, _ in rows] == ["棉", "麻", "毛", "绒"]
    assert rejects == [(4, "more cells than columns")]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('名称,说明\n"雪纺,轻\n麻,凉\n', [('"雪纺', "轻"), ("麻", "凉")]),
        ('名称,说明\n"云感"棉,"软, 暖" \n麻,凉\n', [('"云感"棉', "软, 暖"), ("麻", "凉")]),
        ('名称\t说明\n"屏\t亮\n27"\t大\n', [('"屏', "亮"), ('27"', "大")]),
        ('名称,说明\n棉,"软\n暖, 轻"\n', [("棉", "软\n暖, 轻")]),
    ],
)
def test_stray_quotes_merge_no_rows_and_real_ones_still_work(save, content, expected):
    assert read(save("a.csv", content)) == (expected, [])


CELLS = st.text('棉麻ab,;" \n', min_size=1, max_size=8).map(str.strip).filter(bool)


@settings(derandomize=True, max_examples=40, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_what_a_csv_writer_saves_reads_back(save, rows, delimiter):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows([("name", "note"), *rows])
    assert read(save("a.csv", buffer.getvalue())) == (rows, [])


def test_workbook_sheets_and_lines(save_workbook):
    sheets = {
        "封面": [["面料表"]],
        "甲": [["名称", "说明"], EXPECTED[0]],
        "空": [],
        "乙": [["说明", "名称"], [7, 1429040]],
    }
    path = save_workbook(sheets, corner=(2, 1))
    sifted = read_table([path], FIELDS)
    assert sifted.rows.select(["name", "file", "line"]).to_pylist() == [
        {"name": "雪纺", "file": f"{path}#甲", "line": 4},
        {"name": "1429040", "file": f"{path}#乙", "line": 4},
    ]
    assert sifted.rejects["reason"].to_pylist() == ["sheet of something else"]
    assert read(path, ReadOptions(sheet="乙")) == ([("1429040", "7")], [])
    assert found_fields(path, FIELDS) == {"name", "note"}


def test_a_merged_cell_holds_for_each_of_its_rows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(1, 1, ["名称", "说明"])
        sheet.merge_range(2, 1, 3, 1, "雪纺")
        sheet.write_column(2, 2, ["轻", "薄", "无主"])
    assert read(tmp_path / "a.xlsx") == ([("雪纺", "轻"), ("雪纺", "薄")], [(5, "no name")])


def test_gbk_after_a_long_stretch_of_ascii(save):
    content = "name,note\n" + ("a," + "b" * 1000 + "\n") * 300 + "亚麻,凉爽\n"
    assert read(save("a.csv", content, "gbk"))[0][-1] == ("亚麻", "凉爽")


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
@pytest.mark.parametrize("padding", range(3))
def test_a_long_file_is_not_sampled_in_the_middle_of_a_character(save, monkeypatch, encoding, padding):
    monkeypatch.setattr(streams, "HEAD_BYTES", 64)
    path = save("a.txt", "x" * padding + "轻薄透气的雪纺\n" * 50, encoding)
    assert next(streams.line_batches(path))["text"][-1].as_py() == "轻薄透气的雪纺"


def test_damaged_bytes_cost_only_their_row_once_the_encoding_is_named(save):
    path = save("a.csv", PLAIN.encode() + b"\xff\xff,x\n")
    with pytest.raises(InputError, match="--encoding"):
        read(path)
    assert read(path, ReadOptions(encoding="utf-8")) == (EXPECTED, [(4, "undecodable characters")])


@pytest.mark.parametrize("encoding", ["big5", "utf-16-le"])
def test_a_named_encoding_spares_utf8_files(save, encoding):
    options = ReadOptions(encoding=encoding)
    assert read(save("a.csv", "name,note\n亞麻,涼爽\n", encoding), options)[0] == [("亞麻", "涼爽")]
    assert read(save("b.csv", PLAIN), options)[0] == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "has no rows"),
        ("a.json", "[]", "has no rows"),
        ("a.csv", "名称,说明\n", "has no rows"),
        ("a.csv", "名称,说明\n,甲\n,乙\n棉,丙\n", "2 of 3 rows are bad"),
        ("a.csv", "词,说明\n棉,软\n", "has no name column. Its columns are 词, 说明. Name one with --column name=词"),
        ("a.csv", "行,词,说明\n1,棉,软\n", "--column name=词"),
        ("a.csv", "棉,软\n麻,凉\n", "--column terms.name=1"),
        ("a.json", '[\n{"name": "棉"},\n{"name": "麻"}', "not valid JSON at line 3"),
        ("a.csv.gz", gzip.compress(PLAIN.encode(), mtime=0)[:-12], "cut short"),
        ("a.parquet", b"PAR1 and nothing more", "cut short"),
        ("a.xlsx", b"PK\x03\x04 and nothing more", "does not open as a workbook"),
        ("a.xls", "<html><table></table></html>", "web page"),
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff", "not a table or text"),
    ],
)
def test_unusable_files_are_refused_with_the_cause(save, name, content, message):
    with pytest.raises(InputError, match=message):
        read(save(name, content))


def test_paths_that_are_not_files(tmp_path):
    for path, message in ((tmp_path, "folder"), (tmp_path / "none.csv", "Cannot read")):
        with pytest.raises(InputError, match=message):
            read(path)


def test_batches_stream_and_whole_tables_have_a_limit(save, monkeypatch):
    monkeypatch.setattr(grid, "BLOCK_ROWS", 2)
    monkeypatch.setattr(table, "MAX_ROWS", 4)
    path = save("a.csv", "名称\n" + "棉\n" * 5)
    assert [len(batch.rows) for batch in read_batches(path, FIELDS)] == [2, 2, 1]
    with pytest.raises(InputError, match="over 4 rows"):
        read(path)
