import threading
import time
from contextlib import ExitStack

import pytest
from fastapi.testclient import TestClient

from kgcopy.web.app import create_app
from kgcopy.web.server import Server


@pytest.fixture(scope="module")
def reader(built):
    """A client of the shared workspace, for requests that change nothing."""
    with TestClient(create_app(built), "http://127.0.0.1:8000") as client:
        yield client


@pytest.fixture
def client(workspace):
    with TestClient(create_app(workspace), "http://127.0.0.1:8000") as client:
        yield client


@pytest.fixture(scope="session")
def stocked(built):
    """Tags whose shelves are long enough to curate and to publish."""
    return [tag.tag for tag in built.tags(60) if len(built.recall(tag.tag)) >= 7]


@pytest.fixture
def serve():
    """Start a real server on a free loopback port, and return its address."""
    with ExitStack() as servers:

        def start(workspace, token=None):
            server = Server(workspace, "127.0.0.1", 0, token)
            thread = threading.Thread(target=server.run)
            thread.start()
            servers.callback(thread.join)
            servers.callback(server.stop)
            return server.url

        yield start


@pytest.fixture
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)

    return wait
