"""A stand-in for an OpenAI-compatible server, on the loopback address. The tests use it too."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Answer = str | tuple[int, Any] | None  # a completion's text, a status and a whole body, or hanging up


def completion(text: str | None, finish_reason: str = "stop", prompt_tokens: int = 0) -> dict[str, Any]:
    """A character counts as a token."""
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return {"choices": [choice], "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": len(text or "")}}


@contextmanager
def stand_in(answer: Callable[[dict[str, Any]], Answer]) -> Iterator[str]:
    """Yield the server's base URL. `answer` gets each request's body, with its `key`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            given = answer(asked | {"key": self.headers["Authorization"].removeprefix("Bearer ")})
            if given is None:
                return
            size = sum(len(message["content"]) for message in asked["messages"])
            status, body = (200, completion(given, prompt_tokens=size)) if isinstance(given, str) else given
            data = body if isinstance(body, bytes) else json.dumps(body).encode()
            with suppress(ConnectionError):  # the client may have stopped waiting
                self.send_response(status)
                headers = {"Content-Type": "application/json", "Content-Length": len(data), "Retry-After-Ms": 1}
                for name, value in headers.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
