"""The files that someone is working on, saved or not, and the games that they belong to."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from verifier.editing.indexing import index_of
from verifier.editing.symbols import SymbolIndex
from verifier.editing.unsaved import for_edits
from verifier.editing.whole_text import WholeTextCheck
from verifier.errors import Problem, RulesError, Source
from verifier.loading.rules import Builder, Request, Rules
from verifier.model import sizes
from verifier.model.build import build
from verifier.syntax import text
from verifier.syntax.parse import Parsed, parse_file
from verifier.syntax.parse_cache import ParseCache

_ROOT = re.compile(r"^(?:[ \t]*game[^\S\n]*[\"\u201c\u201e]|game\b|players\s+\d)", re.MULTILINE)
_MOST_FOLDERS = 2_000
_FOLDERS_UP = 3

Stamp = str | tuple[int, int] | None
"""What tells whether a file has changed: the text in its buffer, or its time and size on the disk."""


def is_rules(path: Path) -> bool:
    return path.suffix.lower() == ".rules"


def stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


class Analysis:
    """One root file with all that it reads, at one moment."""

    def __init__(self, root: Path, buffers: Mapping[Path, str], parse_cache: ParseCache) -> None:
        self.root, self._buffers = root, dict(buffers)
        self.files: dict[Path, Stamp] = {}
        """Also those that are named and are missing."""
        self._rules: Rules | None = None
        self._unreadable: tuple[Problem, ...] = ()

        def overlay(path: Path) -> str | None:
            self.files[path] = buffers[path] if path in buffers else stamp(path)
            return buffers.get(path)

        self.parsed = Parsed(())
        with parse_cache.in_use():
            try:
                self._rules = Rules(text.read(root, None, overlay), overlay)
                self.parsed = self._rules.parsed
            except RulesError as error:
                self._unreadable = error.problems
                self.parsed = self._what_is_left(buffers)
        self._checked = WholeTextCheck(self.parsed)

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        """The errors that `check` would report."""
        return (*self._load(Request(), build), *(self._rules.tracer.misquotes() if self._rules else ()))

    @cached_property
    def first_problems(self) -> tuple[Problem, ...]:
        """Those that show at the default size. They are most of them, and take the same time however many sizes."""
        return self._load(Request(sizes.DEFAULT), self._checked.build)

    @cached_property
    def problems_of_edits(self) -> tuple[Problem, ...]:
        """Of the first, those in the rules of play and in whatever is not saved yet. They take half the time."""
        return self._load(
            Request(sizes.DEFAULT), lambda root, outline, *rest: build(root, for_edits(outline, self._buffers), *rest)
        )

    @cached_property
    def index(self) -> SymbolIndex:
        _ = self.first_problems  # Finding them resolves most names.
        return index_of(self._checked)

    def _load(self, request: Request, builder: Builder) -> tuple[Problem, ...]:
        try:
            if self._rules:
                self._rules.load(request, builder=builder)
        except RulesError as error:
            return error.problems
        return self._unreadable

    def _what_is_left(self, buffers: Mapping[Path, str]) -> Parsed:
        """While a file is missing, the names in the others can still be looked up."""
        parts = []
        for path in self.files:
            with contextlib.suppress(RulesError):
                if path == self.root or is_rules(path):
                    parts.append(parse_file(text.read(path, None, buffers.get)))
        return Parsed(tuple(node for part in parts for node in part.declarations), self._unreadable)


class Workspace:
    """All paths are absolute, and their links are not followed."""

    def __init__(self) -> None:
        self.folders: list[Path] = []
        self.buffers: dict[Path, str] = {}
        self.parse_cache = ParseCache()
        self._analyses: dict[Path, Analysis] = {}
        self._texts: dict[Path, tuple[Stamp, str]] = {}
        self._on_disk: list[Path] | None = None

    def files_changed(self) -> None:
        """Some may have come or gone."""
        self._on_disk = None

    def source(self, path: Path) -> Source:
        return text.read(path, None, self.buffers.get)

    def analysis(self, root: Path) -> Analysis:
        known = self._analyses.get(root)
        if not known or any(self._stamp(path) != then for path, then in known.files.items()):
            known = self._analyses[root] = Analysis(root, self.buffers, self.parse_cache)
        return known

    def trial(self, root: Path, changed: Mapping[Path, str]) -> Analysis:
        """The game as it would be with other text in some files."""
        return Analysis(root, {**self.buffers, **changed}, self.parse_cache)

    def games(self, path: Path) -> list[Analysis]:
        """The games that read a file, the nearest first."""
        naming, waiting = {path}, [path]
        near = self._near(path)
        while waiting:
            name = text.normal("", waiting.pop().name).text.lower()
            found = [other for other in near if other not in naming and name in self._text(other).lower()]
            naming.update(found)
            waiting += found
        roots = [other for other in naming if (other == path or is_rules(other)) and _ROOT.search(self._text(other))]
        roots.sort(key=lambda root: (root != path, root.parent != path.parent, root))
        games = [game for game in map(self.analysis, roots) if path in game.files]
        # `players 2` may stand in an included file, which is then no game of its own.
        included = {file for game in games for file in game.files if file != game.root}
        return [game for game in games if game.root not in included] or games[:1]

    def game(self, path: Path) -> Analysis:
        """Where to look up a file's names: in its nearest game, or else in the file alone."""
        return next(iter(self.games(path)), None) or self.analysis(path)

    def _stamp(self, path: Path) -> Stamp:
        return self.buffers[path] if path in self.buffers else stamp(path)

    def _text(self, path: Path) -> str:
        now = self._stamp(path)
        if path not in self._texts or self._texts[path][0] != now:
            try:
                self._texts[path] = (now, self.source(path).text)
            except RulesError:
                self._texts[path] = (now, "")
        return self._texts[path][1]

    def _near(self, path: Path) -> set[Path]:
        """The rules files that could name this one: open ones, those of the workspace, and those above it."""
        if self._on_disk is None:
            self._on_disk = [found for folder in self.folders for found in rules_under(folder)]
        near = {*self._on_disk, *(other for other in self.buffers if is_rules(other))}
        for folder in itertools.islice(path.parents, _FOLDERS_UP):
            with contextlib.suppress(OSError):
                near.update(folder.glob("*.rules"))
        return near


def rules_under(top: Path) -> Iterator[Path]:
    """Someone may open their whole home folder, so this looks only so far, and at the top levels first."""
    waiting = [top]
    for folder in itertools.islice(waiting, _MOST_FOLDERS):
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.startswith(".") or entry.name == "node_modules":
                    continue
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(Path(entry.path))
                elif is_rules(Path(entry.name)):
                    yield Path(entry.path)
