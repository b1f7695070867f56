"""The settings of a build."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from kgcopy.writer.config import WriterConfig, check_seed
from warehouse.errors import InputError


@dataclass(frozen=True)
class BuildConfig:
    seed: int = 0
    writer: WriterConfig = field(default_factory=WriterConfig)
    sample: int = 4_000  # catalog products that the build writes copy for
    tuning_steps: int | None = None  # None fits them to the amount of text
    shelved_tags: int = 300  # the strongest tags, whose shelves are stored for analysts

    def __post_init__(self) -> None:
        check_seed(self.seed)
        for name in ("sample", "tuning_steps", "shelved_tags"):
            if (getattr(self, name) or 0) < 0:
                raise InputError(f"{name} is {getattr(self, name)}. Give 0 or more.")

    def save(self, folder: Path) -> None:
        (folder / "config.json").write_text(json.dumps(asdict(self)), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        stored = json.loads((folder / "config.json").read_bytes())
        return cls(**stored | {"writer": WriterConfig(**stored["writer"])})
