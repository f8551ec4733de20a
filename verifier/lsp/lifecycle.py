"""The start and the end of a session as the protocol lays them down, where pygls leaves a request unanswered."""

from __future__ import annotations

from typing import Any

from lsprotocol import types as lsp
from pygls.protocol import LanguageServerProtocol


class Lifecycle(LanguageServerProtocol):
    initialized = False
    shut_down = False
    exit_code = 0

    def handle_message(self, message: Any) -> None:
        method = getattr(message, "method", None)
        if method == lsp.EXIT:
            self.exit_code = 0 if self.shut_down else 1
        elif method and (error := self._refusal(method)):
            if hasattr(message, "id"):  # A notification has none, and is dropped.
                self._send_response(message.id, error=error)
            return
        self.initialized |= method == lsp.INITIALIZE
        self.shut_down |= method == lsp.SHUTDOWN
        super().handle_message(message)

    def _refusal(self, method: str) -> lsp.ResponseError | None:
        if self.shut_down:
            return lsp.ResponseError(lsp.ErrorCodes.InvalidRequest, "The server has been shut down.")
        if not self.initialized and method != lsp.INITIALIZE:
            return lsp.ResponseError(lsp.ErrorCodes.ServerNotInitialized, "The first request must be `initialize`.")
        return None
