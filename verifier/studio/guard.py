"""Who may speak to the server: only a page that was opened from its own address, with the token in it."""

from __future__ import annotations

import secrets

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_NO_TOKEN = (
    "This address does not open the studio.\n\n"
    "Use the whole address that `ruleproof studio` has printed. It is a new one each time that the studio starts.\n"
)


class Guard:
    """`Host` keeps out a site whose name has been pointed at this machine, and `Origin` the scripts of other sites."""

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app, self._token = app, token.encode()
        self._hosts = {name + f":{port}" * (port != 80) for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = WebSocketClose() if scope["type"] == "websocket" else PlainTextResponse(_NO_TOKEN, 403)
        await (self._app if self._admits(HTTPConnection(scope)) else refusal)(scope, receive, send)

    def _admits(self, request: HTTPConnection) -> bool:
        host, origin = request.headers.get("host"), request.headers.get("origin")
        has_own_origin = origin == f"http://{host}" or (origin is None and request.scope["type"] == "http")
        token = request.query_params.get("token", "").encode(errors="replace")
        return host in self._hosts and has_own_origin and secrets.compare_digest(token, self._token)
