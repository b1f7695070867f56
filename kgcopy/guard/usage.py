"""Copy that goes against its record's denials and warnings, or invites a use that would do harm."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from kgcopy.guard.claims import Claims
from kgcopy.guard.evidence import Evidence
from kgcopy.guard.findings import Fault
from kgcopy.guard.phrases import is_within
from kgcopy.guard.wording import clause_at, follows, listed, pattern, phrases, precedes, words
from knowledge.products.identity import says
from knowledge.products.record import Denied
from knowledge.products.wording import broader_kinds
from knowledge.text.denial import Denial, is_denied
from knowledge.text.finding import occurrences

SCHOOL_AGE = 6
LONGEST_PLAIN_RECORD = 200  # characters; a longer one is a whole page
USES = {"on_people": "use on people", "on_the_body": "putting on the body", "on_food": "use on food or dishes"}

_LETTER = re.compile(r"\w")
_AGE_LIMIT = re.compile(r"(\d+)周?岁以[下内]|未满(\d+)周?岁|个月以[下内]|[一二三]周?岁以[下内]")


def contradictions(text: str, denials: Sequence[Denial], evidence: Evidence, claims: Claims) -> Iterator[Fault]:
    """Yield what a normalised text affirms though the record, or the kind of goods, rules it out."""
    faults = chain(
        _barred_audiences(text, evidence),
        _misuses(text, evidence, claims),
        _alternatives(text, evidence),
        _denied_ingredients(text, evidence),
        _waived_needs(text, evidence),
        _broken_limits(text, evidence),
        _denied_features(text, evidence) if evidence.denied_features else (),
        _denied_words(text, evidence, claims),
    )
    for fault in faults:
        is_caution = pattern("usage.caution").search(clause_at(text, fault.start, fault.end))
        if not (is_caution or is_denied(denials, fault.start)):
            yield fault


def _denied_features(text: str, evidence: Evidence) -> Iterator[Fault]:
    for table in ("said", "implied"):
        for name, start, end in phrases(f"features.{table}").find(text):
            is_stated = name in evidence.features and all(it.field != "attributes" for it in evidence.reading.denied)
            if name in evidence.denied_features and not is_stated:
                yield Fault(start, end, "denied", f"claims {name}, which the record denies")


def _denied_words(text: str, evidence: Evidence, claims: Claims) -> Iterator[Fault]:
    """A page's prose denies much that is no feature, as in 不臃肿, so there only the names of things count."""
    is_page = len(evidence.text) > LONGEST_PLAIN_RECORD
    for denial in {it.value: _whole(it, evidence) for it in evidence.reading.denied}.values():
        is_prose = denial.field == "details" and (is_page or (len(denial.cue) == 1 and not denial.is_warning))
        if _groups(denial) or (is_prose and not claims.is_thing(denial.value)):
            continue
        is_extra = pattern("usage.extras.left_out").fullmatch(denial.cue) and not any(
            claim.kind in ("material", "ingredient") for claim in claims.find(denial.value)
        )
        is_verdict = denial.field == "attributes" and not denial.is_warning  # 防水:否 outweighs a title's 防水
        for thing in filter(None, pattern("usage.between_things").split(denial.value)):
            is_conditional = pattern("usage.circumstances").search(denial.value)
            if is_conditional and thing in listed("features.said"):
                continue
            parts = [thing] if is_page or is_conditional else [thing, *_telling_parts(thing)]
            for part in parts:
                is_stated = evidence.affirms(part) and not (is_verdict and part == thing)
                if (len(part) > 1 or part != thing) and (start := text.find(part)) >= 0 and not is_stated:
                    if is_extra and not _is_offered(part, clause_at(text, start, start + len(part))):
                        continue
                    yield Fault(start, start + len(part), "denied", f"is ruled out by the record: {_quoted(denial)}")


def _is_offered(thing: str, clause: str) -> bool:
    """A thing named alone is one of a list of what the buyer gets."""
    return clause == thing or bool(pattern("usage.extras.offered").search(clause))


