"""Work out who wins how often, how long a game lasts, and the file's own quantities."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from verifier.api.loading import request
from verifier.api.odds import odds_of
from verifier.cli.arguments import count, formats, load_one, which_game
from verifier.cli.exits import Exit
from verifier.cli.jobs import job_arguments
from verifier.cli.terminal import progress_line, say, say_data
from verifier.errors import Code, mistake
from verifier.explore.search import Progress
from verifier.jobs.pool import WorkerPool
from verifier.loading.rules import Loaded, Rules
from verifier.odds.effort import MAX_STEPS, POSITIONS, THINK, Effort
from verifier.odds.results import NoOdds, Odds
from verifier.syntax import text
from verifier.syntax.overwriting import note_output
from verifier.syntax.writing import write_atomically

if TYPE_CHECKING:
    from verifier.report.odds import Run

PLACE = 70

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
    from verifier.report import odds

    kind = _kind(options)
    if options.output:
        note_output(options.output)
    effort = Effort(
        *(options.play, options.simulate, tuple(options.only), options.max_positions, options.max_steps),
        *(options.think, options.seed, kind == "html", WorkerPool(options.jobs, options.cluster)),
    )
    games = _games(options)
    with progress_line() as progress:
        runs = [_run(point, loaded, effort, progress) for point, loaded in games]
    try:
        if options.output:
            write_atomically(options.output, _written(kind, runs) + "\n")
    finally:  # Long work is not lost to a file that cannot be written, nor the file to a closed pipe.
        if options.output or kind == "text":
            say(odds.text(runs), colour=True)
        else:
            say_data(_written(kind, runs))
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
    if not options.sweep or options.file.is_dir():
        return [({}, load_one(options))]
    from verifier.odds.sweeps import requests

    rules = Rules(text.read(options.file))
    base = request(options.size, dict(options.set), dict(options.reading), options.without, options.as_written)
    return [(point, rules.load_one(asked)) for point, asked in requests(rules, base, options.sweep)]


def _run(point: dict[str, str], loaded: Loaded, effort: Effort, progress: Progress | None) -> Run:
    from verifier.report.odds import Run

    at = "".join(f"{name}={value}: " for name, value in point.items())
    try:
        return Run(point, odds_of(loaded, effort, (lambda message: progress(at + message)) if progress else None))
    except NoOdds as refusal:
        return Run(point, refusal.result)


def _written(kind: str, runs: Sequence[Run]) -> str:
    from verifier.report import odds, odds_page

    return {"text": odds.text, "json": odds.document, "csv": odds.table, "html": odds_page.page}[kind](runs)
