"""Training beside a process that keeps one core busy, against training alone."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.arguments import parser
from benchmarks.commands import seconds
from kgcopy import Workspace, WriterConfig
from kgcopy.runtime.workers import Workers
from knowledge.vectors.word_vectors import WordVectors
from warehouse.store.stages import load_table

PAIRS = 3_000


def train(writer: Path, word_vectors: Path) -> float:
    from kgcopy.writer.training.training import train_writer

    pairs, vectors = load_table(writer, "pairs")[:PAIRS], WordVectors.load(word_vectors / "words")
    with tempfile.TemporaryDirectory() as name:
        return seconds(partial(train_writer, pairs, vectors, Path(name), WriterConfig(size="base", epochs=1)))


def main() -> None:
    stages = Workspace(parser(__doc__).parse_args().workspace).current.stages

    def report(label: str, threads: int | None = None) -> None:
        with Workers(threads=threads) as worker:
            print(f"{label}: {worker.submit(train, stages['writer'], stages['word_vectors']).result():.1f} s")

    report("alone")
    report("alone, on one thread", 1)
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            report("beside a busy process")
        finally:
            busy.kill()


if __name__ == "__main__":
    main()
