"""Who may ask: this machine's own programs and pages or, where there is a token, whoever holds it."""

import ipaddress
import re
import secrets
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kgcopy.web.limits import BODY_BYTES, QUERY_BYTES
from warehouse.errors import InputError

SHORTEST_TOKEN = 16
_HOST = re.compile(r"(?:\[(?P<ipv6>[^\]]+)\]|(?P<name>[^:]+))(?::\d+)?")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_TEXT_ONLY = "; require-trusted-types-for 'script'"  # the browser then refuses to read any string as HTML
_HEADERS = [
    (b"cache-control", b"no-cache"),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
]


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def check_exposure(host: str, token: str | None) -> None:
    """Refuse to listen where others could reach the workspace without a sound token."""
    fix = 'Set KGCOPY_TOKEN to one, such as the output of `python -c "import secrets; print(secrets.token_hex())"`.'
    if token is None and not is_loopback(host):
        raise InputError(f"Other machines can reach the address {host!r}, so it needs a token. {fix}")
    if token is not None and not re.fullmatch(rf"[!-~]{{{SHORTEST_TOKEN},}}", token):
        raise InputError(f"A token has {SHORTEST_TOKEN} or more ASCII characters and no space. {fix}")


@dataclass(frozen=True)
class Guard:
    """ASGI middleware that refuses what must not reach the app, and tells browsers what the answers may do."""

    app: ASGIApp
    token: str | None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        policy = _POLICY if scope["path"] == "/docs" else _POLICY + _TEXT_ONLY  # Swagger UI renders Markdown

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS, (b"content-security-policy", policy.encode())]
            await send(message)

        return await (self._refusal(scope) or self.app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host = _HOST.fullmatch(headers.get("host", ""))
        # Another site can point its own name at 127.0.0.1, and would then pass for the same origin.
        if self.token is None and not (host and is_loopback(host["ipv6"] or host["name"])):
            return _refuse(403, "Without a token, kgcopy answers only to localhost and loopback addresses.")
        if scope["path"].startswith("/api/"):
            if _is_from_another_site(headers):
                return _refuse(403, "A page on another site may not use this API.")
            if self.token is not None and not _bears(headers, self.token):
                return _refuse(401, "Send the token as `Authorization: Bearer TOKEN`.", {"WWW-Authenticate": "Bearer"})
        if len(scope["query_string"]) > QUERY_BYTES:
            return _refuse(414, f"A query string has at most {QUERY_BYTES} bytes.")
        if int(headers.get("content-length", 0)) > BODY_BYTES:
            return _refuse(413, f"A body has at most {BODY_BYTES} bytes.")
        return None


def _is_from_another_site(headers: Headers) -> bool:
    own = (None, *(f"{scheme}://{headers.get('host')}" for scheme in ("http", "https")))
    return headers.get("origin") not in own or headers.get("sec-fetch-site") not in (None, "none", "same-origin")


def _bears(headers: Headers, token: str) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and secrets.compare_digest(given.encode(), token.encode())


def _refuse(status: int, message: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": message}, status, headers)
