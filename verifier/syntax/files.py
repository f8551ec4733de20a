"""Finding games, and reading one: its root file, which has the `game` line, with its includes and table files."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from verifier import limits
from verifier.errors import Code, Problem, RulesError, Source, Span, mistake
from verifier.syntax import grid, libraries, sheets, text, workbook
from verifier.syntax import tree as t
from verifier.syntax.parse import Parsed, parse_file
from verifier.syntax.parse_cache import cached, cached_file
from verifier.syntax.prechecks import precheck
from verifier.syntax.project import Project, beside, real

_GAME_LINE = re.compile(r"^[^\S\n]*+game[^\S\n]*+[\"\u201c\u201e]", re.MULTILINE)
_MISSPELT_GAME_LINE = re.compile(r"^(game\b|players\s+\d)", re.MULTILINE | re.IGNORECASE)
_INCLUDE_LINE = re.compile(r'^[^\S\n]*+include[^\S\n]*+["\u201c\u201e]([^"\u201c\u201d\n]+)', re.MULTILINE)
_WORKBOOK_AND_SHEET = re.compile(r"(.+?\.xls[xm])#(.+)", re.IGNORECASE)


def parse_game(source: Source, overlay: text.Overlay | None = None) -> Parsed:
    """Parses a root file. Names in it are relative to the folder of the file in which they stand."""
    reader = _GameReader(Project(Path(source.path)), overlay)
    reader.add(source, (real(Path(source.path)),))
    if reader.file_is_missing:
        raise RulesError(*reader.problems)
    try:
        declarations = libraries.with_libraries(reader.declarations, reader.problems)
    except RulesError as error:
        # What a library lacks may stand in a declaration that could not be read.
        raise RulesError(*(reader.problems or error.problems)) from None
    return Parsed(tuple(declarations), tuple(reader.problems), frozenset(reader.damaged))


def read_named(name: t.Words, overlay: text.Overlay | None = None) -> Source:
    """The file that a `source` line names. `parse_game` has already made sure that it is inside the project."""
    return text.read(beside(name.text, name.span), name.span, overlay)


def may_hold_games(folder_name: str) -> bool:
    return not folder_name.startswith(".") and folder_name not in ("node_modules", "site-packages")


def rules_files(folder: Path) -> list[Path]:
    """Every rules file under a folder, but for hidden ones and those of installed packages."""

    def refuse(error: OSError) -> None:
        raise mistake(Code.FILE, f"`{error.filename}` cannot be read: {error.strerror}", None, "Check its rights.")

    found = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = filter(may_hold_games, folders)
        found += [Path(parent, name) for name in names if name[0] != "." and name.lower().endswith(".rules")]
    return sorted(found)


def find_games(folder: Path) -> list[Path]:
    """The files under a folder that are to be checked: those with a `game` line.

    A file that seems to have a misspelt `game` line is returned too, unless another file includes it. So the slip is
    reported, and the game does not drop out of the check unnoticed.
    """
    found = rules_files(folder)
    games, misspelt, included = set(), set(), set()
    for path in found:
        source = text.read(path)
        if _GAME_LINE.search(source.text):
            games.add(path)
        elif _MISSPELT_GAME_LINE.search(source.text):
            misspelt.add(path)
        names = _INCLUDE_LINE.findall(source.text)[: limits.FILES]
        included |= {os.path.abspath(path.parent / name.replace("\\", "/")) for name in names}
    if not games and not misspelt:
        renamed = sorted(folder.glob("*.rules.*"))
        hint = 'A game is a `.rules` file with a line such as `game "Pig"`.'
        if renamed:
            hint += f" Take `{renamed[0].suffix}` off the name of `{renamed[0]}`."
        raise mistake(Code.FILE, f"there is no game under `{folder}`", None, hint)
    roots = [path for path in found if path in games or (path in misspelt and os.path.abspath(path) not in included)]
    return roots or sorted(misspelt)


class _GameReader:
    """Collects the declarations of a root file and of all that it includes, and the mistakes in them."""

    def __init__(self, project: Project, overlay: text.Overlay | None) -> None:
        self.declarations: list[t.Declaration] = []
        self.problems: list[Problem] = []
        self.damaged: set[str] = set()
        self.file_is_missing = False
        """Whether some file could not be read. Checking names would then report all those that it declares."""
        self._project = project
        self._overlay = overlay
        self._seen: set[Path] = set()
        self._files = self._characters = self._cells = 0

    def add(self, source: Source, including: tuple[Path, ...]) -> None:
        """`including` is the path of includes that leads here, from the root file to this one."""
        cached_file(source, precheck)
        parsed = parse_file(source)
        self.problems += parsed.problems
        self.damaged |= parsed.damaged
        self.file_is_missing |= "include" in parsed.damaged or bool(parsed.problems and _has_broken_use(parsed))
        for declaration in parsed.declarations:
            try:
                self._declare(declaration, including)
            except RulesError as error:
                self.problems += error.problems
                self.file_is_missing = True
                if any(problem.code is Code.LIMIT for problem in error.problems):
                    raise RulesError(*self.problems) from None

    def _declare(self, declaration: t.Declaration, including: tuple[Path, ...]) -> None:
        match declaration:
            case t.Include():
                self._include(declaration.path, including)
            case t.Title() if len(including) > 1:
                hint = "A file with a `game` line is a game of its own. Move what both need into a third file."
                raise mistake(Code.MISPLACED, "an included file cannot have a `game` line", declaration.span, hint)
            case t.Draft():
                self._read(self._find(declaration.path.text, declaration.path.span), declaration.path.span)
                self.declarations.append(declaration)
            case t.Table():
                self.declarations.append(self._with_rows(declaration))
            case t.Board(file=t.Words() as file):
                spaces = t.Table(declaration.span, declaration.name, None, file, (), (), t.Notes())
                self.declarations += [self._with_rows(spaces), declaration]
            case t.Question():
                readings = tuple(
                    replace(
                        reading,
                        additions=tuple(self._with_rows(a) if isinstance(a, t.Table) else a for a in reading.additions),
                    )
                    for reading in declaration.readings
                )
                self.declarations.append(replace(declaration, readings=readings))
            case _:
                self.declarations.append(declaration)

    def _include(self, name: t.Words, including: tuple[Path, ...]) -> None:
        path = self._find(name.text, name.span)
        identity = real(path)
        if identity in including:
            raise mistake(Code.CYCLE, f"`{name.text}` ends up including itself", name.span, "Remove this line.")
        if len(including) > limits.INCLUDE_DEPTH:
            raise mistake(Code.LIMIT, "includes are nested too deeply", name.span, "Include it from the root file.")
        if identity not in self._seen:
            self._seen.add(identity)
            self.add(self._read(path, name.span), (*including, identity))

    def _with_rows(self, table: t.Table) -> t.Table:
        if not table.file:
            return table
        asked_at, named = table.file.span, _WORKBOOK_AND_SHEET.fullmatch(table.file.text)
        path = self._find(named[1] if named else table.file.text, asked_at)
        content: bytes | str
        if path.suffix.lower() in workbook.SUFFIXES:
            content = text.read_bytes(path, asked_at, self._overlay, limits.WORKBOOK_BYTES)
            sheet = named[2] if named else None
            records = partial(workbook.records, str(path), content, sheet, table.name.text, asked_at)
        else:
            source = self._read(path, asked_at)
            records, content = partial(grid.records, source), source.text
        filled = cached((path, table.name.text), (table, content), lambda: sheets.fill(table, records(), asked_at))
        self._cells += len(filled.rows) * len(filled.columns)
        _check_limit(self._cells, limits.TABLE_CELLS, "cells of table files", asked_at)
        return filled

    def _find(self, name: str, asked_at: Span) -> Path:
        self._files += 1
        _check_limit(self._files, limits.FILES, "files", asked_at)
        return self._project.find(name, asked_at)

    def _read(self, path: Path, asked_at: Span) -> Source:
        source = text.read(path, asked_at, self._overlay)
        self._characters += len(source.text)
        _check_limit(self._characters, limits.GAME_CHARACTERS, "characters", asked_at)
        return source


def _has_broken_use(parsed: Parsed) -> bool:
    spans = (problem.span for problem in parsed.problems if problem.span)
    return any(span.source.text.startswith("use ", span.start - span.column + 1) for span in spans)


def _check_limit(count: int, most: int, what: str, asked_at: Span) -> None:
    if count > most:
        raise mistake(Code.LIMIT, f"this game reads too many {what}", asked_at, f"The limit is {most:,} in all.")
