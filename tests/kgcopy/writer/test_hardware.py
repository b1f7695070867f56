import pytest
import torch

from kgcopy.writer.config import SIZES, WriterConfig
from kgcopy.writer.hardware import pick_device, plan, training_precision
from warehouse.errors import InputError

CPU, GPU = torch.device("cpu"), torch.device("cuda")


@pytest.mark.parametrize(
    ("words", "device", "size"),
    [(500, CPU, "tiny"), (30_000, CPU, "small"), (10**6, CPU, "base"), (10**8, CPU, "base"), (10**8, GPU, "published")],
)
def test_the_size_follows_the_corpus_and_the_device(words, device, size):
    shape, epochs = plan(WriterConfig(), words, device)
    assert shape.width == SIZES[size].width
    assert epochs >= 1


def test_a_chosen_size_and_budget_stand():
    assert plan(WriterConfig(size="published", epochs=3), 500, CPU) == (SIZES["published"], 3)


def test_dropout_comes_with_many_passes_over_a_small_corpus():
    small, large = (plan(WriterConfig(), words, CPU)[0].dropout for words in (30_000, 1_500_000))
    assert small > large == 0


def test_a_cpu_without_bfloat16_trains_in_float32(monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    assert training_precision(CPU) == torch.float32


def test_a_missing_gpu_is_reported(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert pick_device("auto") == CPU
    with pytest.raises(InputError, match="no CUDA device"):
        pick_device("cuda")


@pytest.mark.parametrize("wrong", [{"preset": "gpt"}, {"size": "huge"}, {"device": "tpu"}, {"epochs": 0}])
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(InputError, match=str(*wrong.values())):
        WriterConfig(**wrong)
