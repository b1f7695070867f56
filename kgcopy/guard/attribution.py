"""Telling whether a word is said of the product: 真丝衬衫 from 丝绸般的光泽, or an ingredient from a side dish."""

import re

from kgcopy.guard.claims import FUNCTIONS, SUBSTANCES, Claim, Claims
from kgcopy.guard.evidence import Evidence
from kgcopy.guard.wording import clause_at, follows, pattern, precedes, words


def is_about_the_product(claim: Claim, text: str, evidence: Evidence, claims: Claims) -> bool:
    if claim.kind == "additive":
        return _has_ingredients(evidence)
    if claim.kind == "ability":
        is_offered = claim.end - claim.start > len(claim.word)  # 自带称重
        return _is_of("devices", evidence) or (is_offered and claims.is_function(text, claim.end - len(claim.word)))
    if claim.kind in FUNCTIONS:
        return not _names_other_goods(claim, text, evidence, claims)
    if claim.kind not in SUBSTANCES:
        return True
    if _is_set_in("likeness", claim, text):
        return False
    if claim.kind == "material":
        return _is_its_material(claim, text, evidence, claims)
    return _has_ingredients(evidence) and _is_its_ingredient(claim, text, evidence, claims)


def _is_its_material(claim: Claim, text: str, evidence: Evidence, claims: Claims) -> bool:
    if _is_set_in("made_of", claim, text):
        return not _names_other_goods(claim, text, evidence, claims)
    if _leads_to_the_goods(claim, text, evidence):
        return True
    if _has_ingredients(evidence) or _is_of("used_on_materials", evidence):
        return False
    return not (_is_set_in("object", claim, text) or _names_other_goods(claim, text, evidence, claims))


def _is_its_ingredient(claim: Claim, text: str, evidence: Evidence, claims: Claims) -> bool:
    if _is_set_in("made_of", claim, text) or _leads_to_the_goods(claim, text, evidence):
        return True
    if _is_of("eaten", evidence):
        clause = clause_at(text, claim.start, claim.end)
        is_inside, is_served = (pattern(f"claims.around.{name}").search(clause) for name in ("inside", "serving"))
        return bool(is_inside and not is_served) or _is_listed_with_an_ingredient(claim, text, evidence)
    if claim.kind == "food" and (_is_of("coloured", evidence) or not evidence.reading.is_for_the_body):
        return False
    return not (_is_set_in("object", claim, text) or _names_other_goods(claim, text, evidence, claims))


def _is_set_in(setting: str, claim: Claim, text: str) -> bool:
    before, after = f"claims.around.{setting}_before", f"claims.around.{setting}_after"
    return precedes(before, text, claim.start) or follows(after, text, claim.end)


def _is_of(group: str, evidence: Evidence) -> bool:
    return evidence.reading.broader_kind in words(f"claims.kinds.{group}")


def _has_ingredients(evidence: Evidence) -> bool:
    is_listed = pattern("claims.kinds.labels").search(evidence.text)
    return bool(is_listed) or _is_of("eaten", evidence) or _is_of("mixed", evidence)


def _leads_to_the_goods(claim: Claim, text: str, evidence: Evidence) -> bool:
    """As 三文鱼 does in 三文鱼猫粮 and 三文鱼的成猫粮."""
    ending = (evidence.reading.product_type or "")[-2:]
    between, found, _ = text[claim.end : claim.end + 7].partition(ending or "\n")
    return bool(found) and not pattern("claims.around.apart").search(between)


def _is_listed_with_an_ingredient(claim: Claim, text: str, evidence: Evidence) -> bool:
    """As 核桃 is in 黑芝麻加核桃. What is joined to the goods themselves is served with them."""
    joint = pattern("claims.around.joining", r"\Z").search(text, max(0, claim.start - 6), claim.start)
    before = text[max(0, joint.start() - 2) : joint.start()] if joint else ""
    is_goods = (evidence.reading.product_type or "").endswith(before[-1:]) and not text.endswith("、", 0, claim.start)
    is_served = re.search("[加配]上?[点个一]", text[max(0, claim.start - 4) : claim.start])
    return len(before) == 2 and not is_goods and evidence.affirms(before) and not is_served


def _names_other_goods(claim: Claim, text: str, evidence: Evidence, claims: Claims) -> bool:
    """As 玻璃 does in the 玻璃杯 that tea is poured into."""
    after = claim.end + text.startswith("的", claim.end)
    goods = claims.goods_at(text, claim.start, claim.end) or claims.goods_at(text, after)
    if not goods or goods[-1] in evidence.text or not evidence.reading.product_type:
        return False
    if precedes("claims.around.other_before", text, claim.start):
        return True
    is_one_name = text.startswith(goods, claim.start)
    return (claim.kind == "material" or is_one_name) and claims.is_unlike(goods, evidence.reading.broader_kind)
