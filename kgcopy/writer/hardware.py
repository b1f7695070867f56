"""Choosing the device, the precision, and the size and budget that suit them."""

import os
from dataclasses import replace

import torch

from kgcopy.writer.config import SIZES, Shape, WriterConfig
from warehouse.errors import InputError

# The least copy words in the corpus for each size, and the words that it may read in training.
CPU_PLANS = ((600_000, "base", 1_600_000), (5_000, "small", 2_000_000), (0, "tiny", 20_000))
GPU_PLANS = ((30_000_000, "published", 1_000_000_000), (3_000_000, "large", 150_000_000), (600_000, "base", 15_000_000))
MOST_EPOCHS = 8
THOROUGH = 3  # times the epochs
EPOCHS_WITHOUT_DROPOUT = 5  # so few passes do not overfit


def pick_device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("torch finds no CUDA device. Install a CUDA build of torch, or use the device 'cpu'.")
    return torch.device(("cuda" if torch.cuda.is_available() else "cpu") if name == "auto" else name)


def training_precision(device: torch.device) -> torch.dtype:
    """Return bfloat16 only where the hardware has it: emulated, it is many times slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported() and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def in_training_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, training_precision(device) == torch.bfloat16)


def repeat_exactly(device: torch.device) -> None:
    """Some of CUDA's kernels add in whatever order their threads finish, unless they are told not to."""
    if device.type == "cuda":
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True, warn_only=True)
        torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]


def plan(config: WriterConfig, corpus_words: int, device: torch.device) -> tuple[Shape, int]:
    """Return the network's shape and the number of epochs. The clock plays no part, so that runs repeat."""
    plans = GPU_PLANS + CPU_PLANS if device.type == "cuda" else CPU_PLANS
    size, budget = next((size, budget) for least, size, budget in plans if corpus_words >= least)
    affordable = min(max(round(budget / corpus_words), 1), MOST_EPOCHS)
    epochs = config.epochs or affordable * (THOROUGH if config.thorough else 1)
    dropout = 0.0 if epochs <= EPOCHS_WITHOUT_DROPOUT else 0.3 if corpus_words < 100_000 else 0.15
    shape = SIZES[size if config.size == "auto" else config.size]
    return replace(shape, dropout=dropout, copying=config.copying, coverage=config.coverage), epochs
