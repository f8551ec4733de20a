"""Show whether an edit has changed the game, and the shortest play that tells."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from verifier.api.comparing import diff
from verifier.cli import comparing
from verifier.cli.exits import Exit
from verifier.cli.terminal import progress_line, say, say_data
from verifier.report import comparisons

PLACE = 45


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", type=Path, help="the earlier version, or with --against the only file")
    parser.add_argument("new", metavar="NEW", type=Path, nargs="?", help="the later version")
    parser.add_argument("--against", metavar="GIT-REV", help="compare the file with what it was there, such as HEAD")
    parser.add_argument("-v", "--verbose", action="store_true", help="name the sizes even if all are the same")
    comparing.add_arguments(parser)


def run(options: argparse.Namespace) -> Exit:
    with progress_line() as progress:
        compared = diff(
            options.old, options.new, against=options.against, **comparing.asked(options), progress=progress
        )
    if options.format == "json":
        say_data(comparisons.diff_data(compared))
    elif compared.difference or compared.looked_at or options.verbose or sys.stdout.isatty():
        say(comparisons.diff(compared, replayable=(not options.against, True)))
    if compared.difference:
        return Exit.FAILED
    return Exit.UNDECIDED if options.strict and compared.looked_at else Exit.FINE
