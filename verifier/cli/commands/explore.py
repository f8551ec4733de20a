"""Count a game's positions."""

from __future__ import annotations

import argparse
from dataclasses import asdict
from pathlib import Path

from verifier.cli.arguments import count, formats, load_one, memory, which_game
from verifier.cli.exits import Exit
from verifier.cli.progress import ProgressLine
from verifier.cli.terminal import complain, say, say_data
from verifier.engines.counting import COMPILED_POSITIONS, Census
from verifier.report import counts, data
from verifier.syntax.overwriting import note_output
from verifier.system.memory import collector_paused


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path)
    parser.add_argument("--graph", metavar="OUT", type=Path, help="write the state graph as .svg, .graphml or .dot")
    parser.add_argument(
        "--max-positions", metavar="N", type=count, help=f"stop there (default: {COMPILED_POSITIONS:,})"
    )
    parser.add_argument(
        "--max-memory", metavar="SIZE", type=memory, help="stop there, such as 4G (default: 40%% of what is free)"
    )
    parser.add_argument("--jobs", metavar="N", type=count, help="use this many cores (default: all)")
    formats(parser)
    which_game(parser)


def run(options: argparse.Namespace) -> Exit:
    if options.graph:
        from verifier.explore import export

        export.check_name(options.graph)
        note_output(options.graph)
    game = load_one(options).variants[0].game
    census, interrupted = Census(game, options.max_memory, options.jobs), False
    try:
        with ProgressLine() as progress, collector_paused():
            census.run(options.max_positions, progress, compiling=not options.graph)
    except KeyboardInterrupt:
        interrupted = True
    if options.graph and not interrupted:
        export.write(census.interpreter.search, options.graph)
    if census.interpreter.advice:
        complain(census.interpreter.advice)
    if options.format == "json":
        say_data(data.document(asdict(census.search.counts())))
    else:
        say(counts.explore(game.title, census.search.counts(), counts.remark(census, interrupted)))
    return Exit.INTERRUPTED if interrupted else Exit.FINE
