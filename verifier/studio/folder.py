"""The folder that the studio was opened in. No path that the page sends can lead out of it."""

from __future__ import annotations

import os
from pathlib import Path, PureWindowsPath

from verifier.errors import Code, RulesError, Span, mistake
from verifier.studio.messages.base import Failure, Mistake, Place
from verifier.syntax import workbook
from verifier.syntax.project import real

TEXT_SUFFIXES = (".rules", ".csv", ".tsv", ".md", ".txt")
OTHER_SUFFIXES = (*workbook.SUFFIXES, ".png", ".jpg", ".jpeg", ".svg")


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = real(path)

    def find(self, name: str) -> Path:
        """The file that the page means. It is refused if it, or a link on the way to it, leads out or is hidden."""
        path = self.path / name
        parts = name.replace("\\", "/").split("/")
        if PureWindowsPath(name).anchor or "\0" in name or not real(path).is_relative_to(self.path) or ".." in parts:
            raise mistake(Code.FILE, f"`{name}` is outside the studio's folder", None, "Copy it into the folder.")
        if not all(parts) or any(part.startswith(".") for part in (*parts, *real(path).relative_to(self.path).parts)):
            hint = "Give it and its folders names that do not start with a dot."
            raise mistake(Code.FILE, f"`{name}` is hidden, or has no name", None, hint)
        return path

    def name(self, path: Path | str) -> str | None:
        """What the page calls a file, or None if it is elsewhere."""
        whole = Path(os.path.abspath(path))
        return whole.relative_to(self.path).as_posix() if whole.is_relative_to(self.path) else None

    def place(self, file: str, line: int, column: int) -> Place | None:
        name = self.name(file)
        return Place(name, line, column) if name else None

    def place_of(self, span: Span | None) -> Place | None:
        return self.place(span.file, span.line, span.column) if span else None

    def shortened(self, message: str) -> str:
        """With each path in it written as the page would."""
        return message.replace(os.path.join(self.path, ""), "")

    def failure(self, error: RulesError) -> Failure:
        return Failure(
            [
                Mistake(each.code, self.shortened(each.message), self.shortened(each.hint), self.place_of(each.span))
                for each in error.problems
            ]
        )
