"""Summaries that the pointer-generator writes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import torch
from torch import Tensor

from kgcopy.guard.guard import Guard
from kgcopy.guard.law import Law
from kgcopy.guard.repair import PAUSES
from kgcopy.summaries.extraction import Task
from kgcopy.summaries.grounding import Grounds
from kgcopy.summaries.passages import with_pauses
from kgcopy.summaries.request import READ_CHARACTERS
from kgcopy.writer.decoding.config import Decoding
from kgcopy.writer.decoding.stepper import Stepper
from kgcopy.writer.model.vocabulary import END
from kgcopy.writer.spelling import is_chinese, spell
from kgcopy.writer.text_writer import TextWriter

DECODING = Decoding(beam=8, length_penalty=1.0, coverage_penalty=0.0, repeat_penalty=2.0)
MARKS = PAUSES | {"、", ":"}  # free, like the free words
LEAST_KEPT = 0.5  # of what was written; with less, the guard has left no summary


@dataclass(frozen=True)
class Pointer:
    writer: TextWriter
    guard: Guard
    is_free: Tensor  # (writable words,)

    @classmethod
    def load(cls, folder: Path, free_words: Iterable[str], law: Law, device: str) -> Self:
        writer, guard, free = TextWriter.load(folder, device), Guard(law, strict=True), {*free_words, *MARKS}
        vocabulary = writer.writer.vocabulary
        is_free = [
            row == END or (word in free and not guard.claims.within(word) and not law.breach(word))
            for row, word in enumerate(vocabulary.words[: vocabulary.writable])
        ]
        return cls(writer, guard, torch.tensor(is_free, device=writer.writer.device))

    def write(self, tasks: Sequence[Task]) -> list[str | None]:
        """Return a summary of each text, or None where the guard leaves too little of one."""
        tasks = [task._replace(text=task.text[:READ_CHARACTERS]) for task in tasks]
        briefs = [
            self.writer.brief(with_pauses(text), title, length=round(length.aim * _unspaced_share(text)))
            for text, title, length, _ in tasks
        ]
        copies = self.writer.writer.write(briefs, DECODING, [partial(_copy_facts, is_free=self.is_free)])
        return [
            self._guarded(copy.words, brief.title, task)
            for copy, brief, task in zip(copies, briefs, tasks, strict=True)
        ]

    def _guarded(self, words: Sequence[str], read: Sequence[str], task: Task) -> str | None:
        source = f"{task.title}\n{task.text}"
        kept = Grounds(self.guard, source, read, task.is_page).keep(words, task.length.most)
        marked = kept if is_chinese(source) else ["." if word == "。" else word for word in kept]
        summary = spell(marked, with_pauses(source))
        is_enough = sum(map(len, kept)) >= LEAST_KEPT * min(sum(map(len, words)), task.length.most)
        return summary if is_enough and 0 < len(summary) <= task.length.most else None


def _copy_facts(stepper: Stepper, probabilities: Tensor, is_free: Tensor) -> None:
    """Forbid every word that is neither free nor in the text."""
    pointers = stepper.context.pointers[:, None].expand(-1, probabilities.shape[1], -1)
    of_text = probabilities.gather(2, pointers)
    probabilities[..., : len(is_free)] *= is_free
    probabilities.scatter_(2, pointers, of_text)


def _unspaced_share(text: str) -> float:
    """The network counts the characters of its words, and no spaces."""
    return len("".join(text.split())) / len(text)
