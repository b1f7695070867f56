"""A toy shop, in which each part of the copy has exactly one cause.

The brand is in the title and never recurs. The benefit follows from the material, the scene from the description
alone, and the ending from the aspect.
"""

import random
from types import SimpleNamespace

import pyarrow as pa
import pytest
import torch

from kgcopy.writer.config import WriterConfig
from kgcopy.writer.training.training import train_writer
from kgcopy.writer.writer import Writer
from warehouse.inputs import PAIRS

BENEFITS = {"羊毛": "保暖", "网眼": "透气", "橡胶": "防水", "莱卡": "弹力"}
SCENES = {"办公室": "通勤", "沙滩": "度假"}
ENDINGS = {"a": "好看", "b": "实用"}
PRODUCTS = ["外套", "裤子", "鞋子", "帽子"]
FILLERS = ["新款", "男女", "春秋", "正品", "韩版"]
WORDS = pa.list_(pa.string())
SCHEMA = pa.schema([*PAIRS, *((name, WORDS) for name in ("title_words", "copy_words", "knowledge_words"))])


def make_pairs(count, seed=0, benefits=BENEFITS):
    rng, rows = random.Random(seed), []
    for number in range(count):
        material, place, aspect, product = (rng.choice(list(c)) for c in (benefits, SCENES, ENDINGS, PRODUCTS))
        brand, rest = f"b{seed}x{number}", [material, product, *rng.sample(FILLERS, rng.randint(0, 3))]
        title = [brand, *rng.sample(rest, len(rest))]
        copy = [brand, "的", product, "很", benefits[material], ",", "适合", SCENES[place], ",", ENDINGS[aspect], "。"]
        words = {"title_words": title, "copy_words": copy, "knowledge_words": ["常见于", place]}
        rows.append({"title": " ".join(title), "copy": "".join(copy), "aspect": aspect, **words})
    return pa.Table.from_pylist(rows, SCHEMA)


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    torch.set_num_threads(1)  # tensors this small only lose by sharing


@pytest.fixture(scope="session")
def shop():
    return SimpleNamespace(pairs=make_pairs, benefits=BENEFITS, scenes=SCENES, endings=ENDINGS)


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("我的 店铺")
    train_writer(make_pairs(500), None, folder, WriterConfig(size="tiny", epochs=5))
    return folder


@pytest.fixture(scope="session")
def writer(trained):
    return Writer.load(trained)
