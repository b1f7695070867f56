import pytest
import torch

from kgcopy.writer.brief import Brief
from kgcopy.writer.training.objective import sample_lexicon


def test_the_sampled_softmax_has_an_unbiased_total(writer):
    batch, full = writer._collate([(Brief(["羊毛"]), ["很", "保暖"])]), writer.lexicon
    torch.manual_seed(0)
    counts = torch.rand(len(full.bias)) * 9 + 1
    samples = [sample_lexicon(writer.network, batch, counts, 12) for _ in range(600)]
    assert {len(sample.bias) for sample in samples} == {12}
    assert all(torch.equal(s.bias[s.columns[batch.targets]], full.bias[batch.targets]) for s in samples)
    totals = torch.stack([sample.bias.exp().sum() for sample in samples])
    assert totals.mean().item() == pytest.approx(full.bias.exp().sum().item(), rel=0.05)
