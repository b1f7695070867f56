"""The `ads` preset (Hughes et al., KDD 2019): a page's title and body in, an ad's title or body out."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from kgcopy.writer.config import Shape
from kgcopy.writer.model.batches import Batch
from kgcopy.writer.model.pointer import PointerDecoder, PointerEncoder
from kgcopy.writer.model.vocabulary import PAD


class AdsEncoder(nn.Module):
    """One BiLSTM for the page's title and one for its body. Their states stay in one row, to be copied from."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heading, self.body = PointerEncoder(shape), PointerEncoder(shape)
        self.before = nn.Linear(shape.width, shape.width, bias=False)

    def forward(self, page: Tensor, knowledge: Tensor, batch: Batch) -> Tensor:
        """Each state also holds the word before its own, so that copying easily goes on from the last word written."""
        return self._read(page, batch) + self.before(functional.pad(page[:, :-1], (0, 0, 1, 0)))

    def _read(self, page: Tensor, batch: Batch) -> Tensor:
        places, size = torch.arange(page.shape[1], device=page.device), (batch.title != PAD).sum(1, keepdim=True)
        heading = torch.where(batch.heading > 0, batch.heading, size)  # a bare product title is a page with no body
        in_heading, in_body = places < heading, places + heading < size
        states = self.heading.read(page[:, : int(heading.max())], in_heading[:, : int(heading.max())])
        states = functional.pad(states, (0, 0, 0, len(places) - states.shape[1]))
        if not in_body.any():
            return states

        def rolled(states: Tensor, by: Tensor) -> Tensor:
            return states.take_along_dim(((places + by) % len(places))[..., None], 1)

        body = rolled(self.body.read(rolled(page, heading), in_body), -heading)
        return torch.where(in_heading[..., None], states, body)


class AdsDecoder(nn.Module):
    """One decoder for an ad's body and one for its title. Each brief goes to the one for its kind."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.body, self.headline = PointerDecoder(shape), PointerDecoder(shape)

    def prepare(self, memory: Tensor, batch: Batch) -> Tensor:
        """Return the chosen decoder's view of the memory, and a last column that says which it is."""
        is_headline = batch.is_headline[..., None].expand(*memory.shape[:2], 1)
        chosen = torch.where(is_headline > 0, self.headline.prepare(memory, batch), self.body.prepare(memory, batch))
        return torch.cat([chosen, is_headline], -1)

    def new_cache(self, prepared: Tensor, beams: int, steps: int) -> Tensor:
        return self.body.new_cache(prepared, beams, steps)

    def forward(self, inputs: Tensor, prepared: Tensor, in_title: Tensor, cache: Tensor | None = None) -> Tensor:
        states = torch.zeros_like(inputs)
        for is_headline, decoder in enumerate((self.body, self.headline)):
            rows = (prepared[:, 0, -1] == is_headline).nonzero()[:, 0]
            if len(rows) == len(inputs):
                return decoder(inputs, prepared[..., :-1], in_title, cache)
            if len(rows):
                own = None if cache is None else cache[-2:, rows]
                states[rows] = decoder(inputs[rows], prepared[rows, :, :-1], in_title[rows], own).to(states.dtype)
                if cache is not None and own is not None:
                    cache[-1, rows] = own[-1]
        return states
