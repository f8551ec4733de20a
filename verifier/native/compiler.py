"""From C source to a loaded library: finding a compiler, and keeping what it makes for the next run."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path
from threading import Thread
from typing import NamedTuple

from verifier.errors import RuleproofError
from verifier.system import cache, programs

SOURCES = Path(__file__).parent / "c"
_CHOSEN = "RULEPROOF_CC"
_SUFFIX = ".dll" if os.name == "nt" else ".so"
_PATIENCE = 600
_ADVICE = 'Install a C compiler, or run: pip install "ruleproof[fast]"'


class Unavailable(RuleproofError):
    """This game cannot be compiled here. The message says why, in one line."""


class OutOfMemory(Unavailable):
    def __str__(self) -> str:
        return "there is too little memory for the compiled search"


class CompilerFailed(Unavailable):
    """There is a compiler, and it did not finish. Another time it may."""


class _Compiler(NamedTuple):
    command: tuple[str, ...]
    program: Path
    is_zig: bool = False

    def identity(self) -> str:
        status = self.program.stat()
        return repr((self.command, status.st_size, status.st_mtime_ns, sysconfig.get_platform()))

    def calls(self, folder: Path, flags: Sequence[str], includes: Sequence[Path]) -> list[list[str]]:
        common = [*flags, "-std=gnu11", "-w", "-fPIC", "-fvisibility=hidden", *(f"-I{path}" for path in includes)]
        source, built = str(folder / "source.c"), str(folder / f"built{_SUFFIX}")
        if not self.is_zig:
            # Windows does not look for MinGW's own libraries on the `PATH` when Python loads ours.
            alone = ["-static-libgcc"] if os.name == "nt" else []
            return [[*self.command, *common, *alone, "-pipe", "-shared", source, "-o", built]]
        # Zig would first build a C library of its own to link with. On Linux, Python's serves as well.
        lean = ["-nostdlib"] if sys.platform == "linux" else []
        return [
            [
                *self.command,
                *common,
                "-g0",
                "-fno-sanitize=all",
                "-fno-stack-protector",
                "-c",
                source,
                "-o",
                f"{built}.o",
            ],
            [*self.command, *lean, "-shared", f"{built}.o", "-o", built],
        ]


def _compilers() -> Iterator[_Compiler]:
    if chosen := os.environ.get(_CHOSEN, "").strip():
        with contextlib.suppress(ValueError):
            name, *flags = shlex.split(chosen, posix=os.name != "nt")
            if name != "none" and (program := shutil.which(name)):
                yield _Compiler((program, *flags), Path(program))
        return
    found = filter(None, map(shutil.which, ("cc", "gcc", "clang")))
    for real, program in {Path(program).resolve(): program for program in found}.items():
        yield _Compiler((program,), real)
    if (wheel := importlib.util.find_spec("ziglang")) and wheel.origin:
        zig = Path(wheel.origin).with_name("zig.exe" if os.name == "nt" else "zig")
        yield _Compiler((str(zig), "cc"), zig, is_zig=True)


def has_compiler() -> bool:
    return any(_compilers())


def require_compiler() -> list[_Compiler]:
    """Raises `Unavailable` at once if there is none to try."""
    if compilers := list(_compilers()):
        return compilers
    if chosen := os.environ.get(_CHOSEN, "").strip():
        raise Unavailable(f"{_CHOSEN} is `{chosen}`{'' if chosen == 'none' else ', which is no program'}")
    raise Unavailable(f"no C compiler was found. {_ADVICE}")


def compiled(source: str, flags: Sequence[str] = ("-O1",), folders: Sequence[Path] = ()) -> ctypes.CDLL:
    """The library for this source, which may include our headers and those in `folders`."""
    includes = list(dict.fromkeys([*folders, SOURCES]))
    headers = [path.read_bytes() for folder in includes for path in sorted(folder.glob("*.h"))]
    complaints = []
    for compiler in require_compiler():
        try:
            key = repr((compiler.identity(), tuple(flags), source, headers))
            return _cached(key) or _built(
                key, source, functools.partial(compiler.calls, flags=flags, includes=includes)
            )
        except (OSError, subprocess.SubprocessError) as error:
            complaints.append(f"`{Path(compiler.command[0]).name}` failed ({_gist(error)})")
    raise CompilerFailed(f"the C compiler {complaints[0]}. {_ADVICE}")


def library(path: Path) -> ctypes.CDLL:
    """The library for one of ruleproof's own C files."""
    return begin(path).result()


def begin(path: Path) -> Future[ctypes.CDLL]:
    """The same, made in the background, once in a process."""
    return _begun(path, tuple(require_compiler()))


@functools.cache
def _begun(path: Path, _: tuple[_Compiler, ...]) -> Future[ctypes.CDLL]:
    future: Future[ctypes.CDLL] = Future()

    def work() -> None:
        try:
            future.set_result(compiled(path.read_text(encoding="utf-8"), folders=[path.parent]))
        except Exception as error:
            future.set_exception(error)

    Thread(target=work).start()
    return future


def _gist(error: Exception) -> str:
    if not isinstance(error, subprocess.CalledProcessError):
        return (isinstance(error, OSError) and error.strerror) or str(error).rpartition(": ")[2]
    lines = error.stderr.decode(errors="replace").strip().splitlines()
    telling = next((line for line in lines if "error" in line), lines[0] if lines else f"exit {error.returncode}")
    return str(telling.rpartition("error: ")[2][:120])


def _cached(key: str) -> ctypes.CDLL | None:
    with contextlib.suppress(OSError):
        if path := cache.find(key, _SUFFIX):
            return ctypes.CDLL(str(path))
    return None


def _built(key: str, source: str, calls: Callable[[Path], list[list[str]]]) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory(prefix="ruleproof-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        (folder / "source.c").write_text(source, encoding="utf-8")
        # Zig keeps a cache of its own, and fails if that cannot be written.
        zig_caches = {"ZIG_GLOBAL_CACHE_DIR": name, "ZIG_LOCAL_CACHE_DIR": name} if sys.platform == "linux" else {}
        for call in calls(folder):
            programs.run(call, _PATIENCE, environment=zig_caches).check_returncode()
        built = folder / f"built{_SUFFIX}"
        cache.keep(key, _SUFFIX, built.read_bytes())
        return _cached(key) or ctypes.CDLL(str(built))
