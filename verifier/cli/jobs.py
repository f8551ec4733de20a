"""The flags that say who does the work."""

from __future__ import annotations

import argparse

from verifier.cli.arguments import count
from verifier.system.programs import cores


def job_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jobs", metavar="N", type=count, default=cores(), help="use this many cores (default: all)")
    parser.add_argument("--cluster", metavar="ADDRESS", help="work on the Dask cluster that has its scheduler there")
