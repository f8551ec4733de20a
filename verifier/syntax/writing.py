"""Writing files so that they hold either all of the old content or all of the new."""

from __future__ import annotations

import contextlib
import errno
import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from verifier.errors import Code, mistake
from verifier.syntax import overwriting
from verifier.syntax.project import Project

_STREAMS = (Path("/dev/stdout"), Path("/dev/stderr"))


def write_atomically(path: Path, content: bytes | str, is_source: bool = False) -> None:
    write_together({path: content}, is_source)


def write_together(contents: Mapping[Path, bytes | str], is_source: bool = False) -> None:
    """Replaces all the files, in this order, or none. An input or a rules file is refused, unless `is_source`.

    Text is written as UTF-8. A file keeps its rights, and missing folders are made. A link stays a link, and is
    followed only within the project: a pull request can put one where a report will go.
    """
    for path in () if is_source else contents:
        overwriting.note_output(path)
    with contextlib.ExitStack() as cleanup, contextlib.ExitStack() as undo:
        replacements = {}
        for path, content in contents.items():
            with _errors_of(path):
                data = content.encode("utf-8", "replace") if isinstance(content, str) else content
                replacements[path] = cleanup.enter_context(_Replacement(path, data))
                replacements[path].prepare(keep_old=len(contents) > 1)
        for path, replacement in replacements.items():
            with _errors_of(path):
                undo.callback(replacement.undo)
                replacement.commit()
        undo.pop_all()


class _Replacement(contextlib.AbstractContextManager["_Replacement"]):
    """New content for one file. It waits beside the file, so that putting it in place is only a change of name."""

    def __init__(self, path: Path, data: bytes) -> None:
        self._path, self._data = path, data
        # A pipe or a device, such as /dev/stdout, must not be replaced.
        self._is_stream = (path.exists() and not path.is_file()) or path in _STREAMS
        self._target = Path(os.path.realpath(path))
        self._new, self._old = (self._target.parent / f".ruleproof-{os.urandom(8).hex()}.tmp" for _ in range(2))
        self._existed = self._target.exists()
        self._missing_folders = [folder for folder in self._target.parents if not folder.exists()]

    def prepare(self, keep_old: bool) -> None:
        if self._is_stream:
            return
        if self._path.is_symlink():
            Project(self._path).admit(self._path, str(self._path), None)
        if self._existed and not os.access(self._target, os.W_OK):
            raise PermissionError(errno.EACCES, "it is read-only")
        self._target.parent.mkdir(parents=True, exist_ok=True)
        with self._new.open("xb") as file:
            if self._existed:
                shutil.copymode(self._target, self._new)
            file.write(self._data)
            file.flush()
            os.fsync(file.fileno())
        if self._existed and keep_old:
            shutil.copy2(self._target, self._old)

    def commit(self) -> None:
        if self._is_stream:
            self._path.write_bytes(self._data)
        else:
            self._new.replace(self._target)

    def undo(self) -> None:
        if self._is_stream or self._new.exists():
            return
        with contextlib.suppress(OSError):
            if self._existed:
                self._old.replace(self._target)
            else:
                self._target.unlink()

    def __exit__(self, *_: object) -> None:
        """Removes the spare copies, and any folder that was made for nothing."""
        for remove in (self._new.unlink, self._old.unlink, *(folder.rmdir for folder in self._missing_folders)):
            with contextlib.suppress(OSError, ValueError):
                remove()


@contextlib.contextmanager
def _errors_of(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        hint = "Check its folder and its rights, and close it in any other program."
        raise mistake(Code.FILE, f"`{path}` cannot be written: {reason}", None, hint) from None
