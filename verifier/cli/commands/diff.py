"""Show whether an edit has changed the game, and the shortest play that tells."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from verifier.api.comparing import diff
from verifier.cli.arguments import formats, keywords, search_arguments
from verifier.cli.exits import Exit
from verifier.cli.progress import ProgressLine
from verifier.cli.terminal import say, say_data
from verifier.report import comparisons


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", type=Path, help="the earlier version, or with --against the only file")
    parser.add_argument("new", metavar="NEW", type=Path, nargs="?", help="the later version")
    parser.add_argument("--against", metavar="GIT-REV", help="compare the file with what it was there, such as HEAD")
    parser.add_argument("-v", "--verbose", action="store_true", help="name the sizes even if all are the same")
    formats(parser)
    search_arguments(parser, "search each size this far")


def run(options: argparse.Namespace) -> Exit:
    with ProgressLine() as progress:
        compared = diff(
            options.old,
            options.new,
            against=options.against,
            **keywords(options, "max_positions", "seed"),
            progress=progress,
        )
    if options.format == "json":
        say_data(comparisons.diff_data(compared))
    elif compared.difference or compared.looked_at or options.verbose or sys.stdout.isatty():
        say(comparisons.diff(compared, replayable=(not options.against, True)))
    if compared.difference:
        return Exit.FAILED
    return Exit.UNDECIDED if options.strict and compared.looked_at else Exit.FINE
