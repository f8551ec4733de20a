"""Colour, code pages, closed pipes, and a stranger's text in a log."""

import json
import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import ROOT, ruleproof, write
from verifier.report.inert import inert

CHECK = ("check", "--engine", "search")
ESCAPE = re.compile(r"\x1b\[[\d;]*m")
OBEYED = re.compile(r"^\s*::|##(vso|teamcity)?\[|[\x00-\x08\x0b-\x1f\x7f-\x9f]", re.MULTILINE)
NASTY = "\x1b[2J\x9b ##[warning]a ##vso[task.complete] %0A::notice::b " + "::notice::c " * 20

pytestmark = pytest.mark.usefixtures("repository")


def process(*arguments, environment=None, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    environment = os.environ | {"PYTHONPATH": str(ROOT), "TERM": "xterm"} | (environment or {})
    return subprocess.run([sys.executable, "-m", "verifier", *arguments], env=environment, **streams)


@pytest.mark.parametrize(
    ("environment", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)]
)
def test_a_terminal_gets_colour_unless_it_says_no(environment, coloured):
    ours, theirs = pty.openpty()
    process(*CHECK, "broken", environment=environment, stderr=theirs)
    shown = os.read(ours, 10_000).decode()
    os.close(ours)
    os.close(theirs)
    assert "unknown-name" in shown
    assert bool(ESCAPE.search(shown)) == coloured


def test_colour_changes_no_word_and_stays_out_of_pipes_and_data(monkeypatch):
    plain = ruleproof(*CHECK, "my games").out
    monkeypatch.setenv("FORCE_COLOR", "1")
    coloured = ruleproof(*CHECK, "my games").out
    assert "\x1b[1;31mconflict\x1b[0m" in coloured
    assert ESCAPE.sub("", coloured) == plain
    assert "\x1b" not in ruleproof(*CHECK, "my games", "--format", "json").out


@pytest.mark.parametrize(("code_page", "title"), [("cp437", "Café ?"), ("cp1251", "Cafe ?")])
def test_a_legacy_code_page_shows_what_it_can(code_page, title):
    path = Path("sound/game.rules")
    path.write_text(path.read_text("utf-8").replace("Café", "Café \u9ab0"), "utf-8")
    done = process(*CHECK, "sound", environment={"PYTHONIOENCODING": code_page})
    assert (done.returncode, done.stderr) == (0, b"")
    assert done.stdout.decode(code_page).startswith(f"Checking {title}")


def test_annotations_are_utf_8_in_any_code_page():
    done = process(*CHECK, "my games", "--format", "github", environment={"PYTHONIOENCODING": "cp1252"})
    assert "a%2Cé.rules".encode() in done.stdout


@pytest.mark.parametrize(
    ("arguments", "stream"), [((*CHECK, "my games"), "stdout"), (("--help",), "stdout"), ((*CHECK, "broken"), "stderr")]
)
def test_a_closed_pipe_ends_the_command_quietly(arguments, stream):
    reading, writing = os.pipe()
    os.close(reading)
    done = process(*arguments, environment={"PYTHONUNBUFFERED": ""}, **{stream: writing})
    os.close(writing)
    assert (done.returncode, done.stdout or b"", done.stderr or b"") == (141, b"", b"")


def test_a_closed_pipe_loses_no_report():
    reading, writing = os.pipe()
    os.close(reading)
    process(*CHECK, "my games", "--report", "json=r.json", environment={"PYTHONUNBUFFERED": "1"}, stdout=writing)
    os.close(writing)
    assert json.loads(Path("r.json").read_text())["results"]


def test_no_output_at_all_keeps_the_exit_code():
    done = process(*CHECK, "my games", preexec_fn=lambda: os.close(1))
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.parametrize("kind", ["text", "json", "sarif", "junit", "github"])
@pytest.mark.parametrize("more", ["", f'include "{NASTY}"', f"{NASTY}"], ids=["finding", "name", "line"])
def test_no_text_of_a_file_is_obeyed(kind, more):
    game = Path("my games/a,é.rules").read_text("utf-8").replace("Race", NASTY).replace("Reach", NASTY)
    write("theirs", game + more, "a\n::notice::d ##[group]\x1b.rules")
    run = ruleproof(*CHECK, "theirs", "--format", kind)
    assert run.code == (2 if more else 1)
    lines = (run.out + run.err).split("\n")
    ours = [line for line in lines if line.startswith("::error file=theirs/a%0A")]
    assert bool(ours) == (kind == "github")
    assert not OBEYED.search("\n".join(line[2:] if line in ours else line for line in lines))
    if kind == "json" and not more:
        assert "##[group]" in json.loads(run.out)["results"][0]["game"]


def test_nor_an_argument():
    run = ruleproof("check", "sound", "--a\n::notice::b\x1b[2J")
    assert run.code == 2
    assert not OBEYED.search(run.err)


@given(st.lists(st.sampled_from([":", "#", "[", "vso", " ", "\t", "\xa0", "\n", "\r", "\x85", "a"])).map("".join))
def test_inert_text_stays_so_and_loses_no_letter(text):
    assert not OBEYED.search(inert(text))
    assert re.findall("[a-z:#]", inert(text)) == re.findall("[a-z:#]", text)
