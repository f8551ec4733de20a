"""Play a game at the terminal."""

from __future__ import annotations

import argparse
import contextlib
import importlib
import random
import sys
from dataclasses import asdict
from pathlib import Path

from verifier.cli.arguments import count, formats, load_one, which_game
from verifier.cli.exits import Exit
from verifier.cli.session import Session
from verifier.cli.terminal import say
from verifier.errors import Code, mistake
from verifier.interpreter.machine import Machine
from verifier.interpreter.plays import Playthrough
from verifier.report import data
from verifier.results.positions import position_of
from verifier.syntax import plays, text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path)
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--replay", metavar="PLAY", help='first play these steps, such as "roll, die(4)"')
    start.add_argument("--replay-file", metavar="FILE", type=Path, help="the same, with the steps in a file")
    parser.add_argument(
        "--go-on", action="store_true", help="after a replay, read more input even if it is no terminal"
    )
    parser.add_argument("--seed", metavar="N", type=int, help="for the dice (default: different each time)")
    parser.add_argument(
        "--computer", metavar="PLAYER", type=count, action="append", default=[], help="let the computer play this seat"
    )
    parser.add_argument("--own-dice", action="store_true", help="ask for the outcomes of chance")
    parser.add_argument("--show-secrets", action="store_true", help="let everyone see everything")
    formats(parser)
    which_game(parser)


def run(options: argparse.Namespace) -> Exit:
    variant = load_one(options).variants[0]
    if max(options.computer, default=0) > variant.game.players:
        hint = f"The seats are 1 to {variant.game.players}. `--set players=N` changes their number."
        raise mistake(Code.USAGE, f"there is no player {max(options.computer)}", None, hint)
    game = Playthrough(Machine(variant.game))
    written = text.normal("--replay", options.replay) if options.replay is not None else None
    written = plays.from_file(text.read(options.replay_file)) if options.replay_file else written
    game.follow(variant.game.read_play(written) if written else ())
    if options.format == "json":
        say(data.document(asdict(position_of(game))))
        return Exit.FINE
    session = Session(game, random.Random(options.seed), options.own_dice, options.show_secrets, options.computer)
    if written is None:
        session.welcome()
    else:
        session.recount()
    if written is None or options.go_on or sys.stdin.isatty():
        if sys.stdin.isatty():
            with contextlib.suppress(ImportError):
                importlib.import_module("readline")  # Where it exists, `input` then has line editing and a history.
        session.run()
    return Exit.FINE
