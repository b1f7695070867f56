import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.skipif(os.name != "posix", reason="a bash script")
def test_an_interpreter_that_does_not_fit_is_named_before_anything_is_installed(tmp_path):
    for name in ("dev", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    done = subprocess.run(
        [tmp_path / "dev", "demo"], env=os.environ | {"PYTHON": "false"}, capture_output=True, text=True
    )
    assert done.returncode == 1 and "Python 3.11, 3.12 or 3.13" in done.stderr
    assert not (tmp_path / ".venv").exists()
