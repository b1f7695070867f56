"""The settings of training. Importing them does not load torch."""

from dataclasses import dataclass

from warehouse.errors import InputError

PRESETS = ("kobe",)
DEVICES = ("auto", "cpu", "cuda")


@dataclass(frozen=True)
class Shape:
    """The dimensions of a network."""

    width: int
    heads: int
    key_heads: int  # heads share keys and values in this many groups
    hidden: int
    title_layers: int
    knowledge_layers: int
    decoder_layers: int
    knowledge_words: int
    vocabulary: int  # the most words that can be written without being copied
    sampled_words: int  # how many of them a training step scores
    batch_words: int
    learning_rate: float
    dropout: float = 0.0


SIZES = {
    "tiny": Shape(64, 2, 1, 128, 1, 1, 1, 24, 4_000, 512, 256, 6e-3),
    "small": Shape(128, 4, 1, 384, 1, 1, 2, 32, 6_000, 768, 768, 6e-3),
    "base": Shape(192, 4, 1, 512, 1, 1, 2, 32, 8_000, 1_280, 2_048, 6e-3),
    "large": Shape(320, 5, 1, 1_024, 2, 1, 3, 64, 20_000, 4_096, 8_192, 2e-3),
    "published": Shape(512, 8, 8, 2_048, 6, 6, 2, 128, 50_000, 8_192, 16_384, 1e-3),
}


@dataclass(frozen=True)
class WriterConfig:
    preset: str = "kobe"
    size: str = "auto"
    epochs: int | None = None  # None fits the budget to the corpus and the device
    seed: int = 0
    device: str = "auto"
    knowledge: bool = True
    attributes: bool = True

    def __post_init__(self) -> None:
        for name, choices in (("preset", PRESETS), ("size", ("auto", *SIZES)), ("device", DEVICES)):
            if getattr(self, name) not in choices:
                raise InputError(f"There is no {name} {getattr(self, name)!r}. Choose from {', '.join(choices)}.")
        if self.epochs is not None and self.epochs < 1:
            raise InputError(f"Cannot train for {self.epochs} epochs. Give 1 or more.")