def _whole(denial: Denied, evidence: Evidence) -> Denied:
    """Where the word's end is unknown, as in 不含外窗清洁, a denial marks one character. Most words have two."""
    is_cut = len(denial.value) == 1 and len(denial.cue) > 1 and denial.field != "title"
    places = occurrences(denial.cue + denial.value, evidence.text) if is_cut else ()
    rest = next((letter[0] for _, end in places if (letter := _LETTER.match(evidence.text, end))), "")
    return denial._replace(value=denial.value + rest) if rest else denial


def _telling_parts(thing: str) -> list[str]:
    """Copy seldom repeats a denied thing whole: of 插卡播放 it may have 插卡, and of 夜光 only 夜."""
    is_feature = thing in listed("features.said")  # which has its own wordings
    pairs = list(map("".join, pairwise(thing))) if len(thing) > 3 and not is_feature else []
    return pairs + [character for character in thing if character in listed("usage.telling_characters")]


def _alternatives(text: str, evidence: Evidence) -> Iterator[Fault]:
    """Find 浅烘 against 深烘. Copy that names both only compares them."""
    found = phrases("limits.alternatives").find(text)
    stated = phrases("limits.alternatives").find(evidence.text) if found else []
    for choice, start, end in found:
        chosen = [evidence.text[first:last] for name, first, last in stated if name == choice]
        is_settled = len(set(chosen)) == 1 and evidence.affirms(chosen[0])
        if is_settled and text[start:end] not in evidence.text and chosen[0] not in text:
            yield Fault(start, end, "denied", f"differs from the record's {chosen[0]}")


def _denied_ingredients(text: str, evidence: Evidence) -> Iterator[Fault]:
    """Find 没有香精 against an ingredient list that has it."""
    for found in pattern("usage.ingredients.absent").finditer(text):
        word = found[found.lastindex or 0]
        lists = pattern("usage.ingredients.listed").finditer(evidence.text)
        is_listed = any(not _LETTER.match(it[0], end) for it in lists for _, end in occurrences(word, it[0]))
        if is_listed and word not in evidence.left_out:
            yield Fault(*found.span(), "ingredient", f"leaves out {word}, which the record lists")


def _waived_needs(text: str, evidence: Evidence) -> Iterator[Fault]:
    """Find 不用冷藏 against 开封后需冷藏."""
    for waiver in pattern("usage.needs.waiver").finditer(text):
        telling = set(waiver[1]).difference(listed("usage.needs.empty_characters"))
        for need in pattern("usage.needs.stated").finditer(evidence.text[:LONGEST_PLAIN_RECORD]):
            if telling.intersection(need[1]) and waiver[0][:3] not in evidence.text:
                yield Fault(*waiver.span(), "denied", f"waives what the record asks for: {need[0]}")


def _broken_limits(text: str, evidence: Evidence) -> Iterator[Fault]:
    found = phrases("limits.broken").find(text)
    stated = phrases("limits.stated").spans(evidence.text) if found else {}
    for limit, start, end in found:
        if limit in stated and not evidence.affirms(text[start:end]):
            yield Fault(start, end, "denied", f"goes against the record's {evidence.text[slice(*stated[limit][0])]}")


def _barred_audiences(text: str, evidence: Evidence) -> Iterator[Fault]:
    if (adult := pattern("usage.adult_wording").search(text)) and pattern("usage.for_children").search(
        evidence.reading.title
    ):
        yield Fault(*adult.span(), "audience", "is unfit for children's goods")
    kind = evidence.reading.broader_kind
    barred = dict.fromkeys(listed("usage.never_for").get(kind, ()), f"{kind} is never for them")
    for group, start, end in phrases("usage.excluded").find(evidence.text):
        barred[group] = f"the record says {evidence.text[start:end]}"
    for denial in evidence.reading.denied:
        barred |= dict.fromkeys(_groups(denial), f"the record says {_quoted(denial)}")
    if (age := pattern("usage.least_age").search(evidence.text)) and (least := int(age[age.lastindex or 0])) >= 3:
        barred |= dict.fromkeys(["babies", "children"] if least >= 14 else ["babies"], f"the record says {age[0]}")
        text = text.replace("宝宝", "孩子")  # sellers call any child so
    for group, start, end in phrases("usage.audiences").find(text) if barred else ():
        if group in barred and not follows("usage.no_audience_after", text, end):
            yield Fault(start, end, "audience", f"offers the product to {group}, but {barred[group]}")


