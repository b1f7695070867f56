import os
import subprocess
import sys

SCRIPT = """
import os, sys
from kgcopy.runtime.workers import in_warm_worker
assert "onnxruntime" not in sys.modules
print(os.getenv("ORT_DISABLE_TELEMETRY"), in_warm_worker(os.getenv, "ORT_DISABLE_TELEMETRY"))
in_warm_worker(exec, "import onnxruntime")
"""


def test_onnx_runtime_is_told_to_send_and_store_nothing_in_workers_too(tmp_path):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT],
        env=environment | {"HOME": str(tmp_path)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout.split() == ["1", "1"]
    assert not list(tmp_path.iterdir())
