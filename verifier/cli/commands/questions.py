"""Show where the readings of each question part, and how often."""

from __future__ import annotations

import argparse
from pathlib import Path

from verifier.api.comparing import questions
from verifier.cli.arguments import count, formats, job_arguments, keywords, search_arguments
from verifier.cli.exits import Exit
from verifier.cli.progress import ProgressLine
from verifier.cli.terminal import say, say_data
from verifier.report import comparisons
from verifier.results.comparisons import Likeness, PartlyAnswered


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path)
    parser.add_argument("--only", metavar="QUESTION", action="append", default=[], help="leave the others out")
    parser.add_argument("--brief", action="store_true", help="print only the table at the end")
    parser.add_argument("--games", metavar="N", type=count, help="play this many random games, however long they are")
    job_arguments(parser)
    formats(parser)
    search_arguments(parser, "search each size this far")


def run(options: argparse.Namespace) -> Exit:
    interrupted, line = False, ProgressLine()
    as_they_come = options.format == "text" and not options.brief
    so_far = (lambda answers: line.say(comparisons.latest(answers))) if as_they_come else None
    try:
        with line as progress:
            asked = keywords(options, "only", "max_positions", "seed", "games", "jobs", "cluster")
            answers = questions(options.file, **asked, progress=progress, so_far=so_far)
    except PartlyAnswered as interruption:
        answers, interrupted = interruption.answers, True
    if options.format == "json":
        say_data(comparisons.questions_data(answers, interrupted))
    else:
        say(*comparisons.overview(answers, interrupted))
    if interrupted:
        return Exit.INTERRUPTED
    if any(answer.unclear for answer in answers.questions):
        return Exit.FAILED
    undecided = any(answer.compared.verdict is Likeness.UNDECIDED for answer in answers.questions)
    return Exit.UNDECIDED if options.strict and undecided else Exit.FINE
