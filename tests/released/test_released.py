"""What worked with the first release, commit 1baf8f6, still works and means the same.

The games, tables and plays in this folder are users' files of that time: never edit or format them.
"""

import dataclasses
import json
import shlex
from fractions import Fraction
from pathlib import Path

import pytest

import verifier
from tests.released import promises
from tests.support import ROOT, ruleproof

RECORDED = json.loads(promises.RECORDED.read_text(encoding="utf-8"))
SHIPPED = json.loads((promises.HERE / "shipped.json").read_text(encoding="utf-8"))
SHEETS = sorted(path.name for path in (promises.HERE / "tables/market").iterdir())


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    promises.copy_files(tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("call", promises.calls())
def test_a_call_gives_the_same_answer(call):
    old, new = RECORDED["calls"][call], promises.answer(call)
    assert promises.broken(old, new) == []
    if call.startswith("check") and old["json"] and "results" in old["json"]:
        assert new_faults(old["json"]["results"], new["json"]["results"]) == []


def new_faults(old, new):
    """Failed results of checks that the release made, and that it had neither failed nor left undecided."""
    kinds = {result["check"] for result in old}
    doubted = {(result["game"], result["check"]) for result in old if result["verdict"] != "proved"}
    failed = [result for result in new if result["verdict"] == "failed" and result["check"] in kinds]
    return [result for result in failed if (result["game"], result["check"]) not in doubted]


@pytest.mark.parametrize("play", RECORDED["plays"])
def test_a_reported_play_leads_to_the_same_position(play):
    assert promises.broken(RECORDED["plays"][play], promises.position(shlex.split(play))) == []


@pytest.mark.slow
@pytest.mark.parametrize("old", SHIPPED, ids=lambda old: f"{old['game']} {old['size']}")
def test_a_play_of_a_shipped_game_leads_to_the_same_position(old):
    path = ROOT / "spec" / old["game"] / f"{old['game']}.rules"
    game = verifier.load(path, size=old["size"], settings={"players": old["players"]})
    position = json.loads(json.dumps(dataclasses.asdict(verifier.replay(game, old["play"]))))
    assert {key: position[key] for key in old["position"]} == old["position"]


@pytest.mark.parametrize("sheet", SHEETS)
def test_a_table_holds_the_same_values(sheet):
    game = Path("tables/market.rules")
    game.write_text(game.read_text(encoding="utf-8").replace('"SHEET"', f'"market/{sheet}"'), encoding="utf-8")
    claims = [result.verdict for result in verifier.check(game).results if result.check == "always"]
    assert claims == ["proved"] * 4
    menu = ruleproof("play", game).out
    assert "rème brûlée, then \u201cdraw\u201d" in menu
    assert 'ay "stop" \u2013 5 €' in menu


def test_a_sentence_shows_cells_as_before():
    menu = ruleproof("play", "tables/look-alikes.rules").out
    assert "<2> <wood; clay> <2,5> <-> <Old Axe>" in menu
    assert "<-> <clay> <1,200> <Cut, then rest> <Saw>" in menu
    assert "<4> <wood;wood> <3> <> <Miner's Pick>" in menu


@pytest.mark.parametrize("command", RECORDED["flags"])
def test_a_command_has_its_flags(command):
    assert set(RECORDED["flags"][command]) <= set(promises.flags(command))


@pytest.mark.parametrize("name", RECORDED["python"])
def test_a_public_name_has_its_arguments_and_fields(name):
    assert name in verifier.__all__
    assert promises.broken(RECORDED["python"][name], promises.python_name(name)) == []


def test_a_program_checks_and_replays():
    report = verifier.check("games/boxed-in.rules", engine="search", progress=lambda line: None)
    (gap,) = report.failed
    assert (gap.check, gap.verdict, gap.shortest, len(gap.play)) == ("gap", verifier.Verdict.FAILED, True, 2)
    assert (Path(gap.where[0].file).name, gap.where[0].line, gap.where[0].column) == ("boxed-in.rules", 20, 1)
    assert verifier.replay("games/boxed-in.rules", gap.play).finding == "gap"
    game = verifier.load("games/pig.rules", settings={"target": 10})
    assert (game.title, game.players) == ("Pig", 2)
    assert verifier.replay(game, "roll, die(4), hold").state == {"score[1]": "4", "score[2]": "0"}
    assert verifier.explore(game).positions == 1530


def test_a_program_compares():
    (answer,) = verifier.questions("games/cave/cave.rules", only=["tie"], size="default", games=20).questions
    compared, frequency = answer.compared, answer.frequency
    assert (answer.ruling, compared.verdict) == ("shared", verifier.Likeness.DIFFER)
    assert compared.sizes[0].label.startswith("default") and compared.difference.shortest
    assert compared.difference.play and compared.difference.message and len(compared.difference.branches) == 2
    assert frequency.interval[0] <= frequency.share <= frequency.interval[1]
    assert frequency.games == 20 and frequency.size
    assert verifier.diff("games/craps.rules", "games/craps.rules").verdict == "same"


def test_a_program_works_out_odds():
    figure = verifier.odds("games/craps.rules")["wins(1)"]
    assert (figure.exact, figure.value) == (Fraction(244, 495), pytest.approx(244 / 495))
    with pytest.raises(verifier.NoOdds) as raised:
        verifier.odds("games/boxed-in.rules")
    assert raised.value.result.check == "gap"


def test_a_program_catches_mistakes():
    with pytest.raises(verifier.RulesError) as raised:
        verifier.load("games/slip.rules")
    (problem,) = raised.value.problems
    assert (problem.code, Path(problem.span.file).name) == ("unknown-name", "slip.rules")
    assert (problem.span.line, problem.span.column) == (4, 7)


def test_ctrl_c_gives_what_was_covered():
    def press(line):
        raise KeyboardInterrupt

    with pytest.raises(verifier.Interrupted) as raised:
        verifier.check("games/pig.rules", progress=press)
    assert raised.value.report.interrupted


def test_the_comparison_notices_a_broken_promise():
    old = {"results": [{"check": "gap", "verdict": "proved", "by": promises.ANY}]}
    assert not promises.broken(old, {"results": [{"check": "gap", "verdict": "proved", "by": "z3"}, {}], "more": 1})
    assert promises.broken(old, {"results": [{"check": "gap", "verdict": "undecided", "by": "z3"}]})
    assert promises.broken(old, {"results": [{"check": "gap", "verdict": "proved"}]})
    assert promises.broken(old, {"results": []})
