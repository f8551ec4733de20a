"""From the arguments to one of the commands, and from whatever goes wrong in it to an exit code."""

from __future__ import annotations

import argparse
import contextlib
import errno
import importlib
import os
import sys
import traceback
from collections.abc import Sequence
from typing import NoReturn

from verifier.cli import commands
from verifier.cli.exits import Exit
from verifier.cli.reports import show_problems
from verifier.cli.terminal import complain
from verifier.errors import Code, RulesError, mistake
from verifier.report import problems
from verifier.report.inert import inert
from verifier.syntax import overwriting
from verifier.system import memory
from verifier.version import __version__


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """It quotes the arguments, which may be the names of a stranger's files."""
        super().error(inert(message))


def parser(argv: Sequence[str] = ()) -> argparse.ArgumentParser:
    """If the arguments begin with a command, only that one is imported."""
    top = _Parser(
        prog="ruleproof",
        description="Runs the rules of a tabletop game, and finds where they are silent, collide or cannot be met.",
        allow_abbrev=False,
    )
    top.add_argument("--version", action="version", version=f"ruleproof {__version__}")
    subparsers = top.add_subparsers(dest="command", metavar="COMMAND", required=True)

    for name in [name for name in argv[:1] if name in commands.NAMES] or commands.NAMES:
        module = importlib.import_module(f"{commands.__name__}.{name}")
        job = (module.__doc__ or "").partition("\n")[0]
        own = subparsers.add_parser(name, help=job[:1].lower() + job[1:-1], description=job, allow_abbrev=False)
        module.add_arguments(own)
        own.set_defaults(run=module.run)
    return top


def run_to_the_end(top: argparse.ArgumentParser, argv: Sequence[str]) -> int | str | None:
    """Gives the exit code once all output has been written, or has failed to be."""
    code: int | str | None
    try:
        try:
            code = run_command(top.parse_args(argv))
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
    return code


def _is_of_the_output(error: BaseException) -> bool:
    """A closed pipe, which Windows calls an invalid argument, or a full disk."""
    numbers = (errno.EPIPE, errno.ENOSPC, errno.EINVAL) if os.name == "nt" else (errno.EPIPE, errno.ENOSPC)
    return isinstance(error, OSError) and error.filename is None and error.errno in numbers


def _within_memory(options: argparse.Namespace) -> int:
    """The engines stop by themselves when memory runs short. This is for all other work."""
    with contextlib.suppress(MemoryError), memory.shortage_as_memory_error():
        return int(options.run(options))
    hint = "Free some memory or lift the limit on it, or pick a smaller size of the game."
    raise mistake(Code.LIMIT, "there is too little memory to go on", None, hint)


def _comes_from_ctrl_c(error: BaseException | None) -> bool:
    """A library that is being imported may turn `KeyboardInterrupt` into an error of its own."""
    return error is not None and (isinstance(error, KeyboardInterrupt) or _comes_from_ctrl_c(error.__cause__))


@overwriting.guarded()
def run_command(options: argparse.Namespace) -> int:
    try:
        return _within_memory(options)
    except RulesError as error:
        try:
            show_problems(error.problems, options)
        except RulesError as unwritten:
            if more := [problem for problem in unwritten.problems if problem not in error.problems]:
                complain(*problems.problems(more))
        return Exit.BAD_INPUT
    except (KeyboardInterrupt, Exception) as error:
        if _comes_from_ctrl_c(error):
            complain("Interrupted.")
            return Exit.INTERRUPTED
        if _is_of_the_output(error) or os.environ.get("RULEPROOF_TRACEBACK"):
            raise
        place = traceback.extract_tb(error.__traceback__)[-1]
        complain(f"ruleproof: internal error: {type(error).__name__}: {error} ({place.name}, line {place.lineno})")
        complain("  This is a fault in ruleproof, not in your file. Please report it, with the file and the command.")
        return Exit.OUR_FAULT
