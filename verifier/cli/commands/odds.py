"""Work out who wins how often, how long a game lasts, and the file's own quantities."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

from verifier.api.loading import read_rules, request
from verifier.api.odds import odds_of
from verifier.cli.arguments import count, formats, job_arguments, keywords, load_one, which_game
from verifier.cli.exits import Exit
from verifier.cli.progress import ProgressLine
from verifier.cli.terminal import say, say_data
from verifier.errors import Code, mistake
from verifier.explore.search import Progress, headed
from verifier.jobs.pool import WorkerPool
from verifier.loading.rules import Loaded
from verifier.odds.effort import MAX_STEPS, POSITIONS, THINK, Effort
from verifier.odds.results import NoOdds, Odds
from verifier.odds.sweeps import requests
from verifier.report import odds
from verifier.report.odds import Run
from verifier.results.verdicts import named
from verifier.syntax.overwriting import note_output
from verifier.syntax.writing import write_atomically

_SUFFIXES = {".html": "html", ".htm": "html", ".csv": "csv", ".json": "json", ".txt": "text"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", type=Path)
    add(
        "--play",
        metavar="HOW",
        default="random",
        help="random (the default), best, worst, perfect or search; or seat by seat, such as search,random",
    )
    add("--simulate", metavar="N", type=count, help="play this many games, in place of solving the game")
    add("--only", metavar="NAME", action="append", default=[], help="work out only this figure, such as wins")
    add(
        "--sweep",
        metavar="NAME[=VALUES]",
        action="append",
        default=[],
        help="do it for each value of a setting, such as players=2..5, or for each reading of a question",
    )
    add("--max-positions", metavar="N", type=count, help=f"solve games up to this size (default: {POSITIONS:,})")
    add("--max-steps", metavar="N", type=count, default=MAX_STEPS, help=f"cut games off there (default: {MAX_STEPS:,})")
    add(
        "--think",
        metavar="N",
        type=count,
        default=THINK,
        help=f"steps that search tries per choice (default: {THINK:,})",
    )
    add("--seed", metavar="N", type=int, default=0, help="for simulated games (default: 0)")
    job_arguments(parser)
    formats(parser, "csv", "html")
    add("-o", "--output", metavar="OUT", type=Path, help="write the results to a .html, .csv, .json or .txt file")
    which_game(parser)


def run(options: argparse.Namespace) -> Exit:
    kind = _kind(options)
    if options.output:
        note_output(options.output)
    asked = {
        name: getattr(options, name) for name in ("play", "simulate", "max_positions", "max_steps", "think", "seed")
    }
    effort = Effort(
        **asked, only=tuple(options.only), lengths=kind == "html", pool=WorkerPool(options.jobs, options.cluster)
    )
    games = _games(options)
    with ProgressLine() as progress:
        runs = [_run(point, loaded, effort, progress) for point, loaded in games]
    try:
        if options.output:
            write_atomically(options.output, _written(kind, runs, games) + "\n")
    finally:  # Long work is not lost to a file that cannot be written, nor the file to a closed pipe.
        if options.output or kind == "text":
            say(*odds.lines(runs))
        else:
            say_data(_written(kind, runs, games))
    return Exit.FINE if all(isinstance(run.outcome, Odds) for run in runs) else Exit.FAILED


def _kind(options: argparse.Namespace) -> str:
    if options.output is None:
        return str(options.format)
    kind = _SUFFIXES.get(options.output.suffix.lower())
    if kind is None:
        hint = "End it in .html, .csv, .json or .txt."
        raise mistake(Code.USAGE, f"cannot tell what kind of file `{options.output}` is", None, hint)
    if options.format not in ("text", kind):
        message = f"`{options.output}` is no name for {options.format}"
        raise mistake(Code.USAGE, message, None, "Leave out `--format`: the name of the file says enough.")
    return kind


def _games(options: argparse.Namespace) -> list[tuple[dict[str, str], Loaded]]:
    """All are loaded before any is worked on, so that a mistake in the last costs no time."""
    if not options.sweep:
        return [({}, load_one(options))]
    rules = read_rules(options.file)
    base = request(**keywords(options))
    return [(point, rules.load_one(asked)) for point, asked in requests(rules, base, options.sweep)]


def _run(point: dict[str, str], loaded: Loaded, effort: Effort, progress: Progress | None) -> Run:
    try:
        return Run(point, odds_of(loaded, effort, headed(progress, named(point)) if point else progress))
    except NoOdds as refusal:
        return Run(point, refusal.result)


def _written(kind: str, runs: Sequence[Run], games: Sequence[tuple[object, Loaded]]) -> str:
    if kind == "html":
        from verifier.report.odds_page import page  # Jinja takes time to import.

        return page(runs, [loaded.variants[0].game for _, loaded in games])
    return "\n".join(odds.lines(runs)) if kind == "text" else {"json": odds.document, "csv": odds.table}[kind](runs)
