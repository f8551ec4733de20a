"""Writing a file so that it holds either all of the old content or all of the new."""

from __future__ import annotations

import contextlib
import errno
import os
import shutil
from pathlib import Path

from verifier.errors import Code, mistake
from verifier.syntax.project import Project

_STREAMS = (Path("/dev/stdout"), Path("/dev/stderr"))


def write_atomically(path: Path, content: bytes | str) -> None:
    """Text is written as UTF-8. The file keeps its rights, and missing folders are made.

    A link stays a link, and is followed only within the project: a pull request can put one where a report will go.
    """
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    try:
        if (path.exists() and not path.is_file()) or path in _STREAMS:
            path.write_bytes(data)  # A pipe or a device, such as /dev/stdout, must not be replaced.
        else:
            if path.is_symlink():
                Project(path).admit(path, str(path), None)
            _replace(Path(os.path.realpath(path)), data)
    except BrokenPipeError:
        raise
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        hint = "Check its folder and its rights, and close it in any other program."
        raise mistake(Code.FILE, f"`{path}` cannot be written: {reason}", None, hint) from None


def _replace(target: Path, data: bytes) -> None:
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only")
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".ruleproof-{os.urandom(8).hex()}.tmp")
    try:
        with partial.open("xb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
