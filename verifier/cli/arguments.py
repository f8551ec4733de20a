"""The commands and their flags."""

from __future__ import annotations

import argparse
from pathlib import Path

from verifier.api import EXPLORE_POSITIONS
from verifier.checks.survey import POSITIONS
from verifier.version import __version__


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name.strip() and equals and value.strip()):
        raise argparse.ArgumentTypeError(f"write it as name=value, not {text!r}")
    return name.strip(), value.strip()


def _count(text: str) -> int:
    digits = text.replace(",", "").replace("_", "")
    if not (digits.isascii() and digits.isdigit() and int(digits) > 0):
        raise argparse.ArgumentTypeError(f"write a whole number above 0, not {text!r}")
    return int(digits)


def parser() -> argparse.ArgumentParser:
    common = argparse.ArgumentParser(add_help=False)
    which = common.add_argument_group("which game")
    which.add_argument("--size", metavar="NAME", help="a size that the file declares, `default` or `all`")
    which.add_argument(
        "--set",
        metavar="NAME=VALUE",
        type=_pair,
        action="append",
        default=[],
        help="change a setting, such as players=3",
    )
    which.add_argument(
        "--reading",
        metavar="QUESTION=READING",
        type=_pair,
        action="append",
        default=[],
        help="apply this reading in place of the ruling",
    )
    which.add_argument("--without", metavar="QUESTION", action="append", default=[], help="lift one ruling")
    which.add_argument("--as-written", action="store_true", help="lift every ruling")
    common.add_argument("--format", choices=["text", "json"], default="text", help="how results are written")

    top = argparse.ArgumentParser(
        prog="ruleproof",
        description="Runs the rules of a tabletop game, and finds where they are silent, collide or cannot be met.",
        allow_abbrev=False,
    )
    top.add_argument("--version", action="version", version=f"ruleproof {__version__}")
    commands = top.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, job: str) -> argparse.ArgumentParser:
        return commands.add_parser(
            name, parents=[common], help=job, description=f"{job[0].upper()}{job[1:]}.", allow_abbrev=False
        )

    check = command("check", "look for holes in the rules, and check their properties and examples")
    check.add_argument("paths", metavar="PATH", nargs="+", type=Path, help="a rules file, or a folder of them")
    check.add_argument("--strict", action="store_true", help="exit with 3 if anything is undecided")
    check.add_argument("--engine", choices=["auto", "search"], default="auto", help="`search` leaves out random play")
    check.add_argument(
        "--max-positions",
        metavar="N",
        type=_count,
        help=f"search this far (default: {POSITIONS:,}, if that could finish)",
    )
    check.add_argument("--seed", metavar="N", type=int, default=0, help="for random play (default: 0)")
    check.add_argument("--jobs", metavar="N", type=_count, default=1, help="check this many sizes at once")
    check.add_argument("-v", "--verbose", action="store_true", help="list every verdict")

    play = command("play", "play a game at the terminal")
    play.add_argument("file", metavar="FILE", type=Path)
    start = play.add_mutually_exclusive_group()
    start.add_argument("--replay", metavar="PLAY", help='first play these steps, such as "roll, die(4)"')
    start.add_argument("--replay-file", metavar="FILE", type=Path, help="the same, with the steps in a file")
    play.add_argument("--go-on", action="store_true", help="after a replay, read more input even if it is no terminal")
    play.add_argument("--seed", metavar="N", type=int, help="for the dice (default: different each time)")
    play.add_argument("--own-dice", action="store_true", help="ask for the outcomes of chance")
    play.add_argument("--show-secrets", action="store_true", help="let everyone see everything")

    explore = command("explore", "count a game's positions")
    explore.add_argument("file", metavar="FILE", type=Path)
    explore.add_argument("--graph", metavar="OUT", type=Path, help="write the state graph as .svg, .graphml or .dot")
    explore.add_argument(
        "--max-positions",
        metavar="N",
        type=_count,
        default=EXPLORE_POSITIONS,
        help=f"stop there (default: {EXPLORE_POSITIONS:,})",
    )
    return top
