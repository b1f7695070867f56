"""Copy that goes against its record's denials and warnings, or invites a use that would do harm."""

import re
from collections.abc import Iterator, Sequence

from kgcopy.guard.evidence import Evidence
from kgcopy.guard.findings import Fault
from kgcopy.guard.phrases import is_within
from kgcopy.guard.wording import clause_at, follows, listed, pattern, phrases, words
from knowledge.products.record import Denied
from knowledge.text.denial import Denial, is_denied

SCHOOL_AGE = 6

_AGE_LIMIT = re.compile(r"(\d+)周?岁以[下内]|未满(\d+)周?岁|个月以[下内]|[一二三]周?岁以[下内]")


def contradictions(text: str, denials: Sequence[Denial], evidence: Evidence) -> Iterator[Fault]:
    """Yield what a normalised text affirms though the record, or the kind of goods, rules it out."""
    faults = [*_barred_audiences(text, evidence), *_misuses(text, evidence)]
    if (adult := pattern("usage.adult_wording").search(text)) and pattern("usage.for_children").search(evidence.text):
        faults.append(Fault(*adult.span(), "audience", "is unfit for children's goods"))
    if evidence.reading.denied:
        faults += [*_denied_features(text, evidence), *_denied_words(text, evidence)]
    for fault in faults:
        if not (
            is_denied(denials, fault.start) or pattern("usage.caution").search(clause_at(text, fault.start, fault.end))
        ):
            yield fault


def _denied_features(text: str, evidence: Evidence) -> Iterator[Fault]:
    for table in ("said", "implied"):
        for name, start, end in phrases(f"features.{table}").find(text):
            is_stated = table == "said" and any(name in fact.value for fact in evidence.reading.facts)
            if name in evidence.denied_features and not is_stated:
                yield Fault(start, end, "denied", f"claims {name}, which the record denies")


def _denied_words(text: str, evidence: Evidence) -> Iterator[Fault]:
    for denial in evidence.reading.denied:
        if _groups(denial):
            continue
        for thing in filter(None, pattern("usage.between_things").split(denial.value)):
            # Of a warning's whole clause, any long word may come back.
            parts = [thing] if len(thing) < 4 else [thing, thing[:2], thing[-2:]]
            for part in parts:
                is_stated = evidence.affirms(part) and (part != thing or denial.field == "title" or denial.is_warning)
                if len(part) > 1 and (start := text.find(part)) >= 0 and not is_stated:
                    yield Fault(start, start + len(part), "denied", f"is ruled out by the record: {_quoted(denial)}")


def _barred_audiences(text: str, evidence: Evidence) -> Iterator[Fault]:
    kind = evidence.reading.broader_kind
    barred = dict.fromkeys(listed("usage.never_for").get(kind, ()), f"{kind} is never for them")
    for denial in evidence.reading.denied:
        barred |= dict.fromkeys(_groups(denial), f"the record says {_quoted(denial)}")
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


def _misuses(text: str, evidence: Evidence) -> Iterator[Fault]:
    found = list(phrases("usage.invitations").find(text))
    if not found:
        return
    reading = evidence.reading
    kind, sold = reading.broader_kind, reading.product_type or ""
    warned = " ".join(denial.value for denial in reading.denied if denial.is_warning and not _groups(denial))
    is_chemical = pattern("usage.kinds.chemicals").search(sold)
    goes_with_food = pattern("usage.kinds.for_food").search(sold)
    goes_on_the_body = pattern("usage.kinds.for_the_body").search(sold)
    is_ruled_out = {
        "swallowing": ((is_chemical or kind in words("usage.kinds.never_swallowed")) and not goes_with_food)
        or (not reading.is_edible and pattern("usage.warnings.swallowing").search(warned)),
        "on_the_body": ((is_chemical or kind in words("usage.kinds.never_on_the_body")) and not goes_on_the_body)
        or (not reading.is_for_the_body and pattern("usage.warnings.on_the_body").search(warned)),
        "by_people": kind == "宠物食品",
    }
    harmless = [span.span() for span in pattern("usage.harmless").finditer(text)]
    for use, start, end in found:
        if is_ruled_out[use] and not is_within(harmless, start, end) and not evidence.affirms(text[start:end]):
            what = "putting on the body" if use == "on_the_body" else "eating or drinking"
            if clause_at(text, start, end) not in evidence.points:
                yield Fault(start, end, "misuse", f"invites {what}, which {sold or kind} is not for")


def _quoted(denial: Denied) -> str:
    return f"{denial.value} ({denial.cue})"
