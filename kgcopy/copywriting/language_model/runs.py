"""`write` with a language model, from its records to its logged run."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from kgcopy.copywriting.language_model.chat import open_chat
from kgcopy.copywriting.language_model.drafting import Drafter
from kgcopy.copywriting.language_model.prompts import Examples, writing_prompt
from kgcopy.copywriting.obeying import UnmetError
from kgcopy.copywriting.passages import Passages
from kgcopy.copywriting.request import Controls, WriteRequest
from kgcopy.copywriting.templates import in_template
from kgcopy.guard.guard import Guard
from kgcopy.guard.law import Law
from kgcopy.phrasing.digest import own_knowledge_digest
from kgcopy.phrasing.product import Product, read_products
from kgcopy.phrasing.refusals import refusal
from kgcopy.runtime.open_workspace import OpenWorkspace
from kgcopy.runtime.options import as_paths
from kgcopy.runtime.reading import workspace_reader
from kgcopy.runtime.tasks import LoggedRun, make_runs_folder
from warehouse.errors import InputError
from warehouse.export import check_export_path, export_table
from warehouse.progress import progress
from warehouse.store.runs import COPIES, new_run, save_run

PRODUCTS_AT_ONCE = 1_000

Row = dict[str, Any]


@dataclass(frozen=True)
class ModelWriter:
    drafter: Drafter
    request: WriteRequest
    examples: Examples

    def write(self, records: pa.Table) -> Iterator[list[Row]]:
        """Yield each product's rows of the log."""
        for batch in records.to_batches(PRODUCTS_AT_ONCE):
            rows = batch.to_pylist()
            products = read_products(rows, self.drafter.guard.reader)
            yield from self.drafter.chat.map(lambda pair: self._rows(*pair), zip(rows, products, strict=True))

    def _rows(self, row: Row, product: Product) -> list[Row]:
        request, guard = self.request, self.drafter.guard
        digest = own_knowledge_digest(product.record.title, guard.reader)
        row |= {"knowledge": digest, "title_words": [], "words": [], "attention": []}
        try:
            if reason := refusal(product):
                raise UnmetError(reason)
            in_template(request.template, "", product, guard)  # a template that cannot pass costs no tokens
            messages = writing_prompt(product, request, request.format, self.examples)
            copies = self.drafter.write(messages, product.evidence, request.n)
            if isinstance(copies, str):
                raise UnmetError(copies)
            return [row | {"draft": it, "copy": in_template(request.template, it, product, guard)} for it in copies]
        except UnmetError as unmet:
            return [row | {"reason": str(unmet)}]


def write_by_model(workspace: OpenWorkspace, records: Iterator[pa.Table], request: WriteRequest) -> LoggedRun:
    """All the input is read first, so that a bad file costs no tokens."""
    if request.is_free or request.scheduler or request.writer != Controls.writer:
        raise InputError("--raw, --decoding, --writer and --scheduler are not for a language model. Leave them out.")
    if pairs_out := Path(request.pairs_out).expanduser() if request.pairs_out else None:
        check_export_path(pairs_out, [*as_paths(request.input), *filter(None, [request.target()])])
    store, stages, products = workspace.store, workspace.stages, pa.concat_tables(records)
    examples = Passages(stages["passages"]).of if "passages" in stages else lambda *_: []
    make_runs_folder(store)
    rows: list[Row] = []
    with open_chat(workspace.folder, request) as chat, progress("Writing", len(products)) as bar:
        guard = Guard(Law.load(workspace.folder), workspace_reader(workspace.folder, stages))
        drafter = Drafter(chat, guard, request.length)
        for written in ModelWriter(drafter, request, examples).write(products):
            rows += written
            bar.update()
    named = {name: getattr(request, name) for name in ("server", "model", "format")}
    settings = vars(request.part(Controls)) | named | {"usage": dict(chat.usage)}
    copies = [pa.Table.from_pylist(rows, COPIES)]
    with new_run(store.runs, "write") as folder:
        save_run(folder, "write", str(request.model), settings, copies)
    if pairs_out:
        export_table(_pairs(rows, request), pairs_out)
    return LoggedRun(store.runs / folder.stem, copies)


def _pairs(rows: list[Row], request: WriteRequest) -> pa.Table:
    """Each copy goes with its whole record, so that a writer learns where its facts came from, and with no template."""
    schema = pa.schema(
        [(name, pa.string()) for name in ("title", "copy", "category", "attributes", "details", "source")]
    )
    passed = [row | {"copy": row["draft"], "source": request.model} for row in rows if "draft" in row]
    return pa.Table.from_pylist(passed, schema)
