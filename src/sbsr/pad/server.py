"""Running the pad by itself."""

import os
import secrets
import socket
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path
from urllib.parse import urlencode

import uvicorn

from sbsr.errors import UsageError
from sbsr.pad.app import create_app
from sbsr.pad.camera import OpenSensor
from sbsr.pad.guard import is_loopback
from sbsr.pad.scanning import Scanner
from sbsr.search import Index


def serve(
    index: Index,
    *,
    host: str = "127.0.0.1",
    port: int = 8765,
    token: str | None = None,
    camera: OpenSensor | None = None,
    folder: str | os.PathLike[str] | None = None,
    on_ready: Callable[[str], object] = print,
) -> None:
    """Pass the address to `on_ready`, and serve until Ctrl-C. Beyond loopback, a missing token is made up.

    With a `folder`, the index is kept up to date with it for as long as it is served.
    """
    if not token:
        token = None if is_loopback(host) else secrets.token_urlsafe(24)
    scanner = None if folder is None else Scanner(index, Path(folder))
    app = create_app(index, token=token, camera=camera, scanner=scanner)
    with _listen(host, port) as listener:
        name = socket.gethostname() if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        query = f"?{urlencode({'token': token})}" if token else ""
        on_ready(f"http://{name}:{listener.getsockname()[1]}/{query}")
        config = uvicorn.Config(
            app, log_config=None, access_log=False, ws_per_message_deflate=False, timeout_graceful_shutdown=3
        )
        with suppress(KeyboardInterrupt), scanner.running() if scanner else nullcontext():
            uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise UsageError(f"{host}, port {port}: {cause}; choose another port or host") from error
    # Connections inherit this. Without it, an answer's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
