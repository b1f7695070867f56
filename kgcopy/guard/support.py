"""Telling whether a record bears out each claim and each number of a copy."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from kgcopy.guard.attribution import is_about_the_product
from kgcopy.guard.claims import FUNCTIONS, SUBSTANCES, Claim, Claims
from kgcopy.guard.evidence import Evidence
from kgcopy.guard.findings import Fault
from kgcopy.guard.quantities import describes_product, find_quantities, is_stated
from kgcopy.guard.wording import clause_at, follows, listed, pattern, precedes
from knowledge.products.record import Fact
from knowledge.text.denial import Denial, is_denied
from knowledge.text.normalizing import any_of

RULES = dict.fromkeys(FUNCTIONS, "function") | dict.fromkeys(("food", "absence", "additive"), "ingredient")


def unsupported_claims(
    text: str, denials: Sequence[Denial], evidence: Evidence, claims: Claims, strict: bool
) -> Iterator[Fault]:
    """Yield the claims of a normalised text that its record lacks. A strict check takes every word at face value."""
    for claim in claims.find(text):
        if is_denied(denials, claim.start) and not strict:
            continue
        reason = _lack(claim, text, evidence)
        if not reason or not (strict or is_about_the_product(claim, text, evidence, claims)):
            continue
        if not (_is_excused(claim, text, denials, evidence) or (not strict and _is_implied(claim, text, evidence))):
            yield Fault(claim.start, claim.end, RULES.get(claim.kind, claim.kind), reason)


def unsupported_numbers(text: str, evidence: Evidence, strict: bool) -> Iterator[Fault]:
    for quantity in find_quantities(text):
        clause = clause_at(text, quantity.start, quantity.end)
        is_aside = strict or pattern("claims.around.for_or_with").search(clause)
        stated = evidence.quantities if is_aside else evidence.own_quantities
        if is_stated(quantity, text, stated, evidence.text) or evidence.is_point(clause):
            continue
        named = text[max(0, quantity.start - 3) : quantity.end]  # wifi 6 is the record's wifi6
        is_in_name = re.match("[a-z]{2} ", named) and named.replace(" ", "") in evidence.letters
        if is_in_name or _is_entailed(text[quantity.start : quantity.end], evidence):
            continue
        if describes_product(quantity, text, stated) or (strict and quantity.number != 1):
            rival = next((known for known in stated if quantity.unit and known.is_like(quantity)), None)
            said = f"differs from the record's {evidence.text[rival.start : rival.end]}" if rival else None
            yield Fault(quantity.start, quantity.end, "number", said or "is a number that the record does not give")


def _lack(claim: Claim, text: str, evidence: Evidence) -> str | None:
    """Return why the record does not support the claim, or None if it does."""
    if claim.kind in SUBSTANCES:
        return _lack_of_substance(claim, text, evidence)
    if claim.kind == "absence":
        return None if claim.word in evidence.left_out else "says that something is left out, and the record does not"
    if claim.kind == "feature":
        is_supported = claim.word in evidence.features or evidence.affirms(text[claim.start : claim.end])
    elif claim.kind == "name":
        is_supported = re.sub(r"\W", "", claim.word) in evidence.letters
    elif claim.kind == "brand":
        is_supported = any(not _is_lookalike(*span, text, evidence) for span in evidence.mentions(claim.word))
    else:
        is_supported = evidence.affirms(claim.word)
    if is_supported or _is_entailed(claim.word, evidence):
        return None
    rule = RULES.get(claim.kind, claim.kind)
    return f"is {'an' if rule[0] in 'aeiou' else 'a'} {rule} that the record does not state"


def _lack_of_substance(claim: Claim, text: str, evidence: Evidence) -> str | None:
    mentions = [*evidence.mentions(claim.word)]
    if claim.word in _entailing():
        mentions += evidence.mentions(_entailed_by(claim.word))
    reason = f"is {'a material' if claim.kind == 'material' else 'an ingredient'} that the record does not state"
    for start, end in mentions:
        if claim.kind == "material" and _is_lookalike(start, end, text, evidence):
            continue
        is_whole = claim.kind == "material" or precedes("claims.around.wholly_before", text, claim.start)
        fact = evidence.qualifier_at(start, end) if is_whole else None
        if fact is None or _is_qualified_too(claim, text, fact):
            return None
        reason = f"is not what the product is made of: the record says {fact.attribute} {fact.value}"
    return reason


def _is_lookalike(start: int, end: int, text: str, evidence: Evidence) -> bool:
    """Tell whether the record says 仿真皮, 麦饭石色 or 迪奥平替 here, and the copy does not."""
    record = evidence.text
    if precedes("claims.around.look_before", record, start):
        return record[start - 1 : end] not in text
    return follows("claims.around.look_after", record, end) and record[start : end + 1] not in text


def _is_qualified_too(claim: Claim, text: str, fact: Fact) -> bool:
    """Copy may say 含3%桑蚕丝, 实木贴皮, 真皮鞋垫 and 仿羊绒."""
    clause = clause_at(text, claim.start, claim.end)
    if claim.word == fact.attribute and fact.share is None:  # 混纺 is what qualifies
        return True
    if fact.share is not None:
        return bool(pattern("claims.around.in_part").search(clause))
    if fact.attribute in ("材质", "成分", "饰面"):
        return (fact.value != claim.word and fact.value in clause) or bool(re.search("[贴仿]|饰面", clause))
    return not set(fact.attribute).difference("材质料").isdisjoint(clause.replace(claim.word, ""))


def _is_implied(claim: Claim, text: str, evidence: Evidence) -> bool:
    """A claim may reword the record, and a function may follow from its facts (冲锋衣, 防风).

    What starts inside a number's unit is no claim, as 米家 in 三十牛米家用.
    """
    if _is_reworded(claim, text, evidence) or any(it.start < claim.start < it.end for it in find_quantities(text)):
        return True
    if claim.kind not in FUNCTIONS:
        return False
    if pattern("usage.caution").search(clause_at(text, claim.start, claim.end).partition(text[claim.start])[0]):
        return True  # 别进微波炉 offers nothing
    if claim.end - claim.start > 2 and all(map(evidence.affirms, text[claim.start : claim.end])):
        return True
    if claim.kind != "feature":
        return claim.word in evidence.explanation
    return claim.word in evidence.explained_features


def _is_reworded(claim: Claim, text: str, evidence: Evidence) -> bool:
    said = text[claim.start : claim.end]
    if claim.kind in ("food", "ingredient") and len(said) > 1 and said[-1] in listed("claims.food_endings"):
        return evidence.affirms(said[:-1])  # 橙子 for 脐橙
    if claim.kind in ("function", "ability", "additive") and len(said) > 2 and evidence.affirms(said[:-1]):
        return True  # a pattern does not know where a word ends: 含氟配方, 自动扣轻推
    if claim.kind not in ("certificate", "origin", "function") or not said.isalpha():
        return False
    shortened = r"\w?".join(said)  # 谷饲 for 谷物饲养
    turned = (rf"{said[cut:]}\w{{0,2}}[:#]{said[:cut]}" for cut in range(1, len(said)))  # 一级能效 for 能效:一级
    return bool(evidence.mentions(re.compile("|".join([shortened, *turned]))))


def _is_entailed(word: str, evidence: Evidence) -> bool:
    return word in _entailing() and any(evidence.mentions(_entailed_by(word)))


def _is_excused(claim: Claim, text: str, denials: Sequence[Denial], evidence: Evidence) -> bool:
    """A clause may repeat a selling point of the record's facts, one of its denials, or what it fits or comes with."""
    clause = clause_at(text, claim.start, claim.end)
    repeated = (text[denial.whole[0] : claim.end] for denial in denials if denial.start <= claim.start < denial.end)
    is_aside = evidence.sets_aside(claim.word) and pattern("claims.around.for_or_with").search(clause)
    is_point = len(clause) > len(claim.word) + 1 and evidence.is_point(clause)
    return bool(is_aside) or is_point or any(it in evidence.text for it in repeated)


@cache
def _entailing() -> dict[str, str]:
    return {word: patterns for claimed, patterns in listed("claims.entailed").items() for word in claimed.split()}


@cache
def _entailed_by(word: str) -> re.Pattern[str]:
    return re.compile(any_of(_entailing()[word]))
