"""Ads that a trained writer writes: one of kgcopy's networks, or a pretrained model."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import torch

from kgcopy.ads.config import TITLE_KIND
from kgcopy.ads.guard import MOST_PAIRS, AdGuard
from kgcopy.ads.kit import Kit
from kgcopy.ads.limits import units
from kgcopy.ads.pages import Page
from kgcopy.guard.decoding import allowed_words
from kgcopy.guard.law import Law
from kgcopy.guard.repair import keep_clauses
from kgcopy.writer.brief import Brief
from kgcopy.writer.config import PRESETS
from kgcopy.writer.decoding.config import Decoding
from kgcopy.writer.decoding.free import write_freely
from kgcopy.writer.logged import logged_row
from kgcopy.writer.reading import TitleReader
from kgcopy.writer.spelling import spell
from kgcopy.writer.writer import Writer
from knowledge.products.record import Record
from knowledge.text.segmenter import open_segmenter

# Steering would bend a tuned title away from what it was rewarded for. Without it, bodies are a few set phrases.
TITLE_DECODING = Decoding(length_penalty=1.0, coverage_penalty=0, repeat_penalty=0, steered=False)
BODY_DECODING = Decoding(coverage_penalty=0)
SPARE = 2  # more alternatives, for a page whose first ones all fail
AT_ONCE = 32

_LATIN_WORD = re.compile(r"(?<![\w'’])[A-Za-z]+\b")

Row = dict[str, Any]
Text = tuple[str, Sequence[str]]  # as it is spelled, and its normalised words


class AdWriter:
    def __init__(self, kit: Kit, law: Law, device: str) -> None:
        pairs, self._segmenter = kit.pairs(), open_segmenter(kit.lexicon)
        self.guard, self.reader = AdGuard.learn(pairs, kit.guard(law)), TitleReader(kit.knowledge, self._segmenter)
        written = Counter(word for ad in pairs["copy"][:MOST_PAIRS].to_pylist() for word in _LATIN_WORD.findall(ad))
        self._spellings = {word.lower(): word for word, _ in reversed(written.most_common())}
        self._network = None if kit.is_pretrained else Writer.load(kit.writer, device)
        if kit.is_pretrained:
            from kgcopy.ads.pretrained import Pretrained

            self._pretrained = Pretrained(kit.writer, pairs, self._segmenter, device)

    def write(
        self, rows: Sequence[Row], kind: str | None, n: int, limit: int | None, raw: bool
    ) -> list[list[Row] | str]:
        """Return for each of the reader's rows up to `n` texts as rows of the log, or why there is none."""
        if kind not in self.guard.parts:
            return ["the writer's pairs had none"] * len(rows)
        found: list[list[Text] | str] = []
        pages = [self._page(row, kind, raw) for row in rows]
        for first in range(0, len(pages), AT_ONCE):
            found += self._attempt(pages[first : first + AT_ONCE], n, limit, raw)
            if failed := [row for row in range(first, len(found)) if isinstance(found[row], str)]:
                for row, texts in zip(
                    failed, self._attempt([pages[row] for row in failed], n + SPARE, limit, raw), strict=True
                ):
                    found[row] = found[row] if isinstance(texts, str) else texts[:n]
        return [
            texts if isinstance(texts, str) else self._logged(row, page, texts)
            for row, page, texts in zip(rows, pages, found, strict=True)
        ]

    def _page(self, row: Mapping[str, Any], kind: str | None, raw: bool) -> Page:
        record = Record.of(row if self.guard.parts[kind].reads_body else {**row, "details": None})
        most = PRESETS[self._network.blueprint.preset if self._network else "ads"].title_words
        words = self._segmenter.cut(f"{record.title} {record.details or ''}")[:most]
        controls = {"kind": kind, "category": row["category"], "faithful": not raw, "types": row["title_types"]}
        return Page(Brief(words, row["knowledge_words"], heading=len(row["title_words"]), **controls), record)

    def _attempt(self, pages: Sequence[Page], n: int, limit: int | None, raw: bool) -> list[list[Text] | str]:
        found: list[list[Text] | str] = []
        for page, texts in zip(pages, self._drafted(pages, n, raw), strict=True):
            faults = {
                text: []
                if raw
                else self.guard.faults(words, page) + ["it is over the limit"] * (units(text) > (limit or units(text)))
                for text, words in texts
            }
            found.append(
                [it for it in dict(texts).items() if not faults[it[0]]] or next(chain(*faults.values()), "it is blank")
            )
        return found

    def _drafted(self, pages: Sequence[Page], n: int, raw: bool) -> list[list[Text]]:
        if not self._network:
            torch.manual_seed(0)
            drafts = self._pretrained.roll_out(pages, n - 1)
            rounds = [(self._pretrained.text(draft.tokens), draft.words) for draft in drafts]
            return [rounds[row :: len(pages)] for row in range(len(pages))]
        kind, allowed = pages[0].brief.kind, None
        if not raw:
            allowed = torch.from_numpy(self.guard.allowed(self._network.vocabulary, pages)).float()
            if self.guard.is_chinese:
                allowed *= allowed_words(self._network, self.guard.guard, [page.evidence for page in pages])
        decoding = replace(
            TITLE_DECODING if kind == TITLE_KIND else BODY_DECODING, max_words=self.guard.parts[kind].words
        )
        written = write_freely(self._network, [page.brief for page in pages], n, allowed, decoding)
        return [
            [self._spelled(copy.words if raw else self._repaired(copy.words, page), page) for copy in copies]
            for page, copies in zip(pages, written, strict=True)
        ]

    def _repaired(self, words: Sequence[str], page: Page) -> Sequence[str]:
        """A Chinese body loses its false and repeated clauses. One with none left is declined as it stands."""
        if page.brief.kind == TITLE_KIND or not self.guard.is_chinese:
            return words
        return keep_clauses(words, lambda before, clause: not self.guard.faults([*before, *clause], page)) or words

    def _spelled(self, words: Sequence[str], page: Page) -> Text:
        """Words keep the case that the page gives them, or else the one that most ads did."""
        text = spell(words, f"{page.record.title} | {page.record.details or ''}")  # no run spans the two
        return _LATIN_WORD.sub(lambda word: self._spellings.get(word[0], word[0]), text), words

    def _logged(self, row: Row, page: Page, texts: Sequence[Text]) -> list[Row]:
        if not self._network:
            return [row | {"copy": text} for text, _ in texts]
        copies = self._network.read([page.brief] * len(texts), [words for _, words in texts], scored=False)
        seen = row | {"title_words": page.brief.title}
        return [logged_row(seen | {"copy": text}, copy) for (text, _), copy in zip(texts, copies, strict=True)]
