"""`ruleproof check` and `explore` at the command line: exit codes, text, JSON and Ctrl-C."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys

import pytest

from tests.support import ROOT, one_in, ruleproof, small, write
from verifier.cli.dispatch import parser
from verifier.errors import Code

PIG = ROOT / "examples/pig.rules"
BOXED_IN = ROOT / "examples/findings/boxed-in.rules"
OPEN = "state coins: 0..2 open = 0\nmove earn in main by 1: coins += 1"


@pytest.mark.parametrize(
    ("text", "flags", "code"),
    [
        ("", ["--strict"], 0),
        ("never over: game_over", [], 1),
        ("never over: game_ovr", [], 2),
        ("", ["--set", "players"], 2),
        ("", ["--max-positions", "0"], 2),
        (OPEN, [], 0),
        (OPEN, ["--strict"], 3),
        (OPEN + "\nnever over: game_over", ["--strict"], 1),
    ],
)
def test_the_exit_code(tmp_path, text, flags, code):
    assert ruleproof("check", small(tmp_path, text), "--engine", "search", *flags).code == code


def test_a_fault_of_our_own_exits_with_4_and_shows_no_traceback(monkeypatch):
    monkeypatch.delenv("RULEPROOF_TRACEBACK")
    monkeypatch.setattr("verifier.interpreter.machine.Machine.start", lambda _: 1 / 0)
    code, _, err = ruleproof("check", BOXED_IN, "--jobs", 1)
    assert code == 4
    assert "internal error" in err and "Traceback" not in err


def test_a_finding_has_its_place_its_play_its_reason_and_a_command_that_works():
    code, out, err = ruleproof("check", BOXED_IN)
    assert (code, err) == (1, "")
    assert re.search(r"boxed-in.rules:\d+:1:\n", out)
    assert "| phase turn(player: Player):" in out
    assert "1. Player 1: enter on square 1   pawn[1]: none -> 1" in out
    assert re.search(r"Not allowed: it needs `pawn\[player\] == none`", out)
    replayed = ruleproof(*shlex.split(re.search("Replay: ruleproof (.*)", out)[1]))
    assert replayed.code == 0 and "(gap)" in replayed.out


def test_a_fault_is_shown_once_for_all_sizes_and_arguments(tmp_path):
    path = small(tmp_path, "setting n = 1\nsize more: n = 2..3\nnever over(p: Player): game_over")
    out = ruleproof("check", path, "--jobs", 1).out
    assert out.count("Replay:") == 1
    assert "The same goes for over(2) and over(3)." in out


def test_json_has_a_result_for_every_kind_of_finding():
    code, out, _ = ruleproof("check", BOXED_IN, "--format", "json")
    document = json.loads(out)
    results = {result["check"]: result for result in document["results"]}
    assert (code, document["format"]) == (1, 1)
    assert results.keys() >= {"gap", "conflict", "open-choice", "contested", "endless", "impossible", "trap", "leak"}
    assert results["conflict"]["verdict"] == "proved" and results["conflict"]["play"] is None
    expected = {"size": "default", "settings": {"players": 2}, "name": None, "verdict": "failed", "by": "search"}
    expected |= {"play": ["enter(1)", "enter(2)"], "shortest": True}
    assert results["gap"].items() >= expected.items()
    assert [(place["line"], place["column"]) for place in results["gap"]["where"]] == [(20, 1)]


def test_errors_come_as_json_too(tmp_path):
    path = small(tmp_path, "def a = tru")
    code, out, _ = ruleproof("check", path, "--format", "json")
    (error,) = json.loads(out)["errors"]
    assert (code, error["code"], error["hint"]) == (2, "unknown-name", "Did you mean `true`?")
    assert error["where"] == [{"file": str(path), "line": 1, "column": 9}]


def test_a_search_that_is_cut_short_proves_nothing_about_the_rest():
    out = ruleproof("check", PIG, "--size=quick", "--engine=search", "--max-positions=40", "--format=json").out
    results = [r for r in json.loads(out)["results"] if r["check"] in ("gap", "trap", "impossible", "always")]
    assert [result["verdict"] for result in results] == ["undecided"] * 4
    assert all("the nearest 40 positions" in result["covered"] for result in results)


def test_explore_counts_in_text_and_json(tmp_path):
    path = small(tmp_path, "state n: 0..2 = 0\nmove add in main by 1 when n < 2: n += 1")
    assert ruleproof("explore", path).out.startswith("Small: 6 positions, 3 of them finished, and 5 transitions\n")
    expected = {"format": 1, "positions": 6, "finished": 3, "transitions": 5, "by_phase": {"main": 3}, "complete": True}
    assert json.loads(ruleproof("explore", path, "--format", "json").out).items() >= expected.items()
    assert not json.loads(ruleproof("explore", path, "--format", "json", "--max-positions", 4).out)["complete"]


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal and signals")
@pytest.mark.parametrize("command", one_in(2, [["check", "--size", "default", "--engine", "search"], ["explore"]]))
def test_ctrl_c_prints_what_was_covered(command):
    import pty

    ours, theirs = pty.openpty()
    arguments = [sys.executable, "-m", "verifier", *command, "examples/connect-four.rules", "--jobs", "1"]
    process = subprocess.Popen(arguments, cwd=ROOT, stdout=subprocess.PIPE, stderr=theirs, text=True)
    os.close(theirs)
    progress = b""
    while b"positions" not in progress:
        progress += os.read(ours, 1000)
    process.send_signal(signal.SIGINT)
    out, _ = process.communicate(timeout=300)
    os.close(ours)
    assert process.returncode == 130
    assert re.search(r"[\d,]{5,} positions", out) and "interrupted" in out


def test_the_manual_has_every_command_flag_code_and_key():
    pages = {page.name: page.read_text(encoding="utf-8") for page in (ROOT / "docs").glob("*.md")}
    manual, own = "".join(pages.values()), pages["commands.md"]
    (commands,) = (action.choices for action in parser()._actions if action.dest == "command")
    assert [name for name in commands if f"`{name}" not in own] == []
    flags = [action.option_strings for each in commands.values() for action in each._actions]
    assert [names for names in flags if names and not any(name in manual for name in names)] == []
    assert [code for code in Code if f"`{code}`" not in own] == []
    document = json.loads(ruleproof("check", BOXED_IN, "--format", "json").out)
    assert [key for key in (*document, *document["results"][0]) if f"`{key}`" not in own] == []


def test_the_lines_of_a_finding_stand_in_the_order_of_the_file(tmp_path):
    path = small(tmp_path, 'state n: 0..1 = 0\nmove add in main by 1:\n  "Add one."\n  n += 1')
    out = ruleproof("check", path, "--engine", "search").out
    assert re.findall(r"^ +(\d+) \|", out, re.MULTILINE) == ["2", "3", "4"]


@pytest.mark.parametrize(
    ("sizes", "flags", "remark"),
    [
        ("", (), "not checked for 3 to 5 players. Add `size more: players = 3..5`."),
        ("size four: players = 4", (), "not checked for 3 or 5 players. Add `size more: players = 3..5`."),
        ("size crowd on request: players = 3..5", (), "not checked for 3 to 5 players. Use --size all."),
        ("size crowd on request: players = 3..5", ("--size", "all"), None),
        ("", ("--set", "players=3"), None),
    ],
)
def test_the_numbers_of_players_that_were_not_checked_are_named(tmp_path, sizes, flags, remark):
    rules = f'game "Deal"\nplayers 2..5\nstart deal\nphase deal:\n  rule stop: end with no winner\n{sizes}\n'
    out = ruleproof("check", write(tmp_path, rules), *flags).out
    assert remark in out if remark else "not checked" not in out


def test_explore_imports_no_other_analysis_and_no_library_for_looks():
    script = "import sys; from verifier.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", script, "explore", BOXED_IN], cwd=ROOT, capture_output=True, text=True)
    needless = re.compile(r"rich|jinja2|numpy|scipy|verifier\.(checks|compare|results|book|prove|jobs)\b")
    assert "verifier.explore.search" in run.stdout
    assert [name for name in run.stdout.split() if needless.match(name)] == []
