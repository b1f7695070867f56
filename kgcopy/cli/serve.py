"""The command that serves the page and the HTTP API."""

import os
from argparse import Namespace
from contextlib import suppress

from kgcopy.cli.arguments import Commands
from kgcopy.cli.output import note
from kgcopy.workspace import Workspace


def add_commands(commands: Commands) -> None:
    serve = commands.add("serve", "serve the operator's page and the HTTP API", _serve)
    serve.add_argument("--host", default="127.0.0.1", help="any but a loopback address needs a token in $KGCOPY_TOKEN")
    serve.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes any free port")
    serve.add_argument("--no-images", action="store_true", help="the page loads no product image from any address")


def _serve(workspace: Workspace, arguments: Namespace) -> None:
    from kgcopy.web.guard import STOREFRONT_TOKEN, TOKEN, Access
    from kgcopy.web.server import Server

    token, storefront_token = (os.environ.get(name) or None for name in (TOKEN, STOREFRONT_TOKEN))
    server = Server(workspace, arguments.host, arguments.port, Access(token, storefront_token, not arguments.no_images))
    note(f"Open {server.url} for the page, or {server.url}/docs for the API. Ctrl-C stops it.")
    if not workspace.history():
        note(f"Nothing is built in {workspace.folder} yet. The page offers to load a catalog.")
    with suppress(KeyboardInterrupt):
        server.run()
