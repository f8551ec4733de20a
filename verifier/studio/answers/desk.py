"""What every answer works with: the games of the folder as they are edited, and a way to send news."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable
from pathlib import Path

from verifier.editing.workspace import stamp
from verifier.errors import Code, RulesError, mistake
from verifier.jobs.pool import WorkerPool
from verifier.loading import history
from verifier.loading.rules import Loaded, Request, Rules
from verifier.model.readings import Choices
from verifier.model.sizes import DEFAULT
from verifier.studio import drafts
from verifier.studio.folder import Folder
from verifier.studio.messages.games import Rewrite, Setup, Version
from verifier.syntax import text
from verifier.syntax.parse_cache import ParseCache
from verifier.system import programs

_MOST_GAMES = 8


class Edition:
    """One version of a game's files, parsed. Each game that is built from it is kept."""

    def __init__(self, root: Path, overlay: text.Overlay) -> None:
        self.files: dict[Path, Hashable] = {}
        """All that it reads, also those that are missing."""
        self._overlay = overlay
        self._loaded: dict[tuple[str, ...], Loaded] = {}

        def noted(path: Path) -> bytes | str | None:
            self.files[path] = stamp(path)
            content = overlay(path)
            self.files[path] = (self.files[path], content)
            return content

        self._rules: Rules | RulesError
        try:
            self._rules = Rules(text.read(root, None, noted), noted)
        except RulesError as error:
            self._rules = error

    @property
    def rules(self) -> Rules:
        if isinstance(self._rules, RulesError):
            raise self._rules
        return self._rules

    def is_current(self) -> bool:
        return all((stamp(path), self._overlay(path)) == then for path, then in self.files.items())

    def load_one(self, request: Request) -> Loaded:
        if request.flags not in self._loaded:
            if len(self._loaded) >= _MOST_GAMES:
                self._loaded.clear()
            self._loaded[request.flags] = self.rules.load_one(request)
        return self._loaded[request.flags]


class Desk:
    def __init__(self, folder: Folder, tell: Callable[[object], None]) -> None:
        self.folder, self.tell = folder, tell
        self._parse_cache = ParseCache()
        self._editions: dict[tuple[Path, Version], Edition] = {}

    def edition(self, game: str, version: Version = "now") -> Edition:
        root = self.folder.find(game)
        known = self._editions.get((root, version))
        if known is None or version == "commit" or not known.is_current():
            if len(self._editions) >= _MOST_GAMES:
                self._editions.clear()
            with self._parse_cache.in_use():
                known = self._editions[root, version] = Edition(root, self.overlay(root, version))
        return known

    def load(self, setup: Setup) -> Loaded:
        return self.edition(setup.game, setup.version).load_one(request_of(setup))

    def overlay(self, root: Path, version: Version) -> text.Overlay:
        if version == "commit":
            return _last_commit(root)
        return _unsaved if version == "now" else lambda _: None

    def record_of(self, game: str) -> Path | None:
        """The file of its confirmed sentences, if it has one, saved or not."""
        from verifier.book.drift.record import path_for

        path = self.folder.find(path_for(Path(game)).as_posix())
        return path if path.exists() or drafts.get(path) else None

    def text_of(self, path: Path) -> str:
        """As the page has it."""
        if draft := drafts.get(path):
            return draft.text
        return text.read_saved(path).text if os.path.lexists(path) else ""

    def rewrite(self, path: Path, change: Callable[[str], str]) -> Rewrite:
        name, before = self.folder.name(path), self.text_of(path)
        if name is None:
            raise mistake(Code.FILE, f"`{path}` is outside the studio's folder", None, "Copy it into the folder.")
        return Rewrite(name, before, change(before))

    def trial(self, game: str, rewrite: Rewrite) -> Rules:
        """The game as it would be after a rewrite."""
        changed = self.folder.find(rewrite.path)
        with self._parse_cache.in_use():
            return Edition(self.folder.find(game), lambda p: rewrite.after if p == changed else _unsaved(p)).rules


def pool_for_long_work() -> WorkerPool:
    """One core is left for typing and playing."""
    return WorkerPool(max(programs.cores() - 1, 1))


def request_of(setup: Setup) -> Request:
    return Request(setup.size, setup.settings, Choices(setup.readings, setup.without))


def setup_of(game: str, request: Request, version: Version = "now") -> Setup:
    choices = request.choices
    return Setup(game, version, request.size, dict(request.settings), dict(choices.readings), list(choices.without))


def at_size(label: str) -> str:
    return "at the usual size" if label == DEFAULT else f"at the size {label}"


def appended(before: str, declaration: str) -> str:
    return f"{before.rstrip()}\n\n{declaration.strip()}\n".lstrip("\n")


def _unsaved(path: Path) -> str | None:
    draft = drafts.get(path)
    return draft.text if draft else None


def _last_commit(root: Path) -> text.Overlay:
    try:
        return history.at_revision(root, "HEAD")
    except RulesError:
        hint = "Commits are made with git. Without it, ask what has changed since the last save."
        raise mistake(Code.USAGE, "this game has no commit to compare with", None, hint) from None
