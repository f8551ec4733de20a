"""The files of one book: making their bytes, comparing them with what is on disk, and writing them."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from verifier.book.document import Document
from verifier.book.formats import html, markdown, pdf
from verifier.book.pictures.svg import SIGNATURE
from verifier.errors import Code, mistake
from verifier.syntax.overwriting import is_input
from verifier.syntax.writing import write_together

SUFFIXES = (".md", ".html", ".pdf")


def check_name(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES or path.is_dir():
        hint = "Name a file that ends in `.md`, `.html` or `.pdf`."
        raise mistake(Code.USAGE, f"a book cannot be written as `{path}`", None, hint)
    if path.suffix.lower() == ".pdf":
        pdf.require_typst()


@dataclass(frozen=True)
class Files:
    """The book itself is the last of `contents`, so that it never names a picture that is not there yet."""

    contents: dict[Path, bytes]
    folder: Path | None = None
    is_picture: Callable[[Path], bool] = lambda path: (
        path.suffix == ".svg" and SIGNATURE.encode() in (_read(path) or b"")
    )
    """Whether a file in the folder is one of ours."""

    def stale(self) -> list[Path]:
        return [*self.changed(), *self.left_over()]

    def changed(self) -> dict[Path, bytes]:
        return {path: content for path, content in self.contents.items() if not _holds(path, content)}

    def left_over(self) -> list[Path]:
        """Pictures of an earlier book. Anything else in their folder is the user's."""
        found = sorted(self.folder.glob("*")) if self.folder else []
        others = [path for path in found if path not in self.contents and not is_input(path)]
        return [path for path in others if self.is_picture(path)]


def write(books: Collection[Files]) -> None:
    """If any file cannot be written, all stay as they were."""
    write_together({path: content for book in books for path, content in book.changed().items()})
    for path in (path for book in books for path in book.left_over()):
        with contextlib.suppress(OSError):
            path.unlink()


def files_of(document: Document, path: Path, warn: Callable[[str], None] = lambda message: None) -> Files:
    match path.suffix.lower():
        case ".pdf":
            return Files({path: pdf.write(document, warn)})
        case ".html":
            return Files({path: html.write(document).encode()})
    folder = path.with_name(f"{path.stem}-pictures")
    text, pictures = markdown.write(document, folder.name)
    return Files({**{folder / name: svg.encode() for name, svg in pictures.items()}, path: text.encode()}, folder)


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes() if path.is_file() else None
    except OSError:
        return None


def _holds(path: Path, content: bytes) -> bool:
    """Git may have given a text file other line ends."""
    found = _read(path)
    return found is not None and content in (found, found.replace(b"\r\n", b"\n"))
