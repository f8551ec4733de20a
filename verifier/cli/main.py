"""The `ruleproof` command."""

from __future__ import annotations

import argparse
import importlib
import io
import os
import pkgutil
import sys
import traceback
from collections.abc import Sequence
from typing import NoReturn

from verifier.cli import commands
from verifier.cli.exits import Exit
from verifier.cli.terminal import complain, say
from verifier.errors import RulesError
from verifier.report import data, problems
from verifier.version import __version__

_RECURSION_LIMIT = 20_000
"""Room for the deepest nesting that `limits` allows."""


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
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
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    sys.setrecursionlimit(_RECURSION_LIMIT)
    try:
        code = main(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = Exit.PIPE_CLOSED
    sys.exit(code)


def main(argv: Sequence[str]) -> int:
    options = parser().parse_args(argv)
    try:
        return int(options.run(options))
    except RulesError as error:
        complain(problems.problems(error.problems))
        if getattr(options, "format", None) == "json":
            say(data.errors(error.problems))
        return Exit.BAD_INPUT
    except KeyboardInterrupt:
        complain("Interrupted.")
        return Exit.INTERRUPTED
    except BrokenPipeError:
        raise
    except Exception as error:
        if os.environ.get("RULEPROOF_TRACEBACK"):
            raise
        place = traceback.extract_tb(error.__traceback__)[-1]
        complain(f"ruleproof: internal error: {type(error).__name__}: {error} ({place.name}, line {place.lineno})")
        complain("  This is a fault in ruleproof, not in your file. Please report it, with the file and the command.")
        return Exit.OUR_FAULT
