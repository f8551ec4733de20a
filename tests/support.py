"""Helpers for tests that write a small game and run it."""

import io
import re
import subprocess
import sys
import textwrap
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest

from verifier.cli.main import main

ROOT = Path(__file__).parents[1]
DICEBRIDGE = ROOT / "spec/dicebridge/dicebridge.rules"
DREAM_SCHOOL = ROOT / "spec/dream-school/dream-school.rules"
SMALL_EXAMPLES = sorted(set(ROOT.glob("examples/**/*.rules")) - set(ROOT.glob("examples/games/**/*.rules")))
"""Without the library of published games, which are at their real size."""


def write(folder, text, name="game.rules"):
    path = Path(folder) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def one_in(count, cases):
    """For `parametrize`: one case in so many is a quick test, and the others are slow ones."""

    def as_slow(case):
        if hasattr(case, "marks"):
            return case._replace(marks=[*case.marks, pytest.mark.slow])
        return slow(*case) if type(case) is tuple else slow(case)

    return [as_slow(case) if at % count else case for at, case in enumerate(cases)]


class Run(NamedTuple):
    code: int
    out: str
    err: str


def ruleproof(*arguments, typed=""):
    """Runs the command in this process."""
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err), mock.patch("sys.stdin", io.StringIO(typed)):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
    return Run(code, out.getvalue(), err.getvalue())


def spawn(*arguments, **options):
    """Starts the command as a process of its own."""
    command = [sys.executable, "-m", "verifier", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def small(folder, text):
    """Writes a game of three players around some declarations. Without a `start`, it has one move, which ends it."""
    text = textwrap.dedent(text).strip("\n")
    rest = "" if re.search("^start[ :]", text, re.MULTILINE) else _ONE_MOVE
    return write(folder, f'{text}\ngame "Small"\nplayers 3\n{rest}')


_ONE_MOVE = "start main\nphase main:\n  move finish by 1: end with no winner\n"
