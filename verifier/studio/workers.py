"""The server's side of the worker processes. One that hangs or dies costs a call its answer, and nothing else."""

from __future__ import annotations

import asyncio
import contextlib
import json
import os
import sys
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

import cattrs

from verifier.studio.folder import Folder
from verifier.studio.messages.base import Call, Failed, Failure, failed, to_json
from verifier.syntax.project import ONLY_FOLDER
from verifier.system import priority, programs

Tell = Callable[[object], Awaitable[None]]

_LONGEST_LINE = 2**30
_SECONDS_FOR_A_QUICK_CALL = 60
_SECONDS_BEFORE_ENDING = 3
"""A worker that stays has games in memory. So a call that is no longer wanted gets this long to end by itself."""


@contextlib.asynccontextmanager
async def process(
    arguments: Sequence[str], folder: Folder | None, quiet: bool = False
) -> AsyncIterator[asyncio.subprocess.Process]:
    """Another Python, which reads games only in the `folder`. It ends with this block, and so do all that it starts."""
    with tempfile.TemporaryDirectory(prefix="ruleproof-", ignore_cleanup_errors=True) as scratch:
        variables = os.environ | programs.python_path() | programs.temporary_files_in(scratch)
        variables[ONLY_FOLDER] = str(folder.path) if folder else ""
        pipe = asyncio.subprocess.PIPE
        child = await asyncio.create_subprocess_exec(
            sys.executable,
            *arguments,
            stdin=pipe,
            stdout=pipe,
            stderr=asyncio.subprocess.DEVNULL if quiet else None,
            env=variables,
            limit=_LONGEST_LINE,
            start_new_session=True,
        )
        try:
            yield child
        finally:
            if child.returncode is None:
                programs.kill_tree(child.pid)
            await child.communicate()


@dataclass(frozen=True)
class Kind:
    """A worker that `stays` answers quick calls one after the other. Any other is started for one call."""

    name: str
    stays: bool
    reads_samples: bool = False
    gives_way: int = 0
    """By how much its priority is lowered."""


class Worker:
    def __init__(self, folder: Folder, kind: Kind) -> None:
        self._folder, self._kind = folder, kind
        self._turn = asyncio.Lock()
        self._cleanup = contextlib.AsyncExitStack()
        self._child: asyncio.subprocess.Process | None = None

    async def ask(self, call: Call[Any, Any], tell: Tell) -> object:
        async with self._turn:
            asked = to_json({"call": type(call).__name__, "with": call})
            answer = asyncio.ensure_future(self._exchange(asked, tell))
            try:
                async with asyncio.timeout(_SECONDS_FOR_A_QUICK_CALL if self._kind.stays else None):
                    return await asyncio.shield(answer)
            except TimeoutError:
                message = f"This took more than {_SECONDS_FOR_A_QUICK_CALL} seconds, and was stopped."
                raise failed("limit", message, "Your files are safe. Try smaller settings.") from None
            finally:
                await self._tidy_up(answer)

    async def stop(self) -> None:
        self._child = None
        await self._cleanup.aclose()

    async def _tidy_up(self, answer: asyncio.Future[object]) -> None:
        try:
            if self._kind.stays:
                await asyncio.wait([answer], timeout=_SECONDS_BEFORE_ENDING)
        finally:
            was_cut_short = answer.cancel()
            await asyncio.gather(answer, return_exceptions=True)
            if was_cut_short or not self._kind.stays:
                await self.stop()

    async def _exchange(self, asked: str, tell: Tell) -> object:
        if self._child is None or self._child.returncode is not None:
            await self.stop()
            arguments = ["-m", "verifier.studio.worker", str(self._folder.path), str(sys.getrecursionlimit())]
            folder = None if self._kind.reads_samples else self._folder
            self._child = await self._cleanup.enter_async_context(process(arguments, folder))
            if self._kind.gives_way:
                await asyncio.to_thread(priority.lower, self._child.pid, self._kind.gives_way)
        assert self._child.stdin and self._child.stdout
        self._child.stdin.write(f"{asked}\n".encode())
        async for line in self._child.stdout:
            if not line.endswith(b"\n"):
                break
            said = json.loads(line)
            if "failure" in said:
                raise Failed(cattrs.structure(said["failure"], Failure))
            if "result" in said:
                return said["result"]
            await tell(said["news"])
        await self.stop()
        hint = "Your files are safe. Try again, or try smaller settings."
        raise failed("limit", "The work broke off, perhaps for lack of memory.", hint)
