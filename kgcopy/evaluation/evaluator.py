"""One writer's evaluation, from the pairs to the figures."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.evaluation.checks import check_aspects, check_lengths, check_styles, tally
from kgcopy.evaluation.probes import likelier_under_own_user, sampled_copies
from kgcopy.evaluation.request import Check
from kgcopy.runtime.snapshot import Current
from kgcopy.runtime.workers import Workers
from kgcopy.writer.brief import ATTRIBUTES, Brief
from kgcopy.writer.names import learned_codes
from kgcopy.writer.reading import TitleReader
from kgcopy.writer.scores import Scores, nearest_copies, score
from kgcopy.writer.training.holdout import split_by_title
from warehouse.errors import InputError
from warehouse.store.stages import load_table, sample_rows

logger = logging.getLogger(__name__)

SEED = 0
CHECKED_TITLES = 100
CHECKED_STYLES = 4


@dataclass
class Evaluator:
    current: Current
    stage: Path
    write: Callable[..., list[Any]]  # `Workspace.write`, with this stage's writer
    workers: Workers

    @cached_property
    def _split(self) -> tuple[pa.Table, pa.Table]:
        return split_by_title(load_table(self.stage, "pairs"))

    def choose(self, given: pa.Table | None, most: int) -> pa.Table:
        """Return up to `most` of the `given` pairs, or else of those that training held out."""
        training, held_out = self._split
        pairs = held_out if given is None else given
        if not len(pairs):
            raise InputError(f"Training held out none of its {len(training)} pairs. Give other pairs with --pairs.")
        if len(pairs) > most:
            logger.info("Scoring a sample of %d of the %d pairs", most, len(pairs))
        pairs = pairs.take(sample_rows(len(pairs), most, SEED))
        if seen := pc.sum(pc.is_in(pairs["title"], pc.unique(training["title"]))).as_py():
            logger.warning("%d of the %d titles were trained on, which flatters the scores", seen, len(pairs))
        return pairs

    def scores(self, pairs: pa.Table) -> list[Scores]:
        """Every method is given the title alone."""
        titles, references = pairs["title"].to_pylist(), pairs["copy"].to_pylist()
        copies = {
            "beam search": [row.copy or "" for row in self.write(titles, raw=True)],
            "sampled": self.workers.submit(sampled_copies, self.stage, self._briefs(titles), SEED).result(),
            "nearest title": nearest_copies(self._split[0], titles),
        }
        return [score(method, titles, texts, references) for method, texts in copies.items()]

    def checks(self, pairs: pa.Table, controls: dict[str, list[str]]) -> Iterator[Check]:
        """Write for some titles of `pairs`. The judge of aspects is itself checked on the held-out pairs."""
        training, held_out = self._split
        distinct = pc.unique(pairs["title"])
        titles = distinct.take(sample_rows(len(distinct), CHECKED_TITLES, SEED)).to_pylist()

        def write(**controls: object) -> list[str]:
            return [row.copy for row in self.write(titles, **controls) if row.copy]

        yield from check_aspects(write, training, held_out, learned_codes(self.stage, "aspect"))
        yield from check_styles(
            write, [controls["style"][row] for row in sample_rows(len(controls["style"]), CHECKED_STYLES, SEED)]
        )
        yield from check_lengths(write)
        yield from self._check_users(pairs, pa.array(learned_codes(self.stage, "user"), pa.string()))

    def _check_users(self, pairs: pa.Table, known: pa.Array) -> Iterator[Check]:
        """Use `pairs` if they have users that the writer knows, and otherwise the held-out pairs."""
        given, held_out = (table.filter(pc.is_in(table["user"], known)) for table in (pairs, self._split[1]))
        pairs = given or held_out
        if not len(pairs):
            return
        briefs, labels = self._briefs(pairs["title"].to_pylist()), pairs.select(ATTRIBUTES).to_pylist()
        briefs = [replace(brief, **row) for brief, row in zip(briefs, labels, strict=True)]
        words = self.current.segmenter.cut_all(pairs["copy"].to_pylist()).to_pylist()
        outcomes = self.workers.submit(likelier_under_own_user, self.stage, briefs, words, SEED).result()
        yield from tally("expert copy is likelier under its own user", outcomes)

    def _briefs(self, titles: list[str]) -> list[Brief]:
        rows = self._titles.read({"title": [*titles]})
        return [Brief(row["title_words"], row["knowledge_words"], types=row["title_types"]) for row in rows]

    @cached_property
    def _titles(self) -> TitleReader:
        return TitleReader(self.current.stages["knowledge"], self.current.segmenter)
