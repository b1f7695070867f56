import pytest

from kgcopy import InputError
from kgcopy.replies.answers import answer
from kgcopy.replies.triage import shipped_triage
from knowledge.products.reader import read_product
from knowledge.products.record import Record

CUP = {
    "title": "青禾304不锈钢保温杯500ML 防漏",
    "brand": None,
    "attributes": "防摔:否;产地:浙江",
    "details": "请勿放入微波炉。婴儿禁用。",
    "price": 59.0,
    "stock": 3,
    "on_sale": True,
}


def said(message, **changes):
    product = CUP | changes
    return answer(message, shipped_triage().read(message).intent, product, read_product(Record.of(product)))


@pytest.mark.parametrize(
    ("message", "part"),
    [
        ("容量多大", "500ML"),
        ("什么材质的", "304不锈钢"),
        ("防漏吗", "防漏"),
        ("防摔吗", "防摔：否"),
        ("能进微波炉吗", "请勿放入微波炉"),
        ("哪里生产的", "浙江"),
        ("多少钱", "59元"),
        ("还有货吗", "有库存"),
        ("新生儿用安全吗", "婴儿禁用"),
    ],
)
def test_the_record_is_quoted(message, part):
    assert part in said(message)


def test_what_the_record_does_not_say_gets_no_answer():
    assert not any([said("有多重"), said("是正品吗"), said("有货吗", stock=None), said("多少钱", price=None)])
    assert "缺货" in said("有货吗", on_sale=False)


def test_a_product_is_named_by_its_id_typed_or_in_a_file(workspace, write_rows):
    (product,) = workspace.sql("select id, price from products where price > 0 order by id limit 1").to_pylist()
    rows = [{"message": "多少钱", "商品ID": id_} for id_ in (product["id"], "gone")]
    known, gone = workspace.suggest_replies(input=write_rows("asked.jsonl", rows))
    assert f"{product['price']:g}" in known.replies[0] and gone.replies == known.replies[1:]
    assert workspace.suggest_replies("多少钱", product=product["id"])[0].replies == known.replies
    with pytest.raises(InputError, match="no product"):
        workspace.suggest_replies("多少钱", product="gone")
