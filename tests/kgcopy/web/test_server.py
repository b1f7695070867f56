import re
import signal
import socket
import subprocess
import sys

import httpx2
import pytest


@pytest.fixture(autouse=True)
def no_token(monkeypatch):
    monkeypatch.delenv("KGCOPY_TOKEN", raising=False)


def test_the_command_serves_on_loopback_until_interrupted(built):
    command = [sys.executable, "-m", "kgcopy", "--workspace", built.folder, "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline())[0]
            assert httpx2.get(f"{url}/api/recall?tag=露营", trust_env=False, timeout=60).json()["tag"] == "露营"
        finally:
            server.send_signal(signal.SIGINT)
        assert (server.wait(60), server.stderr.read()) == (0, "")


def test_another_address_is_refused_before_anything_is_bound(built, cli, monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it tried to listen"))
    result = cli(built, "serve", "--host", "0.0.0.0")
    assert result.code == 2 and "KGCOPY_TOKEN" in result.err


def test_a_taken_port_is_a_clear_error(built, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli(built, "serve", "--port", taken.getsockname()[1])
    assert result.code == 2 and "--port" in result.err
