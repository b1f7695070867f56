"""Decoding speed at each size, on one core and on a GPU: beam 4, 60 words, random weights. It needs no data."""

import argparse
import time

import numpy as np
import torch
from tabulate import tabulate

from kgcopy.writer.brief import ATTRIBUTES, Brief
from kgcopy.writer.config import SIZES
from kgcopy.writer.decoding.config import Decoding
from kgcopy.writer.model.storage import Blueprint
from kgcopy.writer.model.vocabulary import SPECIALS, Vocabulary
from kgcopy.writer.writer import WRITING_BATCH, Writer

TITLE_WORDS, COPY_WORDS, VECTOR_WIDTH = 16, 60, 128
ENDLESS = 10_000  # characters; no copy may end before the limit on words
BATCHES = 2


def words_a_second(size: str, device: str) -> float:
    shape, rng = SIZES[size], np.random.default_rng(0)
    words = [f"w{number}" for number in range(shape.vocabulary)]
    vocabulary = Vocabulary([*SPECIALS, *words], len(words), len(words), list(ATTRIBUTES))
    blueprint = Blueprint("kobe", shape, vocabulary, VECTOR_WIDTH, knowledge=True, lengths={"<BASE>": 0.0})
    writer = Writer(blueprint, blueprint.build().state_dict(), torch.device(device))
    rows = rng.zipf(1.2, (BATCHES * WRITING_BATCH[device], TITLE_WORDS + shape.knowledge_words)) % len(words)
    texts = ([words[word] for word in row] for row in rows)
    briefs = [Brief(text[:TITLE_WORDS], text[TITLE_WORDS:], length=ENDLESS) for text in texts]
    list(writer.write(briefs[: WRITING_BATCH[device]], Decoding(max_words=2)))
    start = time.perf_counter()
    written = sum(len(copy.words) for copy in writer.write(briefs, Decoding(max_words=COPY_WORDS)))
    return written / (time.perf_counter() - start)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    torch.set_num_threads(1)
    devices = ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]
    rows = [
        {"size": size} | {f"words/s, {device}": round(words_a_second(size, device)) for device in devices}
        for size in ("base", "large", "published")
    ]
    print(tabulate(rows, "keys", intfmt=","))


if __name__ == "__main__":
    main()
