"""The games that ship with ruleproof: the holes in the two as they were written, published counts, and the lessons."""

import re
from functools import cache

import pytest

import verifier
from tests.support import DICEBRIDGE, DREAM_SCHOOL, ROOT, one_in, ruleproof
from verifier.explore.search import Search
from verifier.interpreter.machine import Machine

EXAMPLES = ROOT / "examples"


@pytest.mark.parametrize(("path", "title"), [(DICEBRIDGE, "Dicebridge"), (DREAM_SCHOOL, "Dream School")])
def test_the_defaults_are_for_two_players(path, title):
    game = verifier.load(path)
    assert (game.title, game.players) == (title, 2)


# The game, the one ruling that is lifted (or all), the finding, and its steps or else its phase.
HOLES = {
    "which tower gets the die": (DICEBRIDGE, None, "open-choice", {"place.stack"}),
    "two sentences on moving the bridge": (DICEBRIDGE, None, "conflict", {"shift.carry", "shift.carry_across"}),
    "unloading against the task": (DICEBRIDGE, "task_timing", "conflict", {"landed.complete", "landed.unload"}),
    "the empty supply": (DICEBRIDGE, "supply_empty", "gap", "take_die"),
    "a fall before anyone has built": (DICEBRIDGE, None, "impossible", {"fallen.forfeit"}),
    "guessing against the second die": (DREAM_SCHOOL, None, "conflict", {"moving.guess", "moving.walk"}),
    "no next card": (DREAM_SCHOOL, None, "gap", "next_card"),
    "the tie": (DREAM_SCHOOL, "tie", "open-choice", {"scoring.most_cards"}),
}


@cache
def failures(path, lifted):
    choices = {"without": [lifted]} if lifted else {"as_written": True}
    return verifier.check(
        path, size="quick", engine="search", max_positions=50_000 if lifted else 6_000, **choices
    ).failed


@pytest.mark.parametrize("hole", one_in(4, HOLES))
def test_a_hole_in_the_original_rules_is_found_and_its_play_replays(hole):
    path, lifted, kind, site = HOLES[hole]
    (found,) = [
        result
        for result in failures(path, lifted)
        if result.check == kind and (set(result.steps) == site or f"`{site}`" in result.message)
    ]
    code, out, _ = ruleproof("play", path, *found.flags, "--replay", ", ".join(found.play))
    assert code == 0
    assert f"({kind})" in out


def test_tic_tac_toe_has_the_positions_that_openspiel_counts():
    counts = verifier.explore(EXAMPLES / "tic-tac-toe.rules")
    assert (counts.positions, counts.finished, counts.complete) == (5_478, 958, True)


def by_the_reference_search(game):
    search = Search(Machine(game))
    search.run(10**6)
    return search.counts()


@pytest.mark.parametrize(("width", "height", "positions"), one_in(2, [(4, 3, 12_031), (4, 4, 161_029)]))
def test_connect_four_has_the_positions_that_tromp_counts(width, height, positions):
    game = verifier.load(EXAMPLES / "connect-four.rules", settings={"width": width, "height": height})
    counts = by_the_reference_search(game)
    assert (counts.positions, counts.complete) == (positions, True)


def test_connect_four_begins_as_oeis_a212693_does():
    counts = verifier.explore(EXAMPLES / "connect-four.rules", max_positions=25_000)
    assert counts.by_depth[:7] == [1, 7, 49, 238, 1_120, 4_263, 16_422]
    assert not counts.complete


LESSONS = {
    "boxed-in": "gap",
    "wild-mark": "open-choice",
    "last-knock": "conflict",
    "magic-mirror": "endless",
    "hot-jester": "trap",
    "paper-shield": "unused",
    "blind-marks": "leak",
    "split-pot": "always",
}


def test_every_lesson_is_listed():
    assert {path.stem for path in (EXAMPLES / "findings").glob("*.rules")} == set(LESSONS)


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_fails_with_its_finding_and_passes_once_mended(name, monkeypatch):
    monkeypatch.chdir(EXAMPLES / "findings")
    text = (EXAMPLES / "findings" / f"{name}.rules").read_text(encoding="utf-8")
    fault, mend = (command.split() for command in re.findall(r"# See the \w+: +ruleproof (.*)", text))
    assert [result.check for result in verifier.check(f"{name}.rules").failed] == [LESSONS[name]]
    assert ruleproof(*fault).code == 1
    assert ruleproof(*mend, "--strict").code == 0


@pytest.mark.parametrize(("name", "size"), [("tic-tac-toe", "default"), ("connect-four", "quick"), ("pig", "quick")])
def test_a_classic_has_no_fault_and_nothing_undecided(name, size):
    assert ruleproof("check", EXAMPLES / f"{name}.rules", "--size", size, "--strict").code == 0
