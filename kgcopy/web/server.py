"""Listening on an address."""

import socket

import uvicorn

from kgcopy.web.app import create_app
from kgcopy.web.guard import Access
from kgcopy.workspace import Workspace
from warehouse.errors import InputError

GRACE_SECONDS = 10  # for requests under way, after a signal to stop


class Server:
    """Listens from the moment it is made, so `url` can be handed out before `run`."""

    def __init__(self, workspace: Workspace, host: str, port: int, access: Access) -> None:
        access.check_exposure(host)
        config = uvicorn.Config(
            create_app(workspace, access),
            ws="none",
            log_level="warning",
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=GRACE_SECONDS,
        )
        self._server = uvicorn.Server(config)
        self._socket = _listen(host, port, config.backlog)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self._socket.getsockname()[1]}"

    def run(self) -> None:
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


def _listen(host: str, port: int, backlog: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=backlog)
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host} port {port}: {error}. Give another --port or --host.") from error
    # asyncio sets this only on sockets that it made. Without it, an answer can wait 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
