"""Writing the outcome of a check, or the mistakes that prevented it, in each format that the call asks for."""

from __future__ import annotations

import argparse
import contextlib
import importlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from verifier.cli.arguments import formats, pair
from verifier.cli.terminal import command_the_runner, complain, say, say_data
from verifier.errors import Problem, RulesError, listed
from verifier.report import problems
from verifier.syntax.project import real
from verifier.syntax.writing import write_atomically

if TYPE_CHECKING:
    from verifier.results.verdicts import Report

_FOR_FILES = ("json", "sarif", "junit")
_REPORT_SUFFIXES = (".json", ".sarif", ".xml", ".html", ".htm")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    formats(parser, "sarif", "junit", "github")
    parser.add_argument(
        "--report",
        metavar="FORMAT=FILE",
        type=_report_file,
        action="append",
        default=[],
        dest="report_files",
        help=f"also write {listed(_FOR_FILES, 'or')} to a file",
    )
    parser.add_argument(
        "--html",
        metavar="OUT",
        type=lambda file: ("html", Path(file)),
        action="append",
        dest="report_files",
        help="also write one page on which each finding can be stepped through",
    )


def _report_file(text: str) -> tuple[str, Path]:
    kind, file = pair(text)
    if kind not in _FOR_FILES:
        raise argparse.ArgumentTypeError(f"a report is {listed(_FOR_FILES, 'or')}, not {kind!r}")
    return kind, Path(file)


def warn_of_shortages(report: Report, max_memory: int | None = None) -> None:
    """Says on standard error why the check covered less than it could have."""
    for advice in dict.fromkeys(size.advice for game in report.games for size in game.sizes if size.advice):
        complain(advice)
    if report.ran_out_of_memory:
        remedy = "Raise `--max-memory`" if max_memory else "Free some memory, or lift the limit on it,"
        complain(f"Memory ran short, so the check stopped early. {remedy} to cover more.")


def show(report: Report, options: argparse.Namespace, lines: Sequence[str]) -> None:
    """`lines` are the report for a terminal.

    A closed pipe does not keep the files from being written, nor an unwritable file the results from showing.
    """
    try:
        if options.format == "github":
            command_the_runner(_writer("github").check(report, options.strict))
        if options.format in _FOR_FILES:
            say_data(_writer(options.format).check(report, options.strict))
        else:
            say(*lines)
    finally:
        _write_each({path: _writer(kind).check(report, options.strict) for kind, path in options.report_files})


def show_problems(found: Sequence[Problem], options: argparse.Namespace) -> None:
    """For any command. The text always goes to standard error, so that a log shows why a step failed."""
    wanted = getattr(options, "format", None)
    try:
        complain(*problems.problems(found))
        if wanted in _FOR_FILES:
            say_data(_writer(wanted).errors(found))
        elif wanted == "github":
            command_the_runner(_writer("github").errors(found))
    finally:
        files = getattr(options, "report_files", ())
        _write_each({path: _writer(kind).errors(found) for kind, path in files if not _may_be_an_input(path)})


def _writer(kind: str) -> ModuleType:
    """The module for a format. Each has `check(report, strict)` and `errors(problems)`."""
    name = {"json": "data", "html": "page"}.get(kind, kind)
    return importlib.import_module(f"verifier.report.{name}")


def _write_each(documents: Mapping[Path, str]) -> None:
    """One that cannot be written does not leave the others out of date."""
    unwritten: list[Problem] = []
    for path, document in documents.items():
        try:
            write_atomically(path, document + "\n")
        except RulesError as error:
            unwritten += error.problems
    if unwritten:
        raise RulesError(*unwritten)


def _may_be_an_input(path: Path) -> bool:
    """A mistake may have stopped the run before it came to a table or a draft. So only a report is replaced then."""
    with contextlib.suppress(OSError, ValueError):
        if path.is_file() and real(path).suffix.lower() not in _REPORT_SUFFIXES:
            with path.open("rb") as file:
                return file.read(1) not in (b"", b"{", b"<")
    return False
