"""Who may use the pad, and how much they may send."""

import ipaddress
import secrets
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

MAX_JSON_BYTES = 2 * 2**20
MAX_UPLOAD_BYTES = 128 * 2**20
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


class Guard:
    """ASGI middleware that admits the pad's own page and programs, but no other web page.

    Without a token, both the caller and the name that it calls must be loopback: a page can point its own
    domain at 127.0.0.1, but cannot change the Host header.
    """

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self.app, self.token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                headers.setdefault("Cache-Control", "no-cache")
            await send(message)

        app = self.app
        if scope["type"] == "websocket" and self._intercept(HTTPConnection(scope)):
            app = WebSocketClose()
        elif scope["type"] == "http":
            request = HTTPConnection(scope)
            app, receive = self._intercept(request) or app, _limited(request, receive)
        await app(scope, receive, send_guarded)

    def _intercept(self, request: HTTPConnection) -> Response | None:
        """The answer to a request that must not reach the app."""
        headers = request.headers
        host = headers.get("host", "")
        # A link on another site may open the page, and nothing else.
        visit = headers.get("sec-fetch-dest") == "document" and request.scope["path"].endswith("/")
        foreign = headers.get("sec-fetch-site", "none") not in ("same-origin", "none") and not visit
        if foreign or headers.get("origin", f"://{host}").partition("://")[2] != host:
            return _refusal(403, "other web pages may not use this server; open its own page")
        try:
            address = urlsplit(f"//{host}")
            cookie = f"sbsr-token-{address.port}"  # Browsers share cookies between the ports of a host.
        except ValueError:
            return _refusal(400, "the Host header is malformed; send a name and a port")

        if self.token is None:
            if is_loopback(address.hostname) and (not request.client or is_loopback(request.client.host)):
                return None
            return _refusal(403, "this server answers only to localhost; start it with a token to share it")
        if request.scope["path"].endswith("/") and self._is_token(request.query_params.get("token")):
            response = RedirectResponse("./", 303)  # Takes the token out of the address bar.
            secure = request.scope["scheme"] == "https"
            response.set_cookie(cookie, self.token, httponly=True, samesite="lax", secure=secure)
            return response
        bearer = headers.get("authorization", "").removeprefix("Bearer ")
        if self._is_token(bearer) or self._is_token(request.cookies.get(cookie)):
            return None
        return _refusal(401, "the token is missing or wrong; open the address that the server printed")

    def _is_token(self, offered: str | None) -> bool:
        return bool(offered and self.token and secrets.compare_digest(offered.encode(), self.token.encode()))


def _refusal(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status, {"WWW-Authenticate": "Bearer"} if status == 401 else None)


def _limited(request: HTTPConnection, receive: Receive) -> Receive:
    """`receive`, refusing a body that is too long, whether or not its length was declared."""
    limit = MAX_UPLOAD_BYTES if request.scope["path"].endswith("/search/file") else MAX_JSON_BYTES
    declared = request.headers.get("content-length", "")
    received = 0

    async def receive_limited() -> Message:
        nonlocal received
        if not declared.isdecimal() or int(declared) <= limit:
            message = await receive()
            received += len(message.get("body", b""))
            if received <= limit:
                return message
        raise HTTPException(413, f"the request is larger than {limit >> 20} MiB; send a smaller one")

    return receive_limited
