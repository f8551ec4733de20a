"""Look for holes in the rules, and check their properties and examples."""

from __future__ import annotations

import argparse
from pathlib import Path

from verifier.api.checking import check
from verifier.checks.effort import ENGINES
from verifier.checks.results import Interrupted
from verifier.checks.survey import POSITIONS
from verifier.cli.arguments import count, formats, memory, which_game
from verifier.cli.crew import crew_arguments
from verifier.cli.exits import Exit
from verifier.cli.terminal import progress_line, say
from verifier.report import data, verdicts

PLACE = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="+", type=Path, help="a rules file, or a folder of them")
    parser.add_argument("--strict", action="store_true", help="exit with 3 if anything is undecided")
    parser.add_argument("--engine", choices=ENGINES, default="auto", help="use only search, or only Z3")
    parser.add_argument(
        "--max-positions",
        metavar="N",
        type=count,
        help=f"search this far (default: {POSITIONS:,}, if that could finish)",
    )
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="for random play (default: 0)")
    crew_arguments(parser)
    parser.add_argument("--max-memory", metavar="SIZE", type=memory, help="stop a search there, such as 4G")
    parser.add_argument("--explain", action="store_true", help="print the invariants on which each proof rests")
    parser.add_argument(
        "--smt", metavar="DIR", type=Path, help="write the obligations of Z3's proofs there, as SMT-LIB"
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="list every verdict")
    formats(parser)
    which_game(parser)


def run(options: argparse.Namespace) -> Exit:
    try:
        with progress_line() as progress:
            report = check(
                *options.paths,
                size=options.size,
                settings=dict(options.set),
                readings=dict(options.reading),
                without=options.without,
                as_written=options.as_written,
                engine=options.engine,
                max_positions=options.max_positions,
                seed=options.seed,
                jobs=options.jobs,
                cluster=options.cluster,
                max_memory=options.max_memory,
                smt=options.smt,
                progress=progress,
            )
    except Interrupted as interruption:
        report = interruption.report
    say(data.check(report) if options.format == "json" else verdicts.check(report, options.verbose, options.explain))
    if report.interrupted:
        return Exit.INTERRUPTED
    if report.failed:
        return Exit.FAILED
    return Exit.UNDECIDED if options.strict and report.undecided else Exit.FINE
