"""Count a game's positions."""

from __future__ import annotations

import argparse
from pathlib import Path

from verifier.api.exploring import EXPLORE_POSITIONS
from verifier.checks.size import collector_paused
from verifier.cli.arguments import count, formats, load_one, which_game
from verifier.cli.exits import Exit
from verifier.cli.terminal import progress_line, say
from verifier.explore.search import Search
from verifier.interpreter.machine import Machine
from verifier.report import counts, data

PLACE = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path)
    parser.add_argument("--graph", metavar="OUT", type=Path, help="write the state graph as .svg, .graphml or .dot")
    parser.add_argument(
        "--max-positions",
        metavar="N",
        type=count,
        default=EXPLORE_POSITIONS,
        help=f"stop there (default: {EXPLORE_POSITIONS:,})",
    )
    formats(parser)
    which_game(parser)


def run(options: argparse.Namespace) -> Exit:
    if options.graph:
        from verifier.explore import export

        export.check_name(options.graph)
    game = load_one(options).variants[0].game
    search, interrupted = Search(Machine(game)), False
    try:
        with progress_line() as progress, collector_paused():
            search.run(options.max_positions, progress)
    except KeyboardInterrupt:
        interrupted = True
    if options.graph and not interrupted:
        export.write(search, options.graph)
    remark = ""
    if interrupted or not search.exhausted:
        remark = (
            f"There are more: {'it was interrupted' if interrupted else 'this is as far as --max-positions allows'}."
        )
    elif search.went_beyond:
        remark = "There may be more: some plays go beyond an `open` bound or a limit. `check` shows where."
    elif search.stopped or not search.menus:
        remark = "Some plays stop at a fault. `check` shows where."
    say(
        data.explore(search.counts())
        if options.format == "json"
        else counts.explore(game.title, search.counts(), remark)
    )
    return Exit.INTERRUPTED if interrupted else Exit.FINE
