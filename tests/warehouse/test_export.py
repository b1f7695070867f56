import csv
import json
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from warehouse import export
from warehouse.errors import InputError
from warehouse.export import export_sheets, export_table
from warehouse.reading.catalog import read_catalog

TABLE = pa.table(
    {
        "id": ["620000000000000123", "007"],
        "title": ['=HYPERLINK("x")', "碎花裙; 收腰,\n显瘦"],
        "price": [Decimal("59.90"), None],
        "score": pa.array([-0.1, float("nan")], pa.float32()),
        "because": [["碎花", "收腰"], []],
        "day": [date(2024, 3, 5), None],
    }
)


def test_csv_is_safe_to_open_in_excel(tmp_path):
    export_table(TABLE, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[1:] == [
            ["620000000000000123\t", '\'=HYPERLINK("x")', "59.9", "-0.1", "碎花、收腰", "2024-03-05"],
            ["007\t", "碎花裙; 收腰,\n显瘦", "", "", "", ""],
        ]


@pytest.mark.parametrize("text", ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1+1", "＝1+1"])
def test_no_csv_cell_or_header_starts_a_formula(tmp_path, text):
    export_table(pa.table({text: [[text]]}), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text("utf-8-sig").splitlines() == [f'"\'{text}"'] * 2


def test_xlsx_cells_keep_their_types(tmp_path):
    export_table(TABLE.append_column("big", pa.array([2**60, 7])), tmp_path / "a.xlsx")
    row = openpyxl.load_workbook(tmp_path / "a.xlsx").active[2]
    assert [cell.data_type for cell in row] == list("ssnnsds")
    assert [cell.value for cell in row][2:] == [59.9, -0.1, "碎花、收腰", datetime(2024, 3, 5), str(2**60)]


def test_json_and_json_lines_agree_and_hold_no_nan(tmp_path):
    export_table(TABLE, tmp_path / "a.json")
    export_table(TABLE, tmp_path / "a.jsonl")
    records = json.loads((tmp_path / "a.json").read_text("utf-8"))
    assert records == [json.loads(line) for line in (tmp_path / "a.jsonl").read_text("utf-8").splitlines()]
    assert list(records[0].values())[2:] == [59.9, -0.1, ["碎花", "收腰"], "2024-03-05"]
    assert records[1]["score"] is None


@pytest.mark.parametrize("suffix", [".csv", ".XLSX", ".json", ".jsonl", ".parquet"])
def test_an_export_reads_back_as_a_catalog(tmp_path, suffix):
    path = tmp_path / "新 目录" / f"a{suffix}"
    export_table(TABLE.slice(0, 0), path)
    export_table(TABLE, path)
    rows = read_catalog([path]).rows
    assert rows.select(["id", "title"]) == TABLE.select(["id", "title"])
    assert rows["price"].to_pylist() == [59.9, None]


def test_columns_with_one_name_are_all_kept(tmp_path):
    export_table(pa.table([[1], [2]], names=["id", "id"]), tmp_path / "a.parquet")
    assert pq.read_table(tmp_path / "a.parquet").to_pylist() == [{"id": 1, "id_2": 2}]


def test_sheet_names_are_made_valid_and_distinct(tmp_path):
    export_sheets({"春/夏": TABLE, "春?夏": TABLE, "长" * 40: TABLE}, tmp_path / "a.xlsx")
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").sheetnames == ["春_夏", "春_夏_2", "长" * 27]


def test_a_failed_export_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    path = tmp_path / "a.xlsx"
    path.write_text("old")
    with pytest.raises(InputError, match="Excel cell"):
        export_table(pa.table({"text": ["长" * 40_000]}), path)
    monkeypatch.setattr(export, "MAX_SHEET_ROWS", 1)
    with pytest.raises(InputError, match="holds 1 rows"):
        export_table(TABLE, path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_bad_destinations_are_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"\.csv, \.xlsx"):
        export_table(TABLE, tmp_path / "a.xls")
    with pytest.raises(InputError, match="Cannot write"):
        export_table(TABLE, tmp_path / "file" / "a.csv")
