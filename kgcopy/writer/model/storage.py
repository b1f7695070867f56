"""A writer on disk: one safetensors file, replaced atomically."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import safetensors.torch
from torch import Tensor

from kgcopy.writer.brief import Brief
from kgcopy.writer.config import PRESETS, Shape
from kgcopy.writer.model.batches import Example, encode
from kgcopy.writer.model.network import Network
from kgcopy.writer.model.vocabulary import Vocabulary
from kgcopy.writer.names import WRITER_FILE
from kgcopy.writer.training.corpus_statistics import Leanings, usual_length
from warehouse.errors import InputError
from warehouse.store.atomic import replacing


@dataclass(frozen=True)
class Blueprint:
    """What it takes to build a network that saved weights fit, and to give it briefs."""

    preset: str
    shape: Shape
    vocabulary: Vocabulary
    vector_width: int
    knowledge: bool  # whether it was trained with any
    vae: bool = False
    lengths: dict[str, float] = field(default_factory=dict)
    leanings: Leanings = field(default_factory=dict)

    def build(self) -> Network:
        return Network(self.preset, self.shape, self.vocabulary, self.vector_width, self.vae)

    def encode(self, brief: Brief, copy: Sequence[str]) -> Example:
        knowledge_words = self.shape.knowledge_words if self.knowledge else 1
        return encode(brief, copy, self.vocabulary, knowledge_words, PRESETS[self.preset].title_words)

    def usual_length(self, brief: Brief) -> int | None:
        return usual_length(self.lengths, brief)


def save_tensors(path: Path, tensors: dict[str, Tensor], notes: dict[str, Any]) -> None:
    with replacing(path) as draft:
        draft.write_bytes(safetensors.torch.save(tensors, {"notes": json.dumps(notes, ensure_ascii=False)}))


def load_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    try:
        with safetensors.safe_open(path, "pt") as file:
            names = file.keys()
            return {name: file.get_tensor(name).clone() for name in names}, json.loads(file.metadata()["notes"])
    except (FileNotFoundError, safetensors.SafetensorError) as error:
        raise InputError(f"{path} is missing or damaged ({error}). Remove it and train the writer again.") from error


def save_writer(folder: Path, blueprint: Blueprint, weights: dict[str, Tensor], losses: list[float]) -> None:
    save_tensors(folder / WRITER_FILE, weights, {"blueprint": asdict(blueprint), "validation_losses": losses})


def load_writer(folder: Path) -> tuple[Blueprint, dict[str, Tensor]]:
    weights, notes = load_tensors(folder / WRITER_FILE)
    fields = notes["blueprint"]
    parts = {"shape": Shape(**fields["shape"]), "vocabulary": Vocabulary(**fields["vocabulary"])}
    return Blueprint(**fields | parts), weights
