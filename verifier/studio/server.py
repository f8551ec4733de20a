"""The web server: three files that make the page, and the channel."""

from __future__ import annotations

import asyncio
import contextlib
import os
import secrets
import socket

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from verifier import limits
from verifier.errors import Code, mistake
from verifier.studio.connection import Connection, Files
from verifier.studio.folder import Folder
from verifier.studio.guard import Guard
from verifier.studio.shipped import PAGE

USUAL_PORT = 7853
_LOOPBACK = "127.0.0.1"
_FILES = {
    "/": ("index.html", "text/html"),
    "/studio.js": ("studio.js", "text/javascript"),
    "/studio.css": ("studio.css", "text/css"),
}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; font-src data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
"""The browser runs no script but the page's own, and loads nothing from elsewhere, whatever a game's text holds."""
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_NOT_A_MESSAGE = 1003
_SECONDS_TO_STOP = 5


class Server:
    """It listens as soon as it is made, so that its `address` can be opened at once."""

    def __init__(self, folder: Folder, port: int | None) -> None:
        self._socket = _listening(port)
        self._port: int = self._socket.getsockname()[1]
        self._token = secrets.token_urlsafe(24)
        self._files = Files(folder)
        self.address = f"http://{_LOOPBACK}:{self._port}/?token={self._token}"

    def run(self) -> None:
        """Until Ctrl-C."""
        routes = [*(Route(path, self._page) for path in _FILES), WebSocketRoute("/channel", self._channel)]
        config = uvicorn.Config(
            Guard(Starlette(routes=routes), self._port, self._token),
            ws="wsproto",
            ws_max_size=2 * limits.WORKBOOK_BYTES,
            ws_per_message_deflate=False,
            lifespan="off",
            log_level="error",
            proxy_headers=False,
            timeout_graceful_shutdown=_SECONDS_TO_STOP,
        )
        asyncio.run(uvicorn.Server(config).serve([self._socket]))

    def _page(self, request: Request) -> Response:
        name, kind = _FILES[request.url.path]
        content = (PAGE / name).read_bytes()
        if kind == "text/html":
            content = content.replace(b"{token}", self._token.encode())
        return Response(content, media_type=kind, headers=_HEADERS)

    async def _channel(self, page: WebSocket) -> None:
        async def send(message: str) -> None:
            with contextlib.suppress(WebSocketDisconnect, RuntimeError):  # The page has left.
                await page.send_text(message)

        await page.accept()
        connection = Connection(self._files, send)
        try:
            async for message in page.iter_text():
                connection.receive(message)
        except (ValueError, KeyError):
            await page.close(_NOT_A_MESSAGE)
        except RuntimeError:
            pass  # The page left while something was being sent to it.
        finally:
            await connection.close()


def _listening(port: int | None) -> socket.socket:
    """The usual port comes first, since a browser keeps what it knows of a page by its port."""
    if port is None:
        with contextlib.suppress(OSError):
            return _bound(USUAL_PORT)
    try:
        return _bound(port or 0)
    except OSError as error:
        message = f"port {port} cannot be used: {os.strerror(error.errno or 0)}"
        raise mistake(Code.USAGE, message, None, "Name another, or `--port 0` for any free one.") from None


def _bound(port: int) -> socket.socket:
    listener = socket.create_server((_LOOPBACK, port))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or a short answer may wait for the next.
    return listener
