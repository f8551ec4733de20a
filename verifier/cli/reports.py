"""Writing the outcome of a check, or the mistakes that prevented it, in each format that the call asks for."""

from __future__ import annotations

import argparse
import contextlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from verifier.cli.arguments import formats, pair
from verifier.cli.terminal import command_the_runner, complain, say, say_data
from verifier.errors import Problem, RulesError, listed
from verifier.report import data, problems, verdicts
from verifier.results.facts import Shortage
from verifier.results.verdicts import Report
from verifier.syntax.project import real
from verifier.syntax.writing import write_atomically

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
    if Shortage.MEMORY in report.shortages:
        remedy = "Raise `--max-memory`" if max_memory else "Free some memory, or lift the limit on it,"
        complain(f"Memory ran short, so the check stopped early. {remedy} to cover more.")


def show(report: Report, options: argparse.Namespace, text: str | None = None) -> None:
    """`text` takes the place of the usual report for a terminal.

    A closed pipe does not keep the files from being written, nor an unwritable file the results from showing.
    """
    try:
        if options.format == "github":
            from verifier.report import github, notices

            command_the_runner(github.commands(notices.of_report(report, options.strict)))
        if options.format in _FOR_FILES:
            say_data(_of_report(options.format, report, options.strict))
        else:
            say(text or verdicts.check(report, options.verbose, options.explain), colour=True)
    finally:
        _write_each({path: _of_report(kind, report, options.strict) for kind, path in options.report_files})


def show_problems(found: Sequence[Problem], options: argparse.Namespace) -> None:
    """For any command. The text always goes to standard error, so that a log shows why a step failed."""
    wanted = getattr(options, "format", None)
    try:
        complain(problems.problems(found))
        if wanted in _FOR_FILES:
            say_data(_of_problems(wanted, found))
        elif wanted == "github":
            from verifier.report import github, notices

            command_the_runner(github.commands(notices.of_problems(found), problems.MOST))
    finally:
        files = getattr(options, "report_files", ())
        _write_each({path: _of_problems(kind, found) for kind, path in files if not _may_be_an_input(path)})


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


def _of_report(kind: str, report: Report, strict: bool) -> str:
    if kind == "json":
        return data.check(report)
    if kind == "html":
        from verifier.report import page

        return page.check(report)
    from verifier.report import junit, sarif

    return (sarif.check if kind == "sarif" else junit.check)(report, strict)


def _of_problems(kind: str, found: Sequence[Problem]) -> str:
    if kind == "json":
        return data.errors(found)
    if kind == "html":
        from verifier.report import page

        return page.errors(found)
    from verifier.report import junit, sarif

    return (sarif.errors if kind == "sarif" else junit.errors)(found)
