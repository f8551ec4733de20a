"""A root file with all that it includes and the tables that it names, as one list of declarations."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from pathlib import Path

from verifier import limits
from verifier.errors import Code, Problem, RulesError, Source, mistake
from verifier.syntax import sheets, text
from verifier.syntax import tree as t
from verifier.syntax.parse import Parsed, parse_file

_GAME_LINE = re.compile(r"^[ \t]*game[^\S\n]*[\"\u201c\u201e]", re.MULTILINE)
_LIKE_A_ROOT = re.compile(r"^(game\b|players\s+\d)", re.MULTILINE | re.IGNORECASE)
_INCLUDE_LINE = re.compile(r'^[ \t]*include\s*"([^"\n]+)"', re.MULTILINE)


def parse_game(source: Source, overlay: text.Overlay | None = None) -> Parsed:
    """Parses a root file. Names in it are relative to the folder of the file in which they stand."""
    gatherer = _Gatherer(overlay)
    gatherer.add(source, (Path(source.path).resolve(),))
    if gatherer.file_lost:
        raise RulesError(*gatherer.problems)
    return Parsed(tuple(gatherer.declarations), tuple(gatherer.problems), frozenset(gatherer.damaged))


def rules_files(folder: Path) -> list[Path]:
    """Every rules file under a folder, but for hidden ones."""
    return sorted(
        path
        for path in folder.rglob("*.rules")
        if path.is_file() and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def find_games(folder: Path) -> list[Path]:
    """The files under a folder that are to be checked: those with a `game` line.

    A file with a misspelt one is returned too, so that the slip is reported and does not quietly
    take the game out of the check.
    """
    found = rules_files(folder)
    texts = {path: text.read(path).text for path in found}
    if not any(_GAME_LINE.search(content) for content in texts.values()):
        hint = 'A game is a `.rules` file with a line such as `game "Pig"`.'
        raise mistake(Code.FILE, f"there is no game under `{folder}`", None, hint)
    included = {(path.parent / name).resolve() for path in found for name in _INCLUDE_LINE.findall(texts[path])}
    return [
        path
        for path, content in texts.items()
        if _GAME_LINE.search(content) or (_LIKE_A_ROOT.search(content) and path.resolve() not in included)
    ]


class _Gatherer:
    def __init__(self, overlay: text.Overlay | None) -> None:
        self._overlay = overlay
        self.declarations: list[t.Declaration] = []
        self.problems: list[Problem] = []
        self.damaged: set[str] = set()
        self.file_lost = False
        self._seen: set[Path] = set()

    def add(self, source: Source, chain: tuple[Path, ...]) -> None:
        parsed = parse_file(source)
        self.problems += parsed.problems
        self.damaged |= parsed.damaged
        self.file_lost |= "include" in parsed.damaged
        for declaration in parsed.declarations:
            try:
                self._declare(declaration, chain)
            except RulesError as error:
                self.problems += error.problems
                self.file_lost = True

    def _declare(self, declaration: t.Declaration, chain: tuple[Path, ...]) -> None:
        match declaration:
            case t.Include():
                self._include(declaration.path, chain)
            case t.Title() if len(chain) > 1:
                hint = "A file with a `game` line is a game of its own. Move what both need into a third file."
                raise mistake(Code.MISPLACED, "an included file cannot have a `game` line", declaration.span, hint)
            case t.Draft():
                text.read(_beside(declaration.path), declaration.path.span, self._overlay)
                self.declarations.append(declaration)
            case t.Table():
                self.declarations.append(self._filled(declaration))
            case t.Question():
                readings = tuple(
                    replace(
                        reading,
                        additions=tuple(self._filled(a) if isinstance(a, t.Table) else a for a in reading.additions),
                    )
                    for reading in declaration.readings
                )
                self.declarations.append(replace(declaration, readings=readings))
            case _:
                self.declarations.append(declaration)

    def _include(self, name: t.Words, chain: tuple[Path, ...]) -> None:
        source = text.read(_beside(name), name.span, self._overlay)
        identity = Path(source.path).resolve()
        if identity in chain:
            raise mistake(Code.CYCLE, f"`{name.text}` ends up including itself", name.span, "Remove this line.")
        if len(chain) > limits.INCLUDE_DEPTH:
            raise mistake(Code.LIMIT, "includes are nested too deeply", name.span, "Include it from the root file.")
        if identity not in self._seen:
            self._seen.add(identity)
            self.add(source, (*chain, identity))

    def _filled(self, table: t.Table) -> t.Table:
        if not table.file:
            return table
        return sheets.fill(table, text.read(_beside(table.file), table.file.span, self._overlay))


def _beside(name: t.Words) -> Path:
    return Path(os.path.normpath(Path(name.span.file).parent / name.text.replace("\\", "/")))
