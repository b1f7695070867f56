"""A network made ready to write: its passes, and what runs them."""

from collections.abc import Callable
from typing import Any, Protocol, Self

import torch
from torch import Tensor
from torch.nn import functional
from torch.utils._pytree import tree_map

from kgcopy.writer.decoding.passes import CallUp, Encode, Pass, Predict
from kgcopy.writer.model.batches import Batch
from kgcopy.writer.model.copy_head import Lexicon
from kgcopy.writer.model.network import Context, Network


class Runner(Protocol):
    def bind(self, *inputs: Any) -> Callable[[], Any]:
        """Return a call of the pass, which reads the tensors as they are then."""


class Eager:
    """Runs a pass in torch, wherever its weights are."""

    def __init__(self, work: Pass, precision: torch.dtype = torch.float32) -> None:
        self._work, self._is_halved = work, precision == torch.bfloat16

    def bind(self, *inputs: Any) -> Callable[[], Any]:
        device = self._work.bias.device

        def run() -> Any:
            with torch.no_grad(), torch.autocast(device.type, torch.bfloat16, self._is_halved):
                return self._work(*tree_map(lambda tensor: tensor.to(device, non_blocking=True), inputs))

        return run


class Engine:
    """`characters` has the length of each writable word. The softmax has the first `shared` of these, or all."""

    def __init__(self, network: Network, characters: Tensor, shared: int | None = None) -> None:
        self.network, self.characters, self.shared = network, characters, shared or len(characters)
        self._lexicon = Lexicon(*(part.detach() for part in network.words.lexicon()))
        # A copy, so that rounding tells it from the whole lexicon, which is multiplied by other vectors.
        common = Lexicon(*(part[:shared].clone() for part in self._lexicon)) if shared else self._lexicon
        self._passes = Encode(network, self._lexicon), CallUp(network, self._lexicon), Predict(network, common)
        self.run_with(Eager)

    def run_with(self, runner: Callable[[Pass], Runner]) -> Self:
        self._encoder, self._caller, self.step = map(runner, self._passes)
        return self

    def encode(self, batch: Batch) -> Context:
        return self._encoder.bind(batch)()

    def call_up(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return what the distinct title words call up, (keywords, writable words), and each title word's row there."""
        keywords, rows = batch.title.unique(return_inverse=True)
        return self._caller.bind(keywords)(), rows

    def embed(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """Return the (titles, words) writable `words` as the titles' own."""
        embeddings, bias, _ = self._lexicon
        return functional.embedding(words, embeddings), bias.take(words[:, None])
