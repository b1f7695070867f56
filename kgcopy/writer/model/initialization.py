"""The weights that training starts from."""

import numpy as np
import torch
from torch import Tensor

from kgcopy.writer.model.network import Network
from kgcopy.writer.model.storage import Blueprint
from kgcopy.writer.model.vocabulary import Vocabulary
from knowledge.vectors.word_vectors import WordVectors, unit


def new_network(blueprint: Blueprint, vectors: WordVectors | None, counts: Tensor) -> Network:
    """Start from the word vectors, and from writing each word as often as `counts` has it."""
    network = blueprint.build()
    network.words.bias.data = (counts / counts.mean()).log()
    if vectors is not None:
        rows = np.array([vectors.rows.get(word, -1) for word in blueprint.vocabulary.words])
        known = np.flatnonzero(rows >= 0)
        network.words.vectors[torch.from_numpy(known)] = torch.from_numpy(unit(vectors.matrix[rows[known]]))
    return network


def inherit(network: Network, vocabulary: Vocabulary, old: Vocabulary, weights: dict[str, Tensor]) -> None:
    """Take over an earlier writer's `weights`, following each word and attribute value to its new row."""
    old_rows = torch.tensor([*range(len(old.words) - len(old.ids)), *vocabulary.encode(old.ids)])
    tables = {
        "words.vectors": old_rows,
        "words.learned": old_rows[: old.learned],
        "words.bias": old_rows[: old.writable],
        "controls.attributes": torch.arange(len(old.values)),
    }
    _rotate(network.words.vectors, old_rows, weights["words.vectors"])
    for name, tensor in network.state_dict().items():
        tensor[tables.get(name, ...)] = weights[name]


def _rotate(vectors: Tensor, rows: Tensor, old_vectors: Tensor) -> None:
    """Turn newly trained word vectors into the old ones' space, so that the old projection suits the new words."""
    left, _, right = torch.linalg.svd(vectors[rows].T @ old_vectors)
    vectors.copy_(vectors @ (left @ right))
