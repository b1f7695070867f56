"""A product as vetted decoding sees it: what it is, and which of its own words can fill which slot."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from kgcopy.copywriting.vetted.identity import UNKNOWN, Identifier
from kgcopy.copywriting.vetted.lists import applies, by_word, listed, word_set
from kgcopy.guard.claims import Claim, Record
from knowledge.text.normalizing import normalize
from knowledge.text.segmenter import Segmenter
from knowledge.vectors.word_vectors import Matrix
from recall.shelves.restrictions import Trait

ONE_OF = ("colour", "material", "flavour", "size", "packing", "season")  # several are a choice, or describe parts
SKIN_CARE_SET = "护肤套装"
STYLE_SLOTS = ("look", "mood", "flattery")
NOT_IN_TITLES = ("colour", "size", "place", "activity")
OF_A_THING = ("colour", "material", "fabric", "pattern")

_SET = re.compile(r"套装|套盒|件套|\+.*\+")
_WORKS_ON_MATERIAL = re.compile("[剪刀笔剂液胶刷贴机器]$")  # 皮革剪刀 is for leather, not of it
_GIFT = re.compile(r"^(?:送|赠|赠送|附赠|附送|\+)$")
_SEVERAL = re.compile(r"[*×+]|(?<![a-z])x ?\d|(?:ml|g)x|[\d两双][瓶支盒袋包罐件片]|套|蛋白")
_FOR_ANOTHER_BRAND = re.compile("适用|适配|通用|兼容|同[款色]|专用|平替|替代|媲美|堪比|对标")


@dataclass(frozen=True)
class Subject:
    record: Record
    product_type: str | None
    name: str | None  # the product type, if it is sure enough to print
    domain: str
    purpose: str  # in the notation of frames, or empty
    traits: int
    slots: dict[str, list[str]]
    keywords: list[str]  # what a short title may keep


def read_subject(product: Mapping[str, Any], vector: Matrix, identifier: Identifier, segmenter: Segmenter) -> Subject:
    record, product_type, words = Record.of(product), product["product_type"], _before_gifts(product["title_words"])
    links = [link for link in product["links"] if link["mention"] in "".join(words)]
    linked = [link["mention"] for link in links if link["kind"] == "product"]
    domain, name, purpose = identifier.identify(words, product_type or "", linked, vector)
    if product["traits"] & Trait.PET and domain != "pets":
        domain, name, purpose = "pets", None, ""
    if domain == "skin_care" and _SET.search(normalize(product["title"])):
        name, purpose = SKIN_CARE_SET, by_word("goods")[SKIN_CARE_SET][1]
    others = {link["mention"] for link in links if link["kind"] in ("product", "part")} - {name}
    slots = _slots([*words, ",", *segmenter.cut(product["attributes"] or "")], domain, record, name, others)
    if _WORKS_ON_MATERIAL.search(product_type or ""):
        slots.pop("material", None)
    telling = [link["mention"] for link in links if link["kind"] in ("style", "function", "benefit")]
    telling += (filler for slot, fillers in slots.items() if slot not in NOT_IN_TITLES for filler in fillers)
    keywords = [
        word for word in dict.fromkeys(telling) if not any(word in other for other in {*telling, name or ""} - {word})
    ]
    if brand := _brand(product, domain):
        slots["brand"] = [brand]
    return Subject(record, name or product_type, name, domain, purpose, product["traits"], slots, keywords)


@cache
def _fillers() -> tuple[frozenset[str], re.Pattern[str]]:
    """Most runs of a title's words fill no slot, which one look at all of these shows."""
    rules = listed("slots").values()
    words = frozenset(word for rule in rules for word in rule.get("words", "").split())
    return words, re.compile("|".join(rule["pattern"] for rule in rules if "pattern" in rule))


def slots_of(word: str) -> list[str]:
    words, pattern = _fillers()
    return _slots_of_filler(word) if word in words or pattern.fullmatch(word) else []


@lru_cache(20_000)
def _slots_of_filler(word: str) -> list[str]:
    return [
        slot
        for slot, rule in listed("slots").items()
        if word in rule.get("words", "").split() or re.fullmatch(rule.get("pattern", "(?!)"), word)
    ]


def _before_gifts(words: Sequence[str]) -> Sequence[str]:
    return words[: next((at for at, word in enumerate(words) if at > 1 and _GIFT.match(word)), len(words))]


def _slots(words: list[str], domain: str, record: Record, name: str | None, others: set[str]) -> dict[str, list[str]]:
    """Read the longest filler at each place. The 真皮 of 真皮表带 describes one of the `others`, and is left."""
    found, start = defaultdict[str, list[str]](list), 0
    while start < len(words):
        ends = range(min(start + 3, len(words)), start, -1)
        end = next((end for end in ends if fillable("".join(words[start:end]), domain)), start + 1)
        filler, following = "".join(words[start:end]), "".join(words[end : end + 1])
        for slot in fillable(filler, domain)[:1]:
            is_elsewhere = following == "版" or (slot in OF_A_THING and following in others)
            is_stated = record.supports(Claim("material" if slot in ("material", "fabric") else "detail", filler))
            is_multiple = slot == "size" and _SEVERAL.search(record.text)
            if (
                is_stated
                and filler not in word_set("on_request")
                and not (is_elsewhere or is_multiple or filler in (name or "") or filler in found[slot])
            ):
                found[slot].append(filler)
        start = end
    return {slot: fillers for slot, fillers in found.items() if len(fillers) == 1 or (fillers and slot not in ONE_OF)}


def fillable(word: str, domain: str) -> list[str]:
    slots = slots_of(word)
    return slots and [slot for slot in slots if applies(listed("slots")[slot], domain)]


def _brand(product: Mapping[str, Any], domain: str) -> str | None:
    """A brand that merely leads the title may be that of the device which an accessory fits."""
    title = normalize(product["title"])
    stated = [part.strip() for part in re.split(r"[/()]", normalize(product["brand"] or ""))]
    stated = [
        part for part in stated if re.fullmatch(r"[\w ]{2,12}", part) and not re.search("其[他它]|other|无", part)
    ]
    if stated:
        return next((part for part in stated if part in title), stated[0])
    if domain in ("cases", "gadgets", "bags", UNKNOWN) or _FOR_ANOTHER_BRAND.search(title):
        return None
    leading = (link["mention"] for link in product["links"][:1] if link["kind"] == "brand")
    return next((brand for brand in leading if brand in product["title_words"][:3]), None)
