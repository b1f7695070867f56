"""The guard: why a copy may not be published for a product, and what is left of it once it may."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice, pairwise

from kgcopy.guard.claims import Claims
from kgcopy.guard.evidence import Evidence
from kgcopy.guard.findings import Fault, Finding, without_overlaps
from kgcopy.guard.law import Law
from kgcopy.guard.repair import without_findings
from kgcopy.guard.support import unsupported_claims, unsupported_numbers
from kgcopy.guard.usage import contradictions
from kgcopy.guard.wording import words
from knowledge.products.reader import ProductReader, glossary_reader
from knowledge.products.record import Record
from knowledge.text.denial import Denial, find_denials, is_denied
from knowledge.text.normalizing import normalize_with_places
from tagging.clauses import patterns

MOST_FINDINGS = 100
MOST_REPAIRS = 3  # cutting a clause can bring two others together

_STUTTER = re.compile(
    r"([一-鿿]{2,8})[的,、]?\1"  # 百搭百搭
    r"|([一-鿿])\2\2|([的了和与是在,。、])\3"
    r"|([一-鿿]{4}).{0,300}\4"  # a phrase that comes back
)
_claims_of = lru_cache(4)(Claims)


class Guard:
    """Checks anyone's copy. A `strict` guard is for a network's free text, which must ground even vague promises."""

    def __init__(self, law: Law, reader: ProductReader | None = None, strict: bool = False) -> None:
        self.law, self.reader, self.is_strict = law, reader or glossary_reader(), strict
        self.claims = _claims_of(self.reader.names, strict)

    def evidence(self, records: Sequence[Record]) -> list[Evidence]:
        return list(map(Evidence, records, self.reader.read(records)))

    def check(self, copy: str, evidence: Evidence) -> list[Finding]:
        """Return the findings in the order of the text. Sound copy has none."""
        text, places = normalize_with_places(copy)
        findings = []
        for start, end, rule, reason in without_overlaps(islice(self._faults(text, evidence), MOST_FINDINGS)):
            start, end = places[start], places[end - 1] + 1
            findings.append(Finding(copy[start:end], rule, f"{copy[start:end]} {reason}", start, end))
        return findings

    def verdicts(self, evidence: Evidence) -> Callable[[str], bool]:
        """Return a test of whether a text passes. It remembers, since composing tries a wording many times."""
        return cache(lambda text: not self.check(text, evidence))

    def repair(self, copy: str, evidence: Evidence, findings: list[Finding] | None = None) -> str | None:
        """Return a copy that passes, or None if too little of it would be left."""
        text, findings = copy, self.check(copy, evidence) if findings is None else findings
        for _ in range(MOST_REPAIRS):
            if not findings:
                return text
            if not (left := without_findings(text, findings, len(copy))):
                return None
            text, findings = left, self.check(left, evidence)
        return None if findings else text

    def unsupported(self, words: Sequence[str], evidence: Evidence) -> str | None:
        """Return the first claim or number of a network's normalised `words` that the record lacks, and why."""
        text = "".join(f"{word} " if word.isascii() and word[-1:].isalpha() else word for word in words)
        faults = self._unsupported(text, find_denials(text), evidence)
        return next((f"{text[fault.start : fault.end]} {fault.reason}" for fault in faults), None)

    def _faults(self, text: str, evidence: Evidence) -> Iterator[Fault]:
        denials = find_denials(text)
        yield from self._breaches(text, denials, evidence)
        yield from contradictions(text, denials, evidence, self.claims)
        yield from self._slips(text)
        yield from self._unsupported(text, denials, evidence)

    def _unsupported(self, text: str, denials: list[Denial], evidence: Evidence) -> Iterator[Fault]:
        yield from unsupported_claims(text, denials, evidence, self.claims, self.is_strict)
        yield from unsupported_numbers(text, evidence, self.is_strict)

    def _breaches(self, text: str, denials: list[Denial], evidence: Evidence) -> Iterator[Fault]:
        """A warning may name a disease, and a medicine what its record says that it treats."""
        warnings = [denial for denial in denials if denial.is_warning]
        is_medical = evidence.reading.broader_kind in words("usage.kinds.medical")
        for fault in self.law.faults(text, evidence.text):
            is_stated = is_medical and _is_mostly_in(text[fault.start : fault.end], evidence.text)
            if fault.rule != "medical" or not (is_stated or is_denied(warnings, fault.start)):
                yield fault

    def _slips(self, text: str) -> Iterator[Fault]:
        for kind, slip in patterns("clause_faults").items():
            if self.is_strict or kind in ("placeholder", "odd characters"):
                yield from (Fault(*found.span(), "wording", f"is {kind}") for found in slip.finditer(text))
        if self.is_strict and (found := _STUTTER.search(text)):
            yield Fault(found.end() - len(next(filter(None, found.groups()))), found.end(), "wording", "is repeated")


def _is_mostly_in(said: str, record: str) -> bool:
    """Tell whether the record has half of the pairs of characters, as 用于缓解头痛 has of 能缓解头痛."""
    return 2 * sum(first + second in record for first, second in pairwise(said)) >= max(1, len(said) - 1)


def stutter(text: str) -> str | None:
    found = _STUTTER.search(text)
    return found and next(filter(None, found.groups()))
