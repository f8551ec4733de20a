"""The bridge to `ruleproof lsp`. Each page has a language server of its own, in a process of its own."""

from __future__ import annotations

import asyncio
import contextlib

from verifier.studio.folder import Folder
from verifier.studio.messages.base import failed
from verifier.studio.workers import Tell, process


class LanguageServer:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._input: asyncio.StreamWriter | None = None

    async def run(self, tell: Tell) -> None:
        """Passes on all that it says, until it ends. It tells the page of its own faults, so its log is not shown."""
        async with process(["-m", "verifier", "lsp"], self._folder, quiet=True) as child:
            assert child.stdout
            self._input = child.stdin
            await tell("")
            with contextlib.suppress(asyncio.IncompleteReadError):
                while True:
                    head = (await child.stdout.readuntil(b"\r\n\r\n")).decode().lower()
                    length = int(head.partition("content-length:")[2].split()[0])
                    await tell((await child.stdout.readexactly(length)).decode())

    def tell(self, message: str) -> None:
        if self._input is None or self._input.is_closing():
            raise failed("usage", "The language server is not running.")
        body = message.encode(errors="replace")
        self._input.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
