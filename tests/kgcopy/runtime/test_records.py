import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from kgcopy import InputError
from kgcopy.runtime.records import RECORDS, product_records
from warehouse.reading.catalog import read_catalog
from warehouse.reading.options import NO_OPTIONS

IDS = ["007", "1", "10", "9", "a", "b" * 5_000, "商品", "😀"]


def test_ids_are_found_in_whichever_row_group_they_lie(tmp_path):
    catalog = pa.Table.from_pylist([{"id": id, "title": f"衬衫{id}"} for id in IDS], RECORDS)
    pq.write_table(catalog, tmp_path / "products.parquet", row_group_size=2)

    def titles(ids):
        records = product_records({"catalog": tmp_path}, (), ids, (), NO_OPTIONS)
        return pa.concat_tables(records)["title"].to_pylist()

    assert [titles([id]) for id in IDS] == [[f"衬衫{id}"] for id in IDS]
    assert titles(IDS[::-3]) == [f"衬衫{id}" for id in IDS[::-3]]
    with pytest.raises(InputError, match="'0'"):
        titles(["0"])


def test_a_file_gives_the_ids_that_the_catalog_would(tmp_path):
    """One sheet's 编号 counts its rows, and the next one's are real ids."""
    path = tmp_path / "商品.xlsx"
    with xlsxwriter.Workbook(path) as book:
        for numbers in (["1", "2", "3"], ["A7", "6.2E+17", "A9"]):
            sheet = book.add_worksheet()
            for line, row in enumerate([["编号", "标题"], *([number, f"衬衫{number}"] for number in numbers)]):
                sheet.write_row(line, 0, row)
    ids = pa.concat_tables(product_records({}, (), (), [path], NO_OPTIONS))["id"].to_pylist()
    assert ids == read_catalog([path]).rows["id"].to_pylist()
    assert ids[3::2] == ["A7", "A9"]
