import math

import pytest
import torch

from kgcopy.writer.brief import ATTRIBUTES, Brief
from kgcopy.writer.model.batches import collate, encode
from kgcopy.writer.model.copy_head import Pointing
from kgcopy.writer.model.network import _copy_loss
from kgcopy.writer.model.vocabulary import SPECIALS, Vocabulary


def test_only_the_inputs_own_longer_words_must_be_copied():
    words = 100
    vocabulary = Vocabulary([*SPECIALS, "大桥", "的", "壮观"], 7, 7, list(ATTRIBUTES))
    brief = Brief(["大桥", "的", *["封闭"] * (words - 2)])
    batch = collate([encode(brief, ["壮观", "的", "大桥"], vocabulary, 1, 400)], torch.device("cpu"))
    pointing = Pointing(torch.full((1, 4, words), 1 / words), torch.full((1, 4, 1), 0.5))
    assert _copy_loss(batch, pointing).item() == pytest.approx(-math.log(0.5 / words))
