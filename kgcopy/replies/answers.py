"""Replies that quote a product's own record: its facts, its denials, its price and its stock."""

from collections.abc import Iterator, Mapping
from typing import Any

import rjieba

from kgcopy.replies.shipped import PRODUCT, SENSITIVE, Intent
from knowledge.products.reader import prose
from knowledge.products.record import Denied, Fact, Reading
from knowledge.text.denial import find_denials
from knowledge.text.normalizing import normalize, spelling

MOST_QUOTED = 4

Product = Mapping[str, Any]  # a row of the catalog


def answer(message: str, intent: Intent | None, product: Product, reading: Reading) -> str | None:
    """Return what the record says to the message, if anything. To a sensitive one it gives only its warnings."""
    asked, wanted = normalize(message), intent.facts if intent else ()
    if intent and intent.about == SENSITIVE:
        warnings = [_as_written(denied, product) for denied in reading.denied if denied.is_warning]
        return _quoted(warnings, product) if intent.name in ("safety", "health") else None
    if "stock" in wanted:
        return _stock(product)
    if "price" in wanted:
        price = product["price"] and f"{product['price']:.2f}".removesuffix(".00")
        return f"这款的标价是{price}元，其他规格和优惠后的价格以结算页为准。" if price else None
    said = [_stated(fact) for fact in reading.facts if fact.attribute in wanted]
    said += [f"品牌：{reading.brand}"] * bool(reading.brand and "brand" in wanted)
    if not intent or intent.about == PRODUCT:
        denials = [_as_written(denied, product) for denied in reading.denied if _shares_a_word(denied.value, asked)]
        said = denials + (list(_named(reading, asked)) or said)
    return _quoted(said, product)


def _stock(product: Product) -> str | None:
    if not product["on_sale"] or product["stock"] == 0:
        return "抱歉，这款目前缺货或已下架，暂时买不了。"
    return "这款目前有库存，具体的颜色和尺码以商品页能选中的为准。" if product["stock"] else None


def _named(reading: Reading, asked: str) -> Iterator[str]:
    named = {fact.attribute for fact in reading.facts if _is_named(fact.attribute, asked)}
    for fact in reading.facts:
        if fact.attribute in named or (fact.attribute == "功能" and _is_named(fact.value, asked)):
            yield _stated(fact)


def _is_named(word: str, asked: str) -> bool:
    return len(word) > 1 and word in asked


def _shares_a_word(denied: str, asked: str) -> bool:
    """A warning is a clause, as in 放入微波炉."""
    return any(_is_named(word, asked) for word in (denied, *rjieba.cut(denied)))


def _stated(fact: Fact) -> str:
    share = f"（{fact.share:g}%）" if fact.share and "%" not in fact.value else ""
    return fact.value if fact.attribute == "功能" else f"{fact.attribute}：{fact.value}{share}"


def _as_written(denied: Denied, product: Product) -> str:
    text = prose(product[denied.field])
    start, end = next((it.whole for it in find_denials(text) if it.start <= denied.start < it.end), (0, 0))
    return text[start : max(end, denied.end)].replace(":", "：") if end and denied.cue.strip(":： ") else ""


def _quoted(said: list[str], product: Product) -> str | None:
    record = " ".join(filter(None, (product[field] for field in ("title", "brand", "attributes", "details"))))
    parts = [part.rpartition("：") for part in dict.fromkeys(filter(None, said))][:MOST_QUOTED]
    quotes = "；".join(label + colon + spelling(value, record) for label, colon, value in parts)
    return f"这款的商品信息写的是“{quotes}”。" if quotes else None
