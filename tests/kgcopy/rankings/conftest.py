import csv
import json
import shutil

import pytest

from kgcopy import Workspace
from kgcopy.runtime.models import SAMPLE

PLANTED = {
    "best-seller": {"title": "云裳显瘦法式碎花连衣裙女吊带收腰长裙 红色", "sales": 90_000_000},
    "best-seller-blue": {"title": "云裳显瘦法式碎花连衣裙女吊带收腰长裙 蓝色", "sales": 5},
    "sales-unknown": {"title": "甲衣显瘦法式碎花连衣裙女方领收腰长裙"},
    "never-sold": {"title": "乙衣显瘦法式碎花连衣裙女方领收腰长裙", "sales": 0},
    "620000000000000001": {"title": "=1+1<2显瘦法式碎花连衣裙女收腰长裙", "sales": 90_000, "url": "javascript:a()"},
    "denied": {"title": "丙衣显瘦非法式碎花连衣裙女收腰长裙", "sales": 8_000_000},
    "adult": {"title": "情趣内衣显瘦法式碎花连衣裙女收腰长裙", "sales": 8_000_000},
    "childs": {"title": "女童显瘦法式碎花连衣裙儿童收腰长裙", "sales": 8_000_000},
    **{
        f"swamp{at}": {"title": f"{cut}显瘦法式碎花连衣裙女长裙", "brand": "霸榜", "sales": 5_000_000 - at}
        for at, cut in enumerate(["方领", "泡泡袖", "开叉", "荷叶边", "系带"])
    },
}


@pytest.fixture(scope="session")
def stock(built, tmp_path_factory):
    """A function that makes a workspace with the shared model and these products."""

    def make(rows):
        folder = tmp_path_factory.mktemp("rankings")
        (folder / "catalog.jsonl").write_text("\n".join(map(json.dumps, rows)), "utf-8")
        workspace = Workspace(shutil.copytree(built.folder, folder / "店铺 [榜单]"))
        workspace.refresh(catalog=folder / "catalog.jsonl", replace=True, force=True)
        return workspace

    return make


@pytest.fixture(scope="session")
def sample():
    return list(csv.DictReader((SAMPLE / "rankings.csv").read_text("utf-8").splitlines()))


@pytest.fixture(scope="session")
def ranked(stock, sample):
    """One shop, whose lists are made. Tests share it, and so must not change it."""
    workspace = stock(
        [{**row, "shop": "独家"} for row in (*sample, *({"id": id, **row} for id, row in PLANTED.items()))]
    )
    workspace.rankings()
    return workspace


@pytest.fixture
def shop(ranked, tmp_path):
    return Workspace(shutil.copytree(ranked.folder, tmp_path / "店铺"))


@pytest.fixture(scope="session")
def dresses(ranked):
    (found,) = ranked.rankings("碎花")
    return found.title
