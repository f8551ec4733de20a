"""The bridge to `ruleproof lsp`. Each page has a language server of its own, in a process of its own.

A language server does one thing at a time. In a large game, colours and completions take so long that the errors of
the next keystroke would wait behind them. So a large game gets a second server, which hears only of the edits.
"""

from __future__ import annotations

import asyncio
import contextlib
import json
from collections.abc import AsyncIterator
from typing import Any, NamedTuple

from verifier.editing.workspace import rules_under, stamp
from verifier.errors import RulesError
from verifier.studio.folder import Folder
from verifier.studio.messages.base import failed
from verifier.studio.workers import Tell, process
from verifier.syntax import text
from verifier.system import priority

_BYTES_OF_A_LARGE_GAME = 12_000
_COMMAND = ["-m", "verifier", "lsp"]
_DIAGNOSTICS = "textDocument/publishDiagnostics"


class LanguageServer:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._main: asyncio.subprocess.Process | None = None
        self._for_errors: asyncio.subprocess.Process | None = None

    async def run(self, game: str, tell: Tell) -> None:
        """Passes on all that it says, until it ends. It tells the page of its own faults, so its log is not shown."""
        errors = EarlyErrors()
        async with contextlib.AsyncExitStack() as stack:
            self._main = main = await stack.enter_async_context(process(_COMMAND, self._folder, quiet=True))
            self._for_errors = None
            if await asyncio.to_thread(self._is_large, game):
                self._for_errors = await stack.enter_async_context(process(_COMMAND, self._folder, quiet=True))
                listening = asyncio.create_task(_pass_on_errors(self._for_errors, errors, tell))
                stack.push_async_callback(asyncio.wait, [listening])
                stack.callback(listening.cancel)
                await asyncio.to_thread(priority.lower, main.pid, priority.BEHIND)
            await tell("")
            async for message in _messages(main):
                errors.note_complete(message)
                await tell(message)

    def tell(self, message: str) -> None:
        if self._main is None or self._main.returncode is not None:
            raise failed("usage", "The language server is not running.")
        if not self._for_errors or self._for_errors.returncode is not None:
            _send(self._main, message)
            return
        said: dict[str, Any] = json.loads(message)
        for server, errors in ((self._for_errors, "edits"), (self._main, "later")):
            if said.get("method") == "initialize":
                said["params"]["initializationOptions"] = {"findings": "off", "errors": errors}
                _send(server, json.dumps(said))
            elif server is self._main or "id" not in said:
                _send(server, message)

    def _is_large(self, game: str) -> bool:
        """Without loading it: by its root file, and by the rules files in its folder that this names."""
        root = self._folder.find(game)
        with contextlib.suppress(RulesError):
            written = text.read(root).text
            named = (file for file in rules_under(root.parent) if file != root and file.name in written)
            return len(written) + sum((stamp(file) or (0, 0))[1] for file in named) > _BYTES_OF_A_LARGE_GAME
        return False


class _Errors(NamedTuple):
    """Those of one open file."""

    uri: str
    version: int
    diagnostics: object


class EarlyErrors:
    """Decides which of the second server's lists of errors the page gets. The main server may know more of them."""

    def __init__(self) -> None:
        self._early: dict[str, _Errors] = {}
        self._versions: dict[str, int] = {}
        self._incomplete: set[str] = set()
        """The files in which the main server last found more. Those errors would flicker with each key."""

    def note_complete(self, message: str) -> None:
        if errors := _errors_of(message):
            self._versions[errors.uri] = errors.version
            if (early := self._early.get(errors.uri)) and early.version == errors.version:
                (self._incomplete.discard if early == errors else self._incomplete.add)(errors.uri)

    def is_worth_showing(self, message: str) -> bool:
        if not (errors := _errors_of(message)):
            return False
        self._early[errors.uri] = errors
        return errors.version > self._versions.get(errors.uri, -1) and errors.uri not in self._incomplete


async def _pass_on_errors(server: asyncio.subprocess.Process, errors: EarlyErrors, tell: Tell) -> None:
    async for message in _messages(server):
        if errors.is_worth_showing(message):
            await tell(message)


def _errors_of(message: str) -> _Errors | None:
    match json.loads(message) if _DIAGNOSTICS in message else None:
        case {"params": {"uri": str(uri), "version": int(version), "diagnostics": diagnostics}}:
            return _Errors(uri, version, diagnostics)
    return None


def _send(server: asyncio.subprocess.Process, message: str) -> None:
    assert server.stdin
    body = message.encode(errors="replace")
    server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))


async def _messages(server: asyncio.subprocess.Process) -> AsyncIterator[str]:
    assert server.stdout
    with contextlib.suppress(asyncio.IncompleteReadError):
        while True:
            head = (await server.stdout.readuntil(b"\r\n\r\n")).decode().lower()
            length = int(head.partition("content-length:")[2].split()[0])
            yield (await server.stdout.readexactly(length)).decode()
