"""The settings of training. Importing them does not load torch."""

from dataclasses import dataclass, field

from kgcopy.runtime.options import Request, option
from warehouse.errors import InputError

DEVICES = ("auto", "cpu", "cuda")
KINDS = ("short_title", "short_highlight", "long_highlight", "design", "function", "material", "feature", "brand")
TITLE_WORDS = 48


@dataclass(frozen=True)
class Preset:
    """What sets a preset apart, beside its encoder and decoder."""

    knowledge: bool = False  # whether it reads the linked descriptions
    styled: bool = False  # whether it reads word types, and keeps style apart from content
    coverage: float = 0.0  # the weight of the loss for copying a title word again
    summarizes: bool = False  # whether it has a content selector, and is charged for writing what it could copy
    title_words: int = TITLE_WORDS  # the most that it reads


PRESETS = {
    "kobe": Preset(knowledge=True),
    "pointer": Preset(coverage=1.0, title_words=400),
    "summary": Preset(coverage=1.0, summarizes=True, title_words=400),
    "style": Preset(styled=True, coverage=1.0),
    "ads": Preset(coverage=1.0, title_words=200),
}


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
    copying: bool = True
    coverage: bool = True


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
    copying: bool = True  # without it, only the writable words can be written
    coverage: bool = True  # whether the network is told, and charged for, what it has used of its input
    thorough: bool = False  # a budget three times as long
    vae: bool = False  # for `style`: learn a space of styles to sample from
    aspect_names: dict[str, str] = field(default_factory=dict)  # code -> name
    user_names: dict[str, str] = field(default_factory=dict)
    seed_words: dict[str, list[str]] = field(default_factory=dict)  # aspect -> words that copy about it uses

    def __post_init__(self) -> None:
        for name, choices in (("preset", PRESETS), ("size", ("auto", *SIZES)), ("device", DEVICES)):
            if getattr(self, name) not in choices:
                raise InputError(f"There is no {name} {getattr(self, name)!r}. Choose from {', '.join(choices)}.")
        if self.epochs is not None and self.epochs < 1:
            raise InputError(f"Cannot train for {self.epochs} epochs. Give 1 or more.")
        check_seed(self.seed)
        if not all(name.strip() for name in (*self.aspect_names.values(), *self.user_names.values(), *self.seed_words)):
            raise InputError("An aspect or user has a blank name. Give one, as in a=外观.")
        if self.vae and not PRESETS[self.preset].styled:
            raise InputError(f"The preset {self.preset} has no VAE. Use the preset style.")


def check_seed(seed: int) -> None:
    if not 0 <= seed < 2**32:
        raise InputError(f"The seed {seed} is not between 0 and {2**32 - 1}.")


@dataclass(frozen=True, kw_only=True)
class OnDevice(Request):
    device: str = option("auto", "auto takes CUDA where torch finds it", choices=DEVICES, local=True)
