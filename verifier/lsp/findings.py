"""Checking saved games in the background, and keeping each finding on its line while the text is edited."""

from __future__ import annotations

import asyncio
import contextlib
import difflib
import os
import pickle
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from verifier.errors import RulesError, Source, Span
from verifier.results.places import Location
from verifier.results.verdicts import Result
from verifier.syntax import text
from verifier.system import programs

_LONGEST_ANSWER = 2**28


@dataclass(frozen=True)
class CheckedGame:
    """The faults of one game, and its files as they were then."""

    faults: tuple[Result, ...]
    texts: dict[str, str]

    def span(self, place: Location, now: Source) -> Span | None:
        """The rest of the line at that place, or None if the line has been edited since."""
        number: int | None = place.line
        if (then := self.texts.get(place.file, now.text)) != now.text:
            number = _line_now(then, now.text, place.line)
        if number is None or number > len(now.line_starts):
            return None
        start, length = now.line_starts[number - 1], len(now.line(number).rstrip())
        return Span(now, start + min(place.column - 1, length), start + length)


def _line_now(then: str, now: str, number: int) -> int | None:
    for old, new, length in difflib.SequenceMatcher(None, then.split("\n"), now.split("\n")).get_matching_blocks():
        if old < number <= old + length:
            return number - old + new
    return None


class BackgroundChecks:
    """Saving a game again stops its check and begins anew."""

    def __init__(self, on_result: Callable[[], None], on_failure: Callable[[str], None]) -> None:
        self.depth = "full"
        self.checked: dict[Path, CheckedGame] = {}
        self._on_result, self._on_failure = on_result, on_failure
        self._tasks: dict[Path, asyncio.Task[None]] = {}

    def knows(self, root: Path) -> bool:
        return root in self._tasks

    def start(self, root: Path, files: Iterable[Path]) -> None:
        self._stop(root)
        if self.depth != "off" and os.path.isfile(root):
            self._tasks[root] = asyncio.ensure_future(self._run(root, list(files)))

    def keep_only(self, roots: Iterable[Path]) -> None:
        for root in self._tasks.keys() - set(roots):
            self._stop(root)
            self.checked.pop(root, None)

    def _stop(self, root: Path) -> None:
        if task := self._tasks.pop(root, None):
            task.cancel()

    async def _run(self, root: Path, files: list[Path]) -> None:
        texts = {}
        for path in files:
            with contextlib.suppress(RulesError):
                texts[str(path)] = text.read(path).text
        command = [sys.executable, "-m", "verifier.lsp.worker", root, self.depth, str(sys.getrecursionlimit())]
        environment = os.environ | programs.python_path()
        pipe = asyncio.subprocess.PIPE
        worker = await asyncio.create_subprocess_exec(
            *map(str, command), stdin=pipe, stdout=pipe, env=environment, limit=_LONGEST_ANSWER
        )
        assert worker.stdout
        try:
            async for line in worker.stdout:
                self.checked[root] = CheckedGame(pickle.loads(bytes.fromhex(line.decode())), texts)
                self._on_result()
            if await worker.wait():
                self._on_failure(f"The check of {root.name} broke off. Run `ruleproof check` on it to see why.")
        finally:
            with contextlib.suppress(ProcessLookupError):
                worker.kill()
            await worker.wait()
