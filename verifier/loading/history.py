"""A game's files as they were in a revision of its git repository. The working tree is never touched."""

from __future__ import annotations

import errno
import os
import subprocess
from pathlib import Path

from verifier.errors import Code, mistake
from verifier.syntax.text import Overlay


def at_revision(file: Path, revision: str) -> Overlay:
    folder = Path(os.path.abspath(file)).parent
    if _git(folder, "rev-parse", "--git-dir") is None:
        hint = "`--against` needs one. To compare two files, name both."
        raise mistake(Code.USAGE, f"`{file}` is not in a git repository that can be read", None, hint)
    tree = None if revision.startswith("-") else _git(folder, "rev-parse", "--verify", f"{revision}^{{tree}}")
    if tree is None:
        hint = "Name a commit, a branch or a tag, such as `HEAD` or `main`."
        raise mistake(Code.USAGE, f"git knows no revision `{revision}`", None, hint)
    name = tree.decode().strip()

    def read(path: Path) -> bytes:
        relative = Path(os.path.relpath(os.path.realpath(path), os.path.realpath(folder))).as_posix()
        content = _git(folder, "cat-file", "blob", f"{name}:./{relative}")
        if content is None:
            raise FileNotFoundError(errno.ENOENT, f"it is not in `{revision}`", str(path))
        return content

    return read


def _git(folder: Path, *arguments: str) -> bytes | None:
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    except ValueError:
        return None
    except OSError as error:
        raise mistake(Code.USAGE, f"git cannot be run: {error.strerror}", None, "`--against` needs it.") from None
    return None if done.returncode else done.stdout
