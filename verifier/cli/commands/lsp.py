"""Run the language server for an editor, on standard input and output."""

from __future__ import annotations

import argparse
import importlib.util

from verifier.cli import signals
from verifier.cli.exits import Exit
from verifier.errors import Code, mistake


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="changes nothing; some editors always pass it")


def run(options: argparse.Namespace) -> Exit:
    if not importlib.util.find_spec("pygls"):
        hint = "Install ruleproof with its extra `lsp`, or run `pip install pygls`."
        raise mistake(Code.USAGE, "the language server needs the package `pygls`", None, hint)
    from verifier.lsp.server import serve

    signals.exit_at_once()  # It has nothing to report, and a thread that waits for input would keep it alive.
    return Exit(serve())
