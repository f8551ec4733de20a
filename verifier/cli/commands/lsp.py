"""Run the language server for an editor, on standard input and output."""

from __future__ import annotations

import argparse

from verifier.cli import signals
from verifier.cli.exits import Exit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="changes nothing; some editors always pass it")


def run(options: argparse.Namespace) -> Exit:
    from verifier.lsp.server import serve

    signals.exit_at_once()  # It has nothing to report, and a thread that waits for input would keep it alive.
    return Exit(serve())