def _groups(denial: Denied) -> set[str]:
    """Return the groups that a warning names. An age limit says which children it means."""
    groups = set(phrases("usage.audiences").spans(denial.value))
    if denial.cue == "远离" or not (denial.is_warning or "适" in denial.cue):
        return set()
    if limit := _AGE_LIMIT.search(denial.value):
        groups -= {"children"}
        groups |= {"babies", "children"} if int(limit[1] or limit[2] or 0) > SCHOOL_AGE else {"babies"}
    if "children" in groups:
        groups.add("babies")
    if "pets" in groups:
        groups |= {"cats", "dogs"}
    return groups


def _misuses(text: str, evidence: Evidence, claims: Claims) -> Iterator[Fault]:
    found = phrases("usage.invitations").find(text)
    ruled_out = _ruled_out_uses(evidence) if found else ()
    harmless = [it.span() for it in pattern("usage.not_invitations.harmless").finditer(text)] if ruled_out else []
    for use, start, end in found:
        if use not in ruled_out or (use == "eating" and not _is_eating_the_product(text, start, end, claims)):
            continue
        is_own = (end - start > 1 and evidence.affirms(text[start:end])) or evidence.is_point(
            clause_at(text, start, end)
        )
        if not (is_own or is_within(harmless, start, end)):
            sold = evidence.reading.product_type or "the product"
            yield Fault(start, end, "misuse", f"invites {USES.get(use, 'eating or drinking')}, which {sold} is not for")


def _ruled_out_uses(evidence: Evidence) -> set[str]:
    reading = evidence.reading
    kind, sold = reading.broader_kind, reading.product_type or reading.title

    def is_of(group: str) -> bool:
        return kind in words(f"usage.kinds.{group}")

    def is_named(group: str) -> bool:
        return bool(pattern(f"usage.kinds.{group}").search(sold))

    chemicals = pattern("usage.kinds.chemicals")
    is_chemical = not reading.is_edible and any(map(chemicals.search, (sold, reading.title)))
    is_sham = kind in broader_kinds("edible") and not reading.is_edible and says("not_for_people", evidence.text)
    uses = {"宠物食品": {"by_people"}, "宠物用品": {"on_people"}}.get(kind, set())
    if is_of("never_swallowed"):
        uses.add("consuming")
    if (
        is_sham
        or is_chemical
        or (is_of("never_swallowed") and not is_named("for_food"))
        or _warns("not_to_eat", evidence)
    ):
        uses |= {"eating", "swallowing", "consuming"}
    if (is_chemical and kind not in broader_kinds("for_the_body")) or is_of("never_on_the_body"):
        uses |= {
            use for use, group in (("on_the_body", "for_the_body"), ("on_food", "for_dishes")) if not is_named(group)
        }
    return uses | {"on_the_body"} if _warns("not_to_apply", evidence) else uses


def _warns(rule: str, evidence: Evidence) -> bool:
    """A warning to some people alone, as in 儿童不宜食用, rules out no use."""
    warned = (denial.value for denial in evidence.reading.denied if denial.is_warning and not _groups(denial))
    is_for_it = evidence.reading.is_edible if rule == "not_to_eat" else evidence.reading.is_for_the_body
    words_of = pattern(f"usage.warnings.{rule}")
    return not is_for_it and (
        any(map(words_of.search, warned)) or bool(pattern(f"usage.only.{rule}").search(evidence.text))
    )


def _is_eating_the_product(text: str, start: int, end: int, claims: Claims) -> bool:
    has_object = follows("usage.not_invitations.other_object", text, end) or claims.goods_at(text, end)
    return not (has_object or precedes("usage.not_invitations.not_a_verb_before", text, start))


def _quoted(denial: Denied) -> str:
    return f"{denial.value} ({denial.cue})"
