"""Composed copy for records, as rows of the log. It needs no torch, so it runs in the caller's process."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from kgcopy.copywriting.controls import code_of
from kgcopy.copywriting.obeying import Commission, UnmetError
from kgcopy.copywriting.runs import ComposeTask
from kgcopy.copywriting.taste import LearnedTaste, load_learned
from kgcopy.copywriting.templates import in_template
from kgcopy.guard.guard import Guard
from kgcopy.phrasing.digest import own_knowledge_digest
from kgcopy.phrasing.product import Product, read_products
from kgcopy.phrasing.refusals import refusal
from kgcopy.phrasing.sentences import Draft, Part
from kgcopy.runtime.records import Records
from kgcopy.writer.names import read_blueprint
from knowledge.text.segmenter import Segmenter
from warehouse.inputs import MAX_TITLE_CHARACTERS
from warehouse.store.runs import COPIES

Row = dict[str, Any]


def compose_records(task: ComposeTask, records: Records) -> pa.Table:
    guard = Guard(task.law, task.reader())
    rows = [dict(zip(records, row, strict=True)) for row in zip(*records.values(), strict=True)]
    categorized = (row | {"category": task.request.category or row["category"]} for row in rows)
    products = read_products(categorized, guard.reader)
    logged = [copy for row, product in zip(rows, products, strict=True) for copy in _logged(task, guard, row, product)]
    return pa.Table.from_pylist(logged, COPIES)


def _logged(task: ComposeTask, guard: Guard, row: Row, product: Product) -> list[Row]:
    segmenter, title = guard.reader.names.segmenter, product.record.title[:MAX_TITLE_CHARACTERS]
    title_words, evidence = segmenter.cut(title), product.evidence
    row |= {"title_words": title_words, "knowledge": own_knowledge_digest(title, guard.reader)}
    try:
        if reason := refusal(product):
            raise UnmetError(reason)
        aspect, user = _leanings(task, "aspect"), _leanings(task, "user")
        learned = load_learned(task.stages.get("passages"), task.writer, task.stages.get("order"))
        taste = LearnedTaste(learned, title_words, product.kind, user or aspect)
        drafts = Commission(product, task.request, guard.verdicts(evidence), taste).drafts(aspect)
        texts = [in_template(task.request.template, draft.text, product, guard) for draft in drafts]
    except UnmetError as unmet:
        return [row | {"reason": str(unmet), "words": [], "attention": [], "sources": []}]
    return [
        row | {"copy": text, **_traced(draft, title_words, segmenter)}
        for draft, text in zip(drafts, texts, strict=True)
    ]


def _leanings(task: ComposeTask, control: str) -> Mapping[str, float]:
    code = code_of(control, getattr(task.request, control), task.writer)
    return read_blueprint(task.writer)["leanings"].get(f"{control}={code}", {}) if task.writer and code else {}


def _traced(draft: Draft, title_words: Sequence[str], segmenter: Segmenter) -> Row:
    """A word attends to itself if the title has it, and otherwise to the title's words for its fact."""
    words: list[str] = []
    attention: list[float] = []
    for part, text in _punctuated(draft):
        fact = part.worded.point.fact.lower() if part.worded else ""
        behind = [float(word in fact or bool(fact and fact in word)) for word in title_words]
        for word in segmenter.cut(text):
            is_copied = len(word) > 1 and word in title_words
            weights = [float(word == each) for each in title_words] if is_copied else behind
            total = sum(weights)
            words.append(word)
            attention += [weight / total for weight in weights] if total else [1 / len(weights)] * len(weights)
    return {"words": words, "attention": attention, "sources": [_source(part) for part in draft.parts]}


def _punctuated(draft: Draft) -> Iterator[tuple[Part, str]]:
    start = 0
    for part in draft.parts:
        yield part, draft.text[start : start + len(part.text) + 1]
        start += len(part.text) + 1


def _source(part: Part) -> Row:
    if not part.worded:
        return {"text": part.text, "wording": "request"}
    point, reason = part.worded.point, part.worded.reason
    wording = "record" if not reason else "knowledge" if any(reason in it for it in point.reasons) else "expert"
    entity = point.entity.id if point.entity and reason else None
    return {"text": part.text, "fact": point.fact, "field": point.field, "entity_id": entity, "wording": wording}
