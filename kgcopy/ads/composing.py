"""Writing the titles and bodies of ads, with any writer."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from operator import and_
from typing import Any, Self

import pyarrow as pa
import torch
from torch import Tensor

from kgcopy.ads.config import TITLE_KIND
from kgcopy.ads.guard import MOST_PAIRS, AdGuard
from kgcopy.ads.opening import BRACKETS, opening
from kgcopy.ads.pages import Page, outside_denials
from kgcopy.ads.repair import repair_body
from kgcopy.guard.decoding import allowed_words
from kgcopy.guard.evidence import Evidence
from kgcopy.guard.guard import Guard
from kgcopy.writer.brief import Copy
from kgcopy.writer.decoding.config import Decoding
from kgcopy.writer.decoding.free import write_freely
from kgcopy.writer.spelling import spell
from kgcopy.writer.text_writer import TextWriter

# Steering would bend a tuned title away from what it was rewarded for. Without it, bodies are a few set phrases.
DECODING = Decoding(length_penalty=1.0, coverage_penalty=0, repeat_penalty=0, steered=False)
BODY_DECODING = Decoding(coverage_penalty=0)
SECOND_TRIES = 2  # more alternatives, for a page whose first ones all fail

_LATIN_WORD = re.compile(r"(?<![\w'’])[A-Za-z]+\b")


@dataclass(frozen=True)
class AdWriter:
    texts: TextWriter
    guard: AdGuard
    spellings: Mapping[str, str]  # of the Latin words that are not written in lower case
    opens_first: bool = False  # whether the opening of the page's title is the first choice of title, or the last

    @classmethod
    def of(cls, texts: TextWriter, pairs: pa.Table, guard: Guard, opens_first: bool = False) -> Self:
        """`pairs` are those that the writer learned from."""
        written = Counter(word for ad in pairs["copy"][:MOST_PAIRS].to_pylist() for word in _LATIN_WORD.findall(ad))
        spellings = {word.lower(): word for word, _ in reversed(written.most_common())}
        return cls(texts, AdGuard.learn(pairs, guard), spellings, opens_first)

    def spell(self, words: Sequence[str], product: Mapping[str, Any]) -> str:
        """Words keep the case that the page gives them, or else the one that most ads did."""
        text = spell(words, f"{product['title']} | {product.get('details') or ''}")  # no run spans the two
        return _LATIN_WORD.sub(lambda word: self.spellings.get(word[0], word[0]), text)

    def page(self, product: Mapping[str, Any], kind: str | None, raw: bool = False) -> Page:
        body = product.get("details") if self.guard.parts[kind].reads_body else None
        brief = self.texts.brief(body or "", product["title"], kind=kind, category=product.get("category"))
        brief = replace(brief, knowledge=product.get("knowledge_words", ()), types=product.get("title_types", ()))
        evidence = Evidence.of(product)
        page = Page(brief, evidence, evidence.reading.product_type)
        if raw:
            return page
        is_meant = [True] * len(page.title) + outside_denials(brief.title[len(page.title) :])
        is_lawful = (not self.guard.guard.law.breach(word) for word in brief.title)
        is_shown = list(map(and_, is_meant, is_lawful))  # what the writer never sees, it cannot copy
        words, types = list(compress(brief.title, is_shown)) or brief.title, list(compress(brief.types, is_shown))
        brief = replace(brief, title=words, types=types, heading=sum(is_shown[: brief.heading]), faithful=True)
        return replace(page, brief=brief)

    def write_raw(self, pages: Sequence[Page], n: int) -> list[list[Copy]]:
        return self._decode(pages, n, None)

    def write(self, pages: Sequence[Page], n: int) -> list[list[Copy] | str]:
        """Return for each page, all of one kind, up to `n` texts that pass the guard, or why there is none."""
        found = self._attempt(pages, n)
        if failed := [row for row, texts in enumerate(found) if isinstance(texts, str)]:
            for row, texts in zip(failed, self._attempt([pages[row] for row in failed], n + SECOND_TRIES), strict=True):
                found[row] = found[row] if isinstance(texts, str) else texts[:n]
        passed = [(page, texts) for page, texts in zip(pages, found, strict=True) if not isinstance(texts, str)]
        briefs = (page.brief for page, texts in passed for _ in texts)
        read = self.texts.writer.read(briefs, (words for _, texts in passed for words in texts), scored=False)
        return [texts if isinstance(texts, str) else [next(read) for _ in texts] for texts in found]

    def _attempt(self, pages: Sequence[Page], n: int) -> list[list[tuple[str, ...]] | str]:
        found: list[list[tuple[str, ...]] | str] = []
        for page, copies in zip(pages, self._decode(pages, n, self._allowed(pages)), strict=True):
            texts = self._candidates([tuple(copy.words) for copy in copies], page)
            if not texts:
                found.append("the goods are unlike those in training")
                continue
            faults = {words: self._fault(words, page) for words in texts}
            found.append([words for words, fault in faults.items() if not fault][:n] or str(faults[texts[0]]))
        return found

    def _candidates(self, written: list[tuple[str, ...]], page: Page) -> list[tuple[str, ...]]:
        if not self.guard.is_chinese:
            return written
        written *= self.guard.is_familiar(page)
        if page.brief.kind != TITLE_KIND:
            return [repair_body(words, page, self.guard) for words in written]
        usual, fault = self.guard.parts[TITLE_KIND].usual, self.guard.guard.fault
        start = opening(page, usual, lambda words: not fault(words, page.record))
        return [start, *written] if self.opens_first and page.product_type else [*written, start]

    def _decode(self, pages: Sequence[Page], n: int, allowed: Tensor | None) -> list[list[Copy]]:
        kind = pages[0].brief.kind
        decoding = replace(DECODING if kind == TITLE_KIND else BODY_DECODING, max_words=self.guard.parts[kind].words)
        return write_freely(self.texts.writer, [page.brief for page in pages], n, allowed, decoding)

    def _allowed(self, pages: Sequence[Page]) -> Tensor:
        """Return (pages, writable words): 1 for the words that the guard could pass."""
        writer = self.texts.writer
        words = writer.vocabulary.words[: writer.vocabulary.writable]
        allowed = torch.from_numpy(self.guard.allowed(writer.vocabulary, pages)).float()
        if self.guard.is_chinese:
            return allowed * allowed_words(writer, self.guard.guard, [page.record for page in pages])
        return allowed * torch.tensor([not self.guard.guard.law.breach(word) for word in words])

    def _fault(self, words: Sequence[str], page: Page) -> str | None:
        if faults := self.guard.faults(words, page):
            return faults[0]
        if self.guard.is_chinese and any(words.count(left) != words.count(right) for left, right in BRACKETS):
            return "it leaves a bracket open"
        return None if any(page.has(word) and len(word) > 1 for word in words) else "it says nothing of the page"
