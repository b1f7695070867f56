"""The verbs that work on titles."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from kgcopy.copywriting.request import Request
from kgcopy.copywriting.written import Attention, Written
from kgcopy.runtime.home import Base, Paths, Texts, as_paths, as_texts, export_target
from kgcopy.runtime.models import DEFAULT_WRITER
from warehouse.reading.options import ReadOptions

if TYPE_CHECKING:
    from kgcopy.copywriting.links import Link


class Writing(Base):
    def link(self, titles: Texts) -> list[Link]:
        from kgcopy.copywriting.links import link_titles

        return link_titles(self.current, as_texts(titles))

    def write(self, titles: Texts = (), input: Paths = (), **controls: Any) -> list[Written]:
        """Return what `write_each` yields, as a list."""
        return list(self.write_each(titles, input, **controls))

    def write_each(
        self,
        titles: Texts = (),
        input: Paths = (),
        *,
        ids: Texts = (),
        stale: bool = False,
        writer: str | None = None,
        aspect: str | None = None,
        user: str | None = None,
        style: Texts | None = None,
        length: int | None = None,
        category: str | None = None,
        kind: str | None = None,
        n: int = 1,
        template: str | None = None,
        raw: bool = False,
        decoding: str = "vetted",
        options: ReadOptions | None = None,
        out: str | os.PathLike[str] | None = None,
        device: str = "auto",
        scheduler: str | None = None,
    ) -> Iterator[Written]:
        """Write copy for titles, for the catalog's products with these `ids`, and for the products in files.

        `stale` adds the products whose latest copy rests on knowledge that has since changed.

        The work is done and logged as a run before this returns; a large one's rows are then read from the log as they
        are asked for. A product has up to `n` rows, or one with a reason. `out` names a file to export them to.
        A large request that is interrupted resumes when it is made again. `scheduler` gives it to a Dask cluster.
        """
        from kgcopy.runtime.crew import FEW, warm_up

        titles, ids, files = as_texts(titles), as_texts(ids), as_paths(input)
        if 0 < len(titles) + len(ids) <= FEW and not (files or stale or scheduler):
            warm_up("kgcopy.copywriting.task")  # it loads torch while this process loads Arrow
        from kgcopy.copywriting.runs import export_run, write_run
        from kgcopy.runtime.records import Products

        products = Products(titles, ids, files, stale, options or ReadOptions())
        styles = _style_words(as_texts(style or ()))
        request = Request(
            writer or DEFAULT_WRITER, aspect, user, styles, length, category, kind, n, template, raw, decoding
        )
        target = export_target(out, products.files)
        run, rows = write_run(self.current, products, request, device, scheduler)
        if target:
            export_run(run, target)
        return rows

    def controls(self, writer: str | None = None) -> dict[str, list[str]]:
        """Return the values that each control of `write` accepts."""
        from kgcopy.copywriting.controls import known_controls

        return known_controls(self.current.stages, writer or DEFAULT_WRITER)

    def attention(self, run_id: str, copy_id: int) -> Attention:
        """Return which title words led to each word of a logged copy."""
        from kgcopy.copywriting.runs import read_attention

        return read_attention(self.current.store.runs, run_id, copy_id)


def _style_words(styles: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(" ".join(styles).translate(str.maketrans(",，、", "   ")).split()))
