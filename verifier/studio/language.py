"""The bridge to `ruleproof lsp`. Each page has a language server of its own, in a process of its own.

A language server does one thing at a time. In a large game, colours and completions take so long that the errors of
the next keystroke would wait behind them. So a large game gets a second server, which hears only of the edits.
"""

from __future__ import annotations

import asyncio
import contextlib
import json
import os
from collections.abc import AsyncIterator
from typing import Any

from verifier.editing.workspace import rules_under, stamp
from verifier.errors import RulesError
from verifier.studio.folder import Folder
from verifier.studio.messages.base import failed
from verifier.studio.workers import Tell, process
from verifier.syntax import text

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
        published: dict[str, int] = {}
        async with contextlib.AsyncExitStack() as stack:
            self._main = main = await stack.enter_async_context(process(_COMMAND, self._folder, quiet=True))
            self._for_errors = None
            if await asyncio.to_thread(self._is_large, game):
                self._for_errors = await stack.enter_async_context(process(_COMMAND, self._folder, quiet=True))
                listening = asyncio.create_task(_pass_on_errors(self._for_errors, published, tell))
                stack.push_async_callback(asyncio.wait, [listening])
                stack.callback(listening.cancel)
                with contextlib.suppress(AttributeError, OSError):  # Windows has no such priorities.
                    os.setpriority(os.PRIO_PROCESS, main.pid, os.getpriority(os.PRIO_PROCESS, 0) + 5)
            await tell("")
            async for message in _messages(main):
                if errors_of := _errors_of(message):
                    published[errors_of[0]] = errors_of[1]
                await tell(message)

    def tell(self, message: str) -> None:
        if self._main is None or self._main.returncode is not None:
            raise failed("usage", "The language server is not running.")
        _send(self._main, message)
        if self._for_errors and self._for_errors.returncode is None:
            said: dict[str, Any] = json.loads(message)
            if said.get("method") == "initialize":
                said["params"]["initializationOptions"] = {"findings": "off", "errors": "first"}
                _send(self._for_errors, json.dumps(said))
            elif "id" not in said:
                _send(self._for_errors, message)

    def _is_large(self, game: str) -> bool:
        """Without loading it: by its root file, and by the rules files in its folder that this names."""
        root = self._folder.find(game)
        with contextlib.suppress(RulesError):
            written = text.read(root).text
            named = (file for file in rules_under(root.parent) if file != root and file.name in written)
            return len(written) + sum((stamp(file) or (0, 0))[1] for file in named) > _BYTES_OF_A_LARGE_GAME
        return False


async def _pass_on_errors(server: asyncio.subprocess.Process, published: dict[str, int], tell: Tell) -> None:
    """Unless the main server has `published` those of that text already, since it may know more of them."""
    async for message in _messages(server):
        if (errors_of := _errors_of(message)) and errors_of[1] > published.get(errors_of[0], -1):
            await tell(message)


def _errors_of(message: str) -> tuple[str, int] | None:
    """The open file and its version, if the message has the errors of one."""
    match json.loads(message) if _DIAGNOSTICS in message else None:
        case {"params": {"uri": str(uri), "version": int(version), "diagnostics": _}}:
            return uri, version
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
