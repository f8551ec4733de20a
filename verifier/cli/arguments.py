"""The flags that several commands share."""

from __future__ import annotations

import argparse
import re
from typing import Any

from verifier.api.loading import read_rules, request
from verifier.cli.terminal import complain
from verifier.loading.rules import Loaded
from verifier.system.programs import cores


def pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name.strip() and equals and value.strip()):
        raise argparse.ArgumentTypeError(f"write it as name=value, not {text!r}")
    return name.strip(), value.strip()


def count(text: str) -> int:
    digits = text.replace(",", "").replace("_", "")
    if not (digits.isascii() and digits.isdigit() and int(digits) > 0):
        raise argparse.ArgumentTypeError(f"write a whole number above 0, not {text!r}")
    return int(digits)


_UNITS = {"k": 2**10, "m": 2**20, "g": 2**30, "t": 2**40}


def memory(text: str) -> int:
    """`512M` or `4GB` in bytes. A bare number counts megabytes."""
    digits, unit = text.lower().rstrip("kmgtib "), text.lower().lstrip("0123456789,_ ")[:1] or "m"
    if unit not in _UNITS:
        raise argparse.ArgumentTypeError(f"write it like 512M or 4G, not {text!r}")
    return count(digits) * _UNITS[unit]


def duration(text: str) -> float:
    """`10s`, `5min` or `1.5h` in seconds. A bare number counts seconds."""
    found = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?(|s|sec|m|min|h)", text.strip().lower())
    if not found or not float(found[1]):
        raise argparse.ArgumentTypeError(f"write it like 10s, 5min or 1h, not {text!r}")
    return float(found[1]) * {"m": 60, "h": 3600}.get(found[2][:1], 1)


def which_game(parser: argparse.ArgumentParser) -> None:
    which = parser.add_argument_group("which game")
    which.add_argument("--size", metavar="NAME", help="a size that the file declares, `default` or `all`")
    which.add_argument(
        "--set",
        metavar="NAME=VALUE",
        type=pair,
        action="append",
        default=[],
        help="change a setting, such as players=3",
    )
    which.add_argument(
        "--reading",
        metavar="QUESTION=READING",
        type=pair,
        action="append",
        default=[],
        help="apply this reading in place of the ruling",
    )
    which.add_argument("--without", metavar="QUESTION", action="append", default=[], help="lift one ruling")
    which.add_argument("--as-written", action="store_true", help="lift every ruling")


def formats(parser: argparse.ArgumentParser, *more: str) -> None:
    parser.add_argument("--format", choices=["text", "json", *more], default="text", help="how results are written")


def job_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jobs", metavar="N", type=count, default=cores(), help="use this many cores (default: all)")
    parser.add_argument("--cluster", metavar="ADDRESS", help="work on the Dask cluster that has its scheduler there")


def search_arguments(parser: argparse.ArgumentParser, how_far: str) -> None:
    """Those of `check`, `questions` and `diff`."""
    parser.add_argument("--strict", action="store_true", help="exit with 3 if anything is undecided")
    parser.add_argument("--max-positions", metavar="N", type=count, help=how_far)
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="for random play (default: 0)")
    which_game(parser)


def keywords(options: argparse.Namespace, *more: str) -> dict[str, Any]:
    """The flags of `which_game`, and some `more`, as the functions of the API take them."""
    same_name = {name: getattr(options, name) for name in ("size", "without", "as_written", *more)}
    return same_name | {"settings": dict(options.set), "readings": dict(options.reading)}


def load_one(options: argparse.Namespace) -> Loaded:
    loaded = read_rules(options.file).load_one(request(**keywords(options)))
    for remark in loaded.remarks:
        complain(remark)
    return loaded
