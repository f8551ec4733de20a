"""The `ruleproof` command."""

from __future__ import annotations

import argparse
import contextlib
import errno
import gc
import importlib
import os
import pkgutil
import sys
import traceback
from collections.abc import Sequence
from typing import NoReturn

from verifier.cli import commands
from verifier.cli.exits import Exit
from verifier.cli.reports import show_problems
from verifier.cli.terminal import complain, prepare
from verifier.errors import RulesError
from verifier.report import problems
from verifier.report.inert import inert
from verifier.version import __version__

_RECURSION_LIMIT = 20_000
"""Room for the deepest nesting that `limits` allows."""
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""Nearly all that a command makes lives to its end."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """It quotes the arguments, which may be the names of a stranger's files."""
        super().error(inert(message))


def parser() -> argparse.ArgumentParser:
    top = _Parser(
        prog="ruleproof",
        description="Runs the rules of a tabletop game, and finds where they are silent, collide or cannot be met.",
        allow_abbrev=False,
    )
    top.add_argument("--version", action="version", version=f"ruleproof {__version__}")
    subparsers = top.add_subparsers(dest="command", metavar="COMMAND", required=True)

    names = [found.name for found in pkgutil.iter_modules(commands.__path__)]
    modules = {name: importlib.import_module(f"{commands.__name__}.{name}") for name in names}
    for name, module in sorted(modules.items(), key=lambda item: item[1].PLACE):
        job = (module.__doc__ or "").partition("\n")[0]
        own = subparsers.add_parser(name, help=job[:1].lower() + job[1:-1], description=job, allow_abbrev=False)
        module.add_arguments(own)
        own.set_defaults(run=module.run)
    return top


def run() -> NoReturn:
    prepare()
    sys.setrecursionlimit(_RECURSION_LIMIT)
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    code: int | str | None
    try:
        try:
            code = main(sys.argv[1:])
        except SystemExit as stop:
            code = stop.code
        sys.stdout.flush()
        sys.stderr.flush()
    except OSError as error:
        if not _is_of_the_output(error):
            raise
        code = Exit.BAD_INPUT if error.errno == errno.ENOSPC else Exit.PIPE_CLOSED
        if code is Exit.BAD_INPUT:
            with contextlib.suppress(OSError):
                complain(f"ruleproof: error: the output cannot be written: {error.strerror} [file]")
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    gc.freeze()  # Or Python would look through every object once more on its way out.
    sys.exit(code)


def _is_of_the_output(error: Exception) -> bool:
    """A closed pipe, which Windows calls an invalid argument, or a full disk."""
    numbers = (errno.EPIPE, errno.ENOSPC, *[errno.EINVAL] * (os.name == "nt"))
    return isinstance(error, OSError) and error.filename is None and error.errno in numbers


def main(argv: Sequence[str]) -> int:
    options = parser().parse_args(argv)
    try:
        return int(options.run(options))
    except RulesError as error:
        try:
            show_problems(error.problems, options)
        except RulesError as unwritten:
            if unwritten.problems != error.problems:
                complain(problems.problems(unwritten.problems))
        return Exit.BAD_INPUT
    except KeyboardInterrupt:
        complain("Interrupted.")
        return Exit.INTERRUPTED
    except Exception as error:
        if _is_of_the_output(error) or os.environ.get("RULEPROOF_TRACEBACK"):
            raise
        place = traceback.extract_tb(error.__traceback__)[-1]
        complain(f"ruleproof: internal error: {type(error).__name__}: {error} ({place.name}, line {place.lineno})")
        complain("  This is a fault in ruleproof, not in your file. Please report it, with the file and the command.")
        return Exit.OUR_FAULT
