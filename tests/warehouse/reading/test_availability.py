import pytest

from warehouse.reading.catalog import read_catalog


def on_sale(save, header, cells):
    return read_catalog([save("a.csv", f"商品ID,标题,{header}\nA1,实木茶几,{cells}\n")]).rows["on_sale"][0].as_py()


OFF = "已下架 售罄 仓库中 Draft 待上架 未上架 审核中 违规下架 已售完 暂时缺货 停售 不可售"
OFF += " archived Inactive SOLD_OUT 已售罄下架"
ON = "出售中 在售 已上架 正常 预售 active Published onsale 未下架 即将售罄 有货 二手 2"


@pytest.mark.parametrize("status", OFF.split())
def test_a_status_that_takes_a_product_off_sale(save, status):
    assert not on_sale(save, "状态", status)


@pytest.mark.parametrize("status", ON.split())
def test_a_status_that_leaves_it_on(save, status):
    assert on_sale(save, "状态", status)


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("库存", "0", False),
        ("库存", "-2", False),
        ("库存", "", True),
        ("库存", "无货", False),
        ("库存", "充足", True),
        ("当前库存(件)", "0件", False),
        ("库存预警,库存", "0,8", True),
        ("状态,库存", "出售中,0", False),
        ("状态,库存", "已下架,9", False),
        ("状态,库存", "预售,0", True),
        ("是否上架", "否", False),
        ("是否下架", "否", True),
        ("是否售罄", "是", False),
        ("商品状态,库存状态", "在售,缺货", False),
        ("availability", "out of stock", False),
        ("Published,In stock?", "-1,1", False),
        ("Published,In stock?", "1,0", False),
        ("Stock,Backorders allowed?", "0,notify", True),
        ("Stock,Backorders allowed?", "0,0", False),
        ("Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy", "shopify,0,deny", False),
        ("Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy", "shopify,0,continue", True),
        ("Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy", ",0,deny", True),
        ("approve_status", "instock", False),
        ("status", "instock", True),
        ("上下柜状态", "下柜", False),
        ("操作", "编辑 下架 删除", True),
    ],
)
def test_columns_of_stock_and_of_yes_or_no(save, header, cells, expected):
    assert on_sale(save, header, cells) == expected
