import json

import pytest

import verifier
from tests.jobs.work import hold_the_caller_back
from tests.support import DICEBRIDGE, one_in, ruleproof, write
from verifier.loading.rules import Rules
from verifier.syntax import text

GAME = """
game "Climb"
players 2
setting top: 3..20 = 8
state at: 0..top + 2 = 0
start turn(1)
phase turn(p: Player):
  move step by p:
    at += 1
    go turn(left_of(p))
  move jump by p:
    at += 2
    go turn(left_of(p))
  rule win when at >= top:
    end with winner p
possible last_but_one: at == top - 1
size quick: top = 4

question first_step "May you begin with a step?":
  reading yes "Yes."
  reading no "No.":
    narrow turn.step when at > 0
  ruling yes
question first_jump "May you begin with a jump?":
  reading yes "Yes."
  reading no "No.":
    narrow turn.jump when at > 0
  ruling yes
question edge "May you stop on field 7?":
  reading yes "Yes."
  reading no "No.":
    narrow turn.step when at != 6
    narrow turn.jump when at != 5
  ruling yes
question rest "What of field 3?":
  reading open "Nothing."
  reading closed "Nobody may stop there.":
    narrow turn.step when at != 2
    narrow turn.jump when at != 1
  reading stuck "Nobody moves on.":
    narrow turn.step when at != 3
    narrow turn.jump when at != 3
  ruling open
"""


def blamed(report):
    return {(frozenset(result.readings.items()), result.name or result.check, result.size) for result in report.failed}


def test_each_fault_goes_to_the_smallest_combination_that_has_it(tmp_path):
    report = verifier.check(write(tmp_path, GAME), all_readings=True)
    assert blamed(report) == {
        (frozenset({("first_step", "no"), ("first_jump", "no")}), "gap", "quick"),
        (frozenset({("first_step", "no"), ("first_jump", "no")}), "last_but_one", "quick"),
        (frozenset({("edge", "no")}), "last_but_one", "default"),
        (frozenset({("rest", "stuck")}), "gap", "quick"),
    }
    tried = {frozenset(result.readings.items()) for result in report.results}
    assert sorted(map(len, tried)) == [0] + [1] * 5 + [2] * 9
    (cramped,) = [result for result in report.results if result.readings == {"rest": "closed"}]
    assert "can happen at full size, but not at quick" in cramped.message


def test_the_report_names_whom_to_blame_and_its_plays_replay(tmp_path):
    path = write(tmp_path, GAME)
    run = ruleproof("check", path, "--all-readings", "--jobs", 1)
    assert run.code == 1
    assert "edge=no: makes last_but_one impossible at the size default" in run.out
    assert "Tried 5 other readings alone and 9 combinations: 3 to blame" in run.out
    results = json.loads(ruleproof("check", path, "--all-readings", "--jobs", 1, "--format", "json").out)["results"]
    for gap in (result for result in results if result["check"] == "gap" and result["verdict"] == "failed"):
        replayed = ruleproof("play", path, *gap["flags"], "--replay", ", ".join(gap["play"]), "--format", "json")
        assert json.loads(replayed.out)["finding"] == "gap"


def test_a_reading_that_is_asked_for_stays(tmp_path):
    fixed = {"first_step": "no", "edge": "yes", "rest": "open"}
    report = verifier.check(write(tmp_path, GAME), all_readings=True, readings=fixed)
    assert {readings for readings, _, _ in blamed(report)} == {frozenset({("first_jump", "no")})}


def test_a_reading_that_does_not_build_is_to_blame(tmp_path):
    report = verifier.check(write(tmp_path, GAME.replace("at != 6", "att != 6")), all_readings=True)
    assert {readings for readings, check, _ in blamed(report) if check == "readings"} == {frozenset({("edge", "no")})}


@pytest.mark.parametrize("command", one_in(2, [["check", "--all-readings"], ["questions"]]))
def test_the_output_does_not_depend_on_the_jobs(tmp_path, monkeypatch, command):
    """This process is held back until another has answered, so that the work really is shared."""
    path = write(tmp_path, GAME)
    alone = ruleproof(*command, path, "--format", "json", "--jobs", 1)
    answers = hold_the_caller_back(monkeypatch, until=3)
    assert ruleproof(*command, path, "--format", "json", "--jobs", 2) == alone
    assert set(answers) == {"done"}


@pytest.mark.slow
def test_a_level_bridge_makes_the_example_card_impossible():
    """The other questions are held to their rulings, or it would take ten minutes."""
    questions = Rules(text.read(DICEBRIDGE)).questions
    fixed = {name: node.ruling.reading.text for name, node in questions.items() if name != "uneven_towers"}
    report = verifier.check(DICEBRIDGE, all_readings=True, readings=fixed, jobs=2)
    assert (frozenset({("uneven_towers", "level_only")}), "every_card(two_sixes)", "default") in blamed(report)


def test_an_interrupted_run_clears_no_reading_that_it_has_half_checked(tmp_path):
    def interrupt(message):
        if message.startswith("5 of"):
            raise KeyboardInterrupt

    with pytest.raises(verifier.Interrupted) as caught:
        verifier.check(write(tmp_path, GAME), all_readings=True, progress=interrupt)
    assert {tuple(result.readings) for result in caught.value.report.results} == {(), ("edge",)}
