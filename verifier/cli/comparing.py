"""The flags that `questions` and `diff` share."""

from __future__ import annotations

import argparse
from typing import Any

from verifier.cli.arguments import count, formats, which_game


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--strict", action="store_true", help="exit with 3 if anything is undecided")
    parser.add_argument("--max-positions", metavar="N", type=count, help="search each size this far")
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="for random play (default: 0)")
    formats(parser)
    which_game(parser)


def asked(options: argparse.Namespace) -> dict[str, Any]:
    return {
        "size": options.size,
        "settings": dict(options.set),
        "readings": dict(options.reading),
        "without": options.without,
        "as_written": options.as_written,
        "max_positions": options.max_positions,
        "seed": options.seed,
    }
