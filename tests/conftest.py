import json
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import Phase, settings
from hypothesis.internal.conjecture import providers

from kgcopy import BuildConfig, Workspace, WriterConfig
from kgcopy.cli import main
from kgcopy.runtime.models import SAMPLE

if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["OMP_NUM_THREADS"] = "1"  # the cores are taken, and waiting threads spin
if not os.environ.get("KGCOPY_TEST_GPU"):
    os.environ["CUDA_VISIBLE_DEVICES"] = ""  # most tests compare results more closely than bfloat16 allows

# A failing case that loads a model would be shrunk for minutes.
settings.register_profile("quick", phases=[Phase.explicit, Phase.generate], derandomize=True, deadline=None)
settings.load_profile("quick")
# Hypothesis also draws the literals of whichever modules are loaded, so its cases would depend on the earlier tests.
providers._get_local_constants = providers.Constants

TINY = BuildConfig(writer=WriterConfig(size="tiny", epochs=2), sample=60, tuning_steps=120, shelved_tags=20)


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    """A third of the sample's pairs, with its whole catalog and knowledge, and the settings of a tiny build."""
    pairs = tmp_path_factory.mktemp("inputs") / "pairs.jsonl"
    pairs.write_text("\n".join((SAMPLE / "pairs.jsonl").read_text("utf-8").splitlines()[::3]), "utf-8")
    return {"pairs": pairs, "catalog": SAMPLE / "catalog.csv", "knowledge": SAMPLE / "knowledge.csv", "config": TINY}


@pytest.fixture(scope="session")
def built(tmp_path_factory, inputs):
    """A workspace that tests share, and so must not change."""
    workspace = Workspace(tmp_path_factory.mktemp("built") / "我的 店铺")
    workspace.build(**inputs)
    return workspace


@pytest.fixture
def workspace(built, tmp_path):
    """A copy of `built` that a test may change."""
    return Workspace(shutil.copytree(built.folder, tmp_path / "店铺 [copy]"))


@pytest.fixture
def write_rows(tmp_path):
    def write(name, rows) -> Path:
        (tmp_path / name).write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run a command on a workspace. With `--json` among the arguments, `rows` holds the parsed output."""
    monkeypatch.setattr("kgcopy.cli.log_to_stderr", lambda level: None)  # its handler would outlive the capture

    def run(workspace, *arguments):
        capsys.readouterr()
        code = main(["--workspace", str(workspace.folder), *map(str, arguments)])
        out, err = capsys.readouterr()
        rows = [json.loads(line) for line in out.splitlines()] if "--json" in arguments else None
        return SimpleNamespace(code=code, out=out, err=err, rows=rows)

    return run
