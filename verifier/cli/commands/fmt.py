"""Lay out rules files in the usual way, changing nothing but white space."""

from __future__ import annotations

import argparse
import difflib
from pathlib import Path

from verifier.cli.exits import Exit
from verifier.cli.terminal import say
from verifier.errors import Code, Problem, RulesError, counted, mistake
from verifier.syntax import files, text
from verifier.syntax.project import real


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="+", type=Path, help="a rules file, or a folder of them")
    parser.add_argument("--check", action="store_true", help="change nothing, and exit with 1 if a file would change")
    parser.add_argument("--diff", action="store_true", help="the same, and show each change")


def run(options: argparse.Namespace) -> Exit:
    problems: list[Problem] = []
    paths: dict[Path, Path] = {}
    for given in options.paths:
        try:
            paths |= {real(path): path for path in _named(given)}
        except RulesError as error:
            problems += error.problems
    only_look = options.check or options.diff
    changed = tidy = 0
    for path in paths.values():
        try:
            differs = _lay_out(path, only_look, options.diff)
        except RulesError as error:
            problems += error.problems
        else:
            changed, tidy = changed + differs, tidy + (not differs)
    if changed or tidy:
        say(f"{counted(changed, 'file')} {'would change' if only_look else 'changed'}, {tidy:,} already tidy.")
    if problems:
        raise RulesError(*problems)
    return Exit.FAILED if changed and only_look else Exit.FINE


def _named(given: Path) -> list[Path]:
    found = files.rules_files(given) if given.is_dir() else [given]
    if not found:
        raise mistake(Code.FILE, f"there is no rules file under `{given}`", None, "Their names end in `.rules`.")
    return found


def _lay_out(path: Path, only_look: bool, show: bool) -> bool:
    from verifier.syntax.formatting import formatted

    saved = text.read_saved(path)
    new = formatted(str(path), saved.text)
    if new == saved.text:
        return False
    if not only_look:
        saved.write(new)
    if show:
        say("\n".join(difflib.unified_diff(saved.text.split("\n"), new.split("\n"), str(path), str(path), lineterm="")))
    else:
        say(f"{'would change' if only_look else 'changed'} {path}")
    return True
