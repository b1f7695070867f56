"""Who may ask: this machine's own programs and pages or, where there is a token, whoever holds it."""

import ipaddress
import re
import secrets
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kgcopy.web.errors import failure
from kgcopy.web.limits import BODY_BYTES, QUERY_BYTES, UPLOAD_BYTES
from warehouse.errors import InputError

TOKEN, STOREFRONT_TOKEN = "KGCOPY_TOKEN", "KGCOPY_STOREFRONT_TOKEN"  # in the environment
SHORTEST_TOKEN = 16
_HOST = re.compile(r"(?:\[(?P<ipv6>[^\]]+)\]|(?P<name>[^:]+))(?::\d+)?")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; img-src 'self' data:"
)
_ANY_IMAGE = " https: http:"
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


@dataclass(frozen=True)
class Access:
    token: str | None = None  # allows everything
    storefront_token: str | None = None  # allows only reading what is published
    images: bool = True  # whether the page may load products' images from the catalog's addresses

    def check_exposure(self, host: str) -> None:
        """Refuse to listen where others could reach the workspace without a sound token."""
        fix = 'to one, such as the output of `python -c "import secrets; print(secrets.token_hex())"`.'
        if self.token is None and not is_loopback(host):
            raise InputError(f"Other machines can reach the address {host!r}, so it needs a token. Set {TOKEN} {fix}")
        if self.storefront_token is not None and self.token in (None, self.storefront_token):
            raise InputError(f"{STOREFRONT_TOKEN} limits nothing unless the operator has another. Set {TOKEN} {fix}")
        for name, token in ((TOKEN, self.token), (STOREFRONT_TOKEN, self.storefront_token)):
            if token is not None and not re.fullmatch(rf"[!-~]{{{SHORTEST_TOKEN},}}", token):
                raise InputError(
                    f"A token has {SHORTEST_TOKEN} or more ASCII characters and no space. Set {name} {fix}"
                )


@dataclass(frozen=True)
class Guard:
    """ASGI middleware that refuses what must not reach the app, and tells browsers what the answers may do."""

    app: ASGIApp
    access: Access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        policy = _POLICY + (_ANY_IMAGE if self.access.images else "")
        policy += "" if scope["path"] == "/docs" else _TEXT_ONLY  # Swagger UI renders Markdown

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS, (b"content-security-policy", policy.encode())]
            await send(message)

        limit = UPLOAD_BYTES if scope["path"] == "/api/uploads" else BODY_BYTES
        limited = RequestBodyLimitMiddleware(self.app, limit)  # for a body of no declared length
        return await (self._refusal(scope, limit) or limited)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope, body_bytes: int) -> JSONResponse | None:
        headers = Headers(scope=scope)
        if refusal := self._without_token(scope, headers) if self.access.token else _from_elsewhere(scope, headers):
            return refusal
        if len(scope["query_string"]) > QUERY_BYTES:
            return failure(414, f"A query string has at most {QUERY_BYTES} bytes.")
        if int(headers.get("content-length", 0)) > body_bytes:
            return failure(413, f"A body has at most {body_bytes} bytes.")
        return None

    def _without_token(self, scope: Scope, headers: Headers) -> JSONResponse | None:
        """No browser sends a token for another site, so the host and the origin, which proxies change, may be any."""
        if not scope["path"].startswith("/api/") or _bears(headers, self.access.token):
            return None
        if not _bears(headers, self.access.storefront_token):
            return failure(401, "Send the token as `Authorization: Bearer TOKEN`.", {"WWW-Authenticate": "Bearer"})
        if (scope["method"], scope["path"]) != ("GET", "/api/published"):
            return failure(403, "The storefront's token reaches only GET /api/published.")
        return None


def _from_elsewhere(scope: Scope, headers: Headers) -> JSONResponse | None:
    host = _HOST.fullmatch(headers.get("host", ""))
    # Another site can point its own name at 127.0.0.1, and would then pass for the same origin.
    if not (host and is_loopback(host["ipv6"] or host["name"])):
        return failure(403, "Without a token, kgcopy answers only to localhost and loopback addresses.")
    own = (None, *(f"{scheme}://{headers.get('host')}" for scheme in ("http", "https")))
    is_own = headers.get("origin") in own and headers.get("sec-fetch-site") in (None, "none", "same-origin")
    if scope["path"].startswith("/api/") and not is_own:
        return failure(403, "A page on another site may not use this API.")
    return None


def _bears(headers: Headers, token: str | None) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    return token is not None and scheme.lower() == "bearer" and secrets.compare_digest(given.encode(), token.encode())
