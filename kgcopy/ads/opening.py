"""The plainest ad title: the opening of the page's own. Where people write them so, it beats a small network."""

import logging
from collections.abc import Callable, Sequence
from itertools import compress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.ads.config import TITLE_KIND
from kgcopy.ads.guard import Part
from kgcopy.ads.pages import Page
from kgcopy.writer.spelling import spell
from kgcopy.writer.training.holdout import split_by_title

logger = logging.getLogger(__name__)

BRACKETS = (("【", "】"), ("(", ")"), ("《", "》"))
OPENING_FILE = "opening-first"  # it is there if the opening is this writer's first choice of title


def opening(page: Page, characters: int, is_sound: Callable[[list[str]], bool] = bool) -> tuple[str, ...]:
    """Return as many of the title's sound words as fit. The goods are named last if they would be cut off."""
    goods, words = page.product_type or "", list[str]()
    for word in _outside_brackets(page.title):
        text = "".join([*words, word])
        if words and len(text) + len(goods) * (goods not in text) > characters:
            while len(words) > 1 and _is_loose_end(words[-1], goods):
                words.pop()
            break
        if is_sound([*words, word]):
            words += [word] * bool(words or word.isalnum())
        elif words and (len(words[-1]) == 1 or (is_sound([word]) and not is_sound([words[-1], word]))):
            words.pop()  # it belonged to the unsound word, as in 不 防水 or 限量 抢
    return (*words, goods) if goods not in "".join(words) else tuple(words)


def _outside_brackets(words: Sequence[str]) -> list[str]:
    """Brackets hold banners and asides, unless they hold the whole title."""
    opened, closed = (np.cumsum([word in marks for word in words]) for marks in zip(*BRACKETS, strict=True))
    inside = (opened > closed) | (np.diff(closed, prepend=0) > 0)
    return list(compress(words, ~inside)) or list(words)


def _is_loose_end(word: str, goods: str) -> bool:
    """A number or a lone character tends to belong to what was cut off, as 双 does to 双日历."""
    return (len(word) == 1 or word.isdigit()) and not goods.endswith(word)


def choose_titles(folder: Path, pairs: pa.Table, write: Callable[[list[Page]], Sequence[Sequence[str]]]) -> None:
    """Note in `folder` if openings are nearer than what the network can `write` to the held-out ad titles."""
    from kgcopy.writer.scores import score

    training, held_out = (side.filter(pc.field("kind") == TITLE_KIND) for side in split_by_title(pairs))
    if not (len(training) and len(held_out)):
        return
    pages, wanted = list(map(Page.of_pair, held_out.to_pylist())), list(map(spell, held_out["copy_words"].to_pylist()))
    usual = Part.learn(training).usual
    network, openings = (
        score("", held_out["title"].to_pylist(), list(map(spell, texts)), wanted).rouge_l
        for texts in (write(pages), [opening(page, usual) for page in pages])
    )
    logger.info("ROUGE-L on %d held-out ad titles: network %.1f, page's opening %.1f", len(pages), network, openings)
    if openings > network:
        (folder / OPENING_FILE).touch()
