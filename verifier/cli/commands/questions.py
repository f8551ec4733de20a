"""Show where the readings of each question part, and how often."""

from __future__ import annotations

import argparse
from pathlib import Path

from verifier.api.comparing import questions
from verifier.cli import comparing
from verifier.cli.arguments import count
from verifier.cli.exits import Exit
from verifier.cli.jobs import job_arguments
from verifier.cli.terminal import progress_line, say, say_data
from verifier.report import comparisons
from verifier.results.comparisons import Likeness, PartlyAnswered

PLACE = 40


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path)
    parser.add_argument("--only", metavar="QUESTION", action="append", default=[], help="leave the others out")
    parser.add_argument("--brief", action="store_true", help="print only the table at the end")
    parser.add_argument("--games", metavar="N", type=count, help="play this many random games, however long they are")
    job_arguments(parser)
    comparing.add_arguments(parser)


def run(options: argparse.Namespace) -> Exit:
    interrupted = False
    try:
        with progress_line() as progress:
            answers = questions(
                options.file,
                only=options.only,
                **comparing.asked(options),
                games=options.games,
                jobs=options.jobs,
                cluster=options.cluster,
                progress=progress,
            )
    except PartlyAnswered as interruption:
        answers, interrupted = interruption.answers, True
    if options.format == "json":
        say_data(comparisons.questions_data(answers, interrupted))
    else:
        say(comparisons.questions(answers, options.brief, interrupted))
    if interrupted:
        return Exit.INTERRUPTED
    if any(answer.unclear for answer in answers.questions):
        return Exit.FAILED
    undecided = any(answer.compared.verdict is Likeness.UNDECIDED for answer in answers.questions)
    return Exit.UNDECIDED if options.strict and undecided else Exit.FINE
