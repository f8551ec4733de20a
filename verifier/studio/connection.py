"""One page's end of the channel: each call becomes a task, and goes to whoever can answer it."""

from __future__ import annotations

import asyncio
import contextlib
import json
import traceback
from collections.abc import Awaitable, Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from verifier.errors import RulesError
from verifier.studio.documents import Documents
from verifier.studio.folder import Folder
from verifier.studio.language import LanguageServer
from verifier.studio.listing import games_in
from verifier.studio.messages import analyses, book, files, findings, games, play
from verifier.studio.messages.base import Call, Failed, call_from, failed, to_json
from verifier.studio.workers import Kind, Tell, Worker
from verifier.system import priority
from verifier.version import __version__

R = TypeVar("R")

_SECONDS_BETWEEN_LOOKS = 0.25

# Each kind has a process of its own, so that a move need not wait for the book, nor the book for the computer's move.
_PLAY, _BOOK = Kind("play", stays=True), Kind("book", stays=True)
_WRITING = Kind("writing", stays=True, gives_way=priority.BEHIND)
_SAMPLES = Kind("samples", stays=False, reads_samples=True)
_PRINTING = Kind("printing", stays=False, gives_way=priority.BEHIND)
_LONG_WORK = Kind("long work", stays=False, gives_way=priority.IN_THE_BACKGROUND)
_WORKERS: dict[type, Kind] = {
    **dict.fromkeys((play.Play, play.AskWhyNot, play.KeepExample), _PLAY),
    **dict.fromkeys((games.OutlineGame, games.ReadWorkbook, games.ReadManual, play.Replay, analyses.Rule), _WRITING),
    **dict.fromkeys((findings.Propose, findings.Accept, book.ReviewSentences, book.ConfirmSentences), _WRITING),
    book.ShowBook: _BOOK,
    book.Print: _PRINTING,
    **dict.fromkeys((games.ListSamples, games.CopySample), _SAMPLES),
}


class Files:
    """The documents, shared by all pages. One thread does all the reading and writing, in the order asked."""

    def __init__(self, folder: Folder) -> None:
        self.folder, self.documents = folder, Documents(folder)
        self._thread = ThreadPoolExecutor(1)

    async def do(self, work: Callable[..., R], *arguments: object) -> R:
        """Once asked for, it is done even if the page has left."""
        return await asyncio.shield(asyncio.wrap_future(self._thread.submit(work, *arguments)))


class Connection:
    def __init__(self, shared: Files, send: Callable[[str], Awaitable[None]]) -> None:
        self._files, self._folder, self._send = shared, shared.folder, send
        self._language = LanguageServer(self._folder)
        self._workers = {kind: Worker(self._folder, kind) for kind in _WORKERS.values() if kind.stays}
        self._tasks: dict[int, asyncio.Task[None]] = {}

    def receive(self, message: str) -> None:
        """Raises `ValueError` if this is no message of the channel."""
        match json.loads(message):
            case {"id": int(number), "cancel": True}:
                if task := self._tasks.get(number):
                    task.cancel()
            case {"id": int(number), "call": str(name), "with": fields} if number not in self._tasks:
                self._tasks[number] = asyncio.create_task(self._serve(number, name, fields))
                self._tasks[number].add_done_callback(lambda _: self._tasks.pop(number))
            case _:
                raise ValueError("neither a call nor a cancellation")

    async def close(self) -> None:
        await asyncio.sleep(0)  # An edit that came with the last message has yet to be passed on.
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)
        await asyncio.gather(*(worker.stop() for worker in self._workers.values()))

    async def _serve(self, number: int, name: str, fields: object) -> None:
        async def say(kind: str, content: object) -> None:
            await self._send(to_json({"id": number, kind: content}))

        try:
            await say("result", await self._answer(call_from(name, fields), lambda news: say("news", news)))
        except Failed as error:
            await say("failure", error.failure)
        except RulesError as error:
            await say("failure", self._folder.failure(error))
        except Exception as error:
            traceback.print_exc()
            hint = "This is a fault in ruleproof, not in your file. Please report it."
            await say("failure", failed("internal", f"{type(error).__name__}: {error}", hint).failure)

    async def _answer(self, call: Call[Any, Any], tell: Tell) -> object:
        documents, do = self._files.documents, self._files.do
        match call:
            case files.Hello():
                return files.Studio(str(self._folder.path), self._folder.path.as_uri(), __version__)
            case files.ListGames():
                return await asyncio.to_thread(games_in, self._folder)
            case files.ReadFile():
                return await do(documents.read, call.path)
            case files.EditFile():
                return await do(documents.edit, call)
            case files.SaveFile():
                return await do(documents.save, call)
            case files.SettleClash():
                return await do(documents.settle, call)
            case files.AddFile():
                await do(documents.add, call)
            case files.Watch():
                await self._watch(call.paths, tell)
            case files.RunLanguageServer():
                await self._language.run(call.game, tell)
            case files.TellLanguageServer():
                self._language.tell(call.message)
            case _:
                kind = _WORKERS.get(type(call), _LONG_WORK)
                worker = self._workers.get(kind) or Worker(self._folder, kind)
                return await worker.ask(call, tell)
        return None

    async def _watch(self, paths: list[str], tell: Tell) -> None:
        """A game has few files, so they are simply looked at. That works on network drives too."""

        def look() -> dict[str, Hashable]:
            stamps = {}
            for path in paths:
                with contextlib.suppress(RulesError):
                    stamps[path] = self._files.documents.stamp(path)
            return stamps

        known: dict[str, Hashable] = {}
        while True:
            for path, now in (await self._files.do(look)).items():
                if known.get(path) != now:
                    known[path] = now
                    await tell(path)
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
