"""Time and memory to read a synthetic CN-DBpedia dump, and to link a few titles against it.

python -m benchmarks.dumps [--triples 10000000] [--shuffled]
"""

import argparse
import resource
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.arguments import WORK
from knowledge.dumps import read_knowledge
from knowledge.linking.entities import compare_entities
from knowledge.linking.entity_file import load_mentioned, save_entities
from knowledge.linking.linker import Linker
from knowledge.text.segmenter import Segmenter

PREDICATES = ("BaiduCARD", "BaiduTAG", "BaiduTAG", "中文名", "别名", "产地", "用途", "特点")


def common_character(rank: int) -> str:
    """Return one of the 3,755 characters in the first level of GB 2312."""
    return bytes([0xB0 + rank // 94, 0xA1 + rank % 94]).decode("gb2312")


def name_of(number: int) -> str:
    return "".join(common_character(number // 150**place % 150 * 25) for place in range(3)) + "牌"


def write_dump(path: Path, triples: int, shuffled: bool) -> None:
    """Eight triples a subject, with a summary of 100 characters and markup; every fifth name has a sense."""
    random = np.random.default_rng(0)
    prose = "".join(map(common_character, random.integers(3755, size=100_000)))
    with path.open("w", encoding="utf-8") as file:
        for triple in map(int, random.permutation(triples)) if shuffled else range(triples):
            subject, slot = divmod(triple, len(PREDICATES))
            text = prose[(at := triple % 99_000) : at + (5 if slot else 100)]
            value = f'{text[:50]}<a>"{text[50:55]}</a>{text[55:]}。' if slot == 0 else text
            file.write(f"{name_of(subject)}{'' if subject % 5 else '（义项）'}\t{PREDICATES[slot]}\t{value}\n")


@contextmanager
def timed(step: str) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"| {step} | {time.perf_counter() - wall:.2f} | {time.process_time() - cpu:.2f} | {peak:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--triples", type=int, default=10_000_000)
    parser.add_argument("--shuffled", action="store_true", help="scatter each subject's triples over the file")
    args = parser.parse_args()

    WORK.mkdir(exist_ok=True)
    dump = WORK / "triples.txt"
    with ProcessPoolExecutor(1) as pool:  # keeps the writing out of this process's peak memory
        pool.submit(write_dump, dump, args.triples, args.shuffled).result()
    print(f"{args.triples:,} triples, {dump.stat().st_size / 1e6:.0f} MB")
    print("| Step | Seconds | CPU seconds | Peak GB so far |\n|---|---|---|---|")
    with timed("Read"):
        entities = read_knowledge([dump]).rows
    with timed(f"Save {len(entities):,} entities"):
        save_entities(entities, WORK)
    with timed("Compare with the same less one"):
        compare_entities(entities, entities.slice(1))
    segmenter = Segmenter()
    words = segmenter.cut_all(
        f"{name_of(number)} 雪纺连衣裙女夏" for number in range(1, len(entities), len(entities) // 5)
    )
    with timed("Link five titles from the saved file"):
        links = Linker(load_mentioned(WORK, words), segmenter).link(words)
    shard = segmenter.cut_all(f"{name_of(number)} 雪纺连衣裙女夏" for number in range(1, len(entities), 25))
    with timed(f"Link {len(shard):,} titles, each with another name, from the saved file"):
        Linker(load_mentioned(WORK, shard), segmenter).link(shard)
    with timed("Build a linker over all entities"):
        linker = Linker(entities, segmenter)
    assert linker.link(words).equals(links) and len(links)
    dump.unlink()
    (WORK / "entities.parquet").unlink()


if __name__ == "__main__":
    main()
