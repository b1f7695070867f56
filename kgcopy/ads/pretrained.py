"""A pretrained sequence-to-sequence model as a writer of ads, and as a policy to tune. It needs `transformers`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any

import pyarrow as pa
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer
from transformers.utils import logging

from kgcopy.ads.clicks import STRAIGHT_QUOTES
from kgcopy.ads.config import TITLE_KIND
from kgcopy.ads.guard import MOST_JOINED, thinned
from kgcopy.ads.pages import Page
from kgcopy.ads.tuning import Draft, greedy_and_drawn
from kgcopy.writer.decoding.free_words import LEAST_USES
from kgcopy.writer.hardware import in_training_precision, pick_device
from knowledge.text.segmenter import Segmenter
from warehouse.errors import InputError

PROMPTS = {TITLE_KIND: "Write a headline: ", None: "Write an ad: "}
PAGE_TOKENS, AD_TOKENS = 256, 96
LEARNING_RATE = 3e-4
MOST_UNKNOWN = 0.02  # of the ads' tokens


class Pretrained:
    """Only the decoder's layers learn. It writes the page's tokens, and those that several of the `pairs` add."""

    pages_a_step = 8

    def __init__(self, model: str | Path, pairs: pa.Table, segmenter: Segmenter, device: str) -> None:
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(model)
            self._model = AutoModelForSeq2SeqLM.from_pretrained(model, dtype=torch.float32, use_safetensors=True)
        except (OSError, ValueError) as error:
            cause = str(error).splitlines()[0]
            raise InputError(
                f"Cannot load {model}: {cause} Name a sequence-to-sequence model's hub id or folder."
            ) from error
        self._segmenter, self._device = segmenter, pick_device(device)
        self._model.to(self._device).eval().requires_grad_(False)  # with dropout, a sample would be scored wrongly
        self.network = self._model.get_decoder().requires_grad_(True)
        self.network.get_input_embeddings().requires_grad_(False)
        self._untuned: nn.Module | None = None

        rows = thinned(pairs, MOST_JOINED).to_pylist()
        ads = [self.draft_of(pair).tokens for pair in rows]
        if sum(ad.count(self._tokenizer.unk_token_id) for ad in ads) > MOST_UNKNOWN * sum(map(len, ads)):
            raise InputError(f"The vocabulary of {model} cannot spell these ads. Name a model of their language.")
        pages = self._tokens([Page.of_pair(pair) for pair in rows])
        added = Counter(token for ad, page in zip(ads, pages, strict=True) for token in {*ad} - {*page})
        self._free = {self._tokenizer.eos_token_id, *(token for token, count in added.items() if count >= LEAST_USES)}
        self._longest = max(map(len, ads))

    @torch.no_grad()
    def roll_out(self, pages: Sequence[Page], samples: int) -> list[Draft]:
        beams, end, cache = 1 + samples, self._tokenizer.eos_token_id, None
        with in_training_precision(self._device):
            read, tokens, allowed = self._read(pages, beams)
            written = torch.full((len(allowed), 1), self._model.config.decoder_start_token_id, device=self._device)
            head = self._head(tokens)
            while written.shape[1] <= self._longest and not (written[:, 1:] == end).any(1).all():
                step = self.network(written[:, -1:], cache=cache, use_cache=True, **read)
                cache, logits = step.cache, (step.last_hidden_state[:, 0] @ head.T).float()
                chances = logits.masked_fill(~allowed, -torch.inf).softmax(-1).unflatten(0, (beams, -1))
                picked = greedy_and_drawn(chances.transpose(0, 1).contiguous()).T.flatten()
                written = torch.cat([written, tokens[picked, None]], 1)
        ads = [[*takewhile(end.__ne__, row), end][: self._longest] for row in written[:, 1:].tolist()]
        return [Draft(self._segmenter.cut(self.text(ad)), ad) for ad in ads]

    def text(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(list(tokens), skip_special_tokens=True)).strip()

    def draft_of(self, pair: Mapping[str, Any]) -> Draft:
        tokens = self._tokenizer(text_target=_plain(pair["copy"]), truncation=True, max_length=AD_TOKENS).input_ids
        return Draft(pair["copy_words"], tokens)

    def log_chances(self, pages: Sequence[Page], drafts: Sequence[Draft], untuned: bool = False) -> Tensor:
        if untuned and self._untuned is None:  # the first step is still to come
            self._untuned = deepcopy(self.network)
        network = self._untuned if untuned and self._untuned else self.network
        wanted = pad_sequence([torch.tensor(it.tokens) for it in drafts], True, -1).to(self._device)
        is_token, wanted = wanted >= 0, wanted.clamp(min=0)
        given = nn.functional.pad(wanted[:, :-1], (1, 0), value=self._model.config.decoder_start_token_id)
        with in_training_precision(self._device):
            read, tokens, allowed = self._read(pages, len(drafts) // len(pages), wanted)
            logits = (network(given, use_cache=False, **read).last_hidden_state @ self._head(tokens).T).float()
        places = torch.searchsorted(tokens, wanted)[..., None]
        is_open = allowed[:, None].expand_as(logits).scatter(2, places, True)  # a pair's ad may have any token
        return (logits.masked_fill(~is_open, -torch.inf).log_softmax(-1).gather(2, places)[..., 0] * is_token).sum(1)

    def step(self, speed: float) -> None:
        nn.utils.clip_grad_norm_(self._optimizer.param_groups[0]["params"], 1.0)
        self._optimizer.param_groups[0]["lr"] = LEARNING_RATE * speed
        self._optimizer.step()
        self._optimizer.zero_grad()

    def save(self, folder: Path) -> None:
        self._model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    def _read(
        self, pages: Sequence[Page], rounds: int, wanted: Tensor | None = None
    ) -> tuple[dict[str, Tensor], Tensor, Tensor]:
        """Return the decoder's view of each row's page, the tokens in play, and (rows, tokens): those it may write.

        Scoring a few hundred tokens, and not the whole vocabulary, halves the work.
        """
        own = self._tokens(pages)
        batch = self._tokenizer.pad({"input_ids": own}, return_tensors="pt").to(self._device)
        states = self._model.get_encoder()(**batch).last_hidden_state  # (pages, page tokens, width)
        free = torch.tensor(sorted(self._free), device=self._device)
        tokens = torch.cat([it.flatten() for it in (free, batch.input_ids, wanted) if it is not None]).unique()
        allowed = torch.stack([torch.isin(tokens, torch.cat([free, free.new_tensor(page)])) for page in own])
        read = {
            "encoder_hidden_states": states.repeat(rounds, 1, 1),
            "encoder_attention_mask": batch.attention_mask.repeat(rounds, 1),
        }
        return read, tokens, allowed.repeat(rounds, 1)

    def _head(self, tokens: Tensor) -> Tensor:
        """The first T5 models scale their states down before the softmax."""
        weights = self._model.get_output_embeddings().weight[tokens]
        return (
            weights * weights.shape[1] ** -0.5 if getattr(self._model.config, "scale_decoder_outputs", 0) else weights
        )

    def _tokens(self, pages: Sequence[Page]) -> list[list[int]]:
        texts = [PROMPTS[it.brief.kind] + _plain(f"{it.record.title} {it.record.details or ''}") for it in pages]
        return self._tokenizer(texts, truncation=True, max_length=PAGE_TOKENS).input_ids

    @cached_property
    def _optimizer(self) -> torch.optim.Optimizer:
        return torch.optim.Adam([it for it in self.network.parameters() if it.requires_grad], fused=True)


def _plain(text: str) -> str:
    """Many vocabularies lack curly quotes."""
    return text.translate(STRAIGHT_QUOTES).strip()
