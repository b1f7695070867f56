"""Why a product gets no copy."""

from collections.abc import Mapping
from typing import Any

from kgcopy.copywriting.request import Controls
from kgcopy.copywriting.vetted.composer import Case
from kgcopy.copywriting.vetted.identity import GENERAL, UNKNOWN
from kgcopy.copywriting.vetted.lists import word_set
from kgcopy.writer.logged import NO_WORDS
from recall.shelves.restrictions import Trait
from warehouse.reading.catalog import MAX_TITLE_CHARACTERS

LEAST_LIKENESS = 0.35  # the cosine with the nearest product of training
LEAST_LIKENESS_ALONE = 0.6  # the same, for a product of no known domain
REGULATED = Trait.ADULT | Trait.TOBACCO | Trait.FUNERAL | Trait.LIVE_ANIMAL | Trait.REMEDY


def unusable_title(product: Mapping[str, Any]) -> str | None:
    if len(product["title"]) > MAX_TITLE_CHARACTERS:
        return f"the title has over {MAX_TITLE_CHARACTERS:,} characters"
    return None if any(map(str.isalnum, "".join(product["title_words"]))) else NO_WORDS


def is_regulated(title: str, domain: str, traits: int) -> bool:
    return bool(traits & REGULATED) or domain == "regulated" or any(word in title for word in word_set("medical"))


def refusal(case: Case) -> str | None:
    domain, traits = case.subject.domain, case.subject.traits
    if traits & Trait.BANNER or domain == "services":
        return "the title seems to name a service or a notice, not goods"
    if is_regulated(case.title, domain, traits):
        return "copy for regulated or sensitive goods needs a person"
    if domain == "books":
        return "a title does not tell enough of what a book holds"
    if case.likeness < (LEAST_LIKENESS_ALONE if domain in (UNKNOWN, GENERAL) else LEAST_LIKENESS):
        return "the product is unlike anything in training"
    return "the title leaves it unsure what the product is" if domain == UNKNOWN else None


def nothing_passes(request: Controls) -> str:
    controls = {
        "kind": request.kind,
        "aspect": request.aspect,
        "style": " ".join(request.style),
        "length": request.length,
    }
    asked = ", ".join(f"{name} {value}" for name, value in controls.items() if value)
    return f"no copy{f' with {asked}' if asked else ''} passes the guard: the product's record supports too little"
