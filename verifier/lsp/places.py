"""Between places in a `Source` and places in an editor.

They differ in three ways: an editor names a file by a URI, counts columns in its own units, and holds
accents as they were typed, where a `Source` has them composed.
"""

from __future__ import annotations

import difflib
import os
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path

from lsprotocol import types as lsp
from pygls import uris

from verifier.editing.workspace import Workspace
from verifier.errors import RulesError, Source, Span
from verifier.syntax import text

_LINE_END = re.compile(r"\r\n|\r|\n")


class Places:
    def __init__(self, workspace: Workspace, units: Callable[[str], int]) -> None:
        self._workspace = workspace
        self._units = units
        self._uris: dict[Path, str] = {}
        self._unnamed: dict[str, Path] = {}
        self._lines: tuple[Source | None, list[str]] = (None, [])

    def path(self, uri: str) -> Path:
        """A document that has never been saved is given a name in the workspace."""
        if name := uris.to_fs_path(uri):
            path = Path(os.path.abspath(name))
        else:
            folder = self._workspace.folders[0] if self._workspace.folders else Path.cwd()
            path = self._unnamed.setdefault(uri, folder / f"(unsaved {len(self._unnamed) + 1}).rules")
        if path not in self._workspace.buffers:
            self._uris[path] = uri
        return path

    def uri(self, file: str | Path) -> str:
        """As the editor spelt it, if it has."""
        return self._uris.get(Path(file)) or uris.from_fs_path(str(file)) or Path(file).as_uri()

    def offset(self, source: Source, position: lsp.Position) -> int:
        if position.line >= len(source.line_starts):
            return len(source.text)
        line, column, units = self._line(source, position.line), 0, 0
        while column < len(line) and (units := units + self._units(line[column])) <= position.character:
            column += 1
        return source.line_starts[position.line] + len(_composed(line[:column], position.line))

    def position(self, source: Source, offset: int) -> lsp.Position:
        span = Span(source, offset, offset)
        number, column = span.line - 1, span.column - 1
        line = self._line(source, number)
        if line != source.line(span.line):
            wanted = column
            while column < len(line) and len(_composed(line[: column + 1], number)) <= wanted:
                column += 1
        return lsp.Position(number, self._units(line[:column]))

    def range(self, span: Span) -> lsp.Range:
        return lsp.Range(self.position(span.source, span.start), self.position(span.source, span.end))

    def location(self, span: Span) -> lsp.Location:
        return lsp.Location(self.uri(span.file), self.range(span))

    def changes(self, old: str, new: str) -> list[lsp.TextEdit]:
        """The edits that turn one text into another, line by line, so that the cursor stays where it is."""
        before, after = re.findall(r".*\n|.+", old), re.findall(r".*\n|.+", new)

        def place(line: int) -> lsp.Position:
            if line == len(before) and before and not old.endswith("\n"):
                return lsp.Position(line - 1, self._units(before[-1]))
            return lsp.Position(line, 0)

        return [
            lsp.TextEdit(lsp.Range(place(start), place(end)), "".join(after[new_start:new_end]))
            for how, start, end, new_start, new_end in difflib.SequenceMatcher(None, before, after).get_opcodes()
            if how != "equal"
        ]

    def _line(self, source: Source, number: int) -> str:
        """A line as the editor has it."""
        composed = source.line(number + 1)
        if composed.isascii() and number:
            return composed
        if self._lines[0] is not source:
            self._lines = (source, _LINE_END.split(self._as_typed(Path(source.path))))
        lines = self._lines[1]
        return lines[number] if number < len(lines) and _composed(lines[number], number) == composed else composed

    def _as_typed(self, path: Path) -> str:
        try:
            return self._workspace.buffers.get(path) or text.read_saved(path).text
        except RulesError:
            return ""


def with_plain_line_ends(typed: str) -> tuple[str, str]:
    """The text with `\\n` for each line end, and the line end that it has first."""
    first = _LINE_END.search(typed)
    return _LINE_END.sub("\n", typed), first[0] if first else "\n"


def _composed(start_of_line: str, number: int) -> str:
    return unicodedata.normalize("NFC", start_of_line if number else start_of_line.lstrip("\ufeff"))
