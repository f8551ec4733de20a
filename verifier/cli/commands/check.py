"""Look for holes in the rules, and check their properties and examples."""

from __future__ import annotations

import argparse
import contextlib
import sys
from pathlib import Path

from verifier.api.checking import check
from verifier.api.loading import request
from verifier.book import vetting
from verifier.checks.effort import ENGINES
from verifier.checks.exploration import POSITIONS
from verifier.cli import reports
from verifier.cli.arguments import duration, job_arguments, keywords, memory, search_arguments
from verifier.cli.exits import Exit
from verifier.cli.progress import ProgressLine
from verifier.report import combinations, summary
from verifier.report.faults import FaultWriter
from verifier.report.layout import paragraphs
from verifier.results.verdicts import Interrupted, Report
from verifier.syntax.overwriting import note_output

_PASSED_ON = ("all_readings", "engine", "max_positions", "seed", "jobs", "cluster", "max_memory", "smt", "time")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="+", type=Path, help="a rules file, or a folder of them")
    parser.add_argument("--all-readings", action="store_true", help="try every other reading, alone and in pairs")
    parser.add_argument("--engine", choices=ENGINES, default="auto", help="use only search, or only Z3")
    job_arguments(parser)
    parser.add_argument("--max-memory", metavar="SIZE", type=memory, help="let each job use this much, such as 4G")
    parser.add_argument("--time", metavar="TIME", type=duration, help="look for about this long, such as 10s or 1h")
    parser.add_argument("--explain", action="store_true", help="print the invariants on which each proof rests")
    parser.add_argument(
        "--smt", metavar="DIR", type=Path, help="write the obligations of Z3's proofs there, as SMT-LIB"
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="list every verdict, and show faults in full")
    parser.add_argument("--watch", action="store_true", help="check again whenever a file is saved")
    reports.add_arguments(parser)
    search_arguments(parser, f"search this far (default: {POSITIONS:,}, if that could finish)")


def run(options: argparse.Namespace) -> Exit:
    for _, path in options.report_files:
        note_output(path)
    if options.watch:
        from verifier.cli.watch import watch

        return watch(options.paths, sys.argv[1:])
    writer, line = FaultWriter(options.verbose), ProgressLine()

    def so_far(report: Report) -> None:
        line.say(writer.new_in(report) or summary.heading(report))

    try:
        with line as progress:
            listener = so_far if options.format == "text" else None
            report = check(*options.paths, **keywords(options, *_PASSED_ON), progress=progress, so_far=listener)
    except Interrupted as interruption:
        report = interruption.report
    reports.warn_of_shortages(report, options.max_memory)
    if options.all_readings:
        end = combinations.summary(report, options.verbose)
    else:
        end = summary.summary(report, options.verbose, options.explain)
        with contextlib.suppress(MemoryError):  # The report must not be lost for the sake of a cache.
            _keep_for_books(report, options)
    reports.show(report, options, paragraphs((writer.new_in(report), writer.shorter_plays(report), end)))
    if report.interrupted:
        return Exit.INTERRUPTED
    if report.failed:
        return Exit.FAILED
    return Exit.UNDECIDED if options.strict and report.undecided else Exit.FINE


def _keep_for_books(report: Report, options: argparse.Namespace) -> None:
    efforts = (getattr(options, name) for name in _PASSED_ON if name not in ("engine", "jobs", "cluster"))
    vetting.keep(report, request(**keywords(options)), is_usual=options.engine == "auto" and not any(efforts))
