"""Versions that go alike for an umpire are not the same if a player knows, or can bring about, something else."""

import random
from collections import Counter
from fractions import Fraction

import pytest

from tests.support import ruleproof, write
from verifier import diff

DOORS = """
game "Doors"
players 2
secret prize: 1..3? seen by 1
start deal
phase deal:
  chance hide(door: 1..3) seen by 1:
    prize = door
    go between
phase between:
  move whisper(door: 1..3) by 1 seen by 1 when door == prize: go guess
phase guess:
  move pick(n: 1..3) by 2: end with winner if n == prize then 2 else 1
"""
PENNIES = """
game "Pennies"
players 2
state total: 0..2 = 0
start showing
phase showing then judging:
  move show(n: 0..1) by each p: total += n
phase judging:
  rule judge:
    let winner = if total == 1 then 1 else 2
    total = 0
    end with winner winner
"""
WHISPER = "move whisper(door: 1..3) by 1 seen by 1 when door == prize: go guess"


def compared(folder, old, *edits):
    new = old
    for before, after in edits:
        assert before in new
        new = new.replace(before, after)
    files = write(folder, old, "old.rules"), write(folder, new, "new.rules")
    one_way, back = diff(*files), diff(*files[::-1])
    assert one_way.verdict == back.verdict
    return one_way


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        ([("pick(n: 1..3)", "pick(n: 2 of 1..3)"), ("n == prize", "prize in n")], "have the same choice"),
        ([("pick(", "open("), ("n == prize", "n == 1")], "have the same choice"),
        ([("by 1 seen by 1", "by 1")], "know the same"),
        ([(WHISPER, "rule low when prize == 1: go guess\n  rule high otherwise: go guess")], "know the same"),
        (
            [("start", "state shown: 1..3?\nstart"), ("prize = door", "prize = door\n    shown = prize")],
            "know the same",
        ),
        ([("go guess", "go guess(prize)"), ("phase guess", "phase guess(shown: 1..3)")], "know the same"),
        ([("1..3? seen by 1", "1..3? seen by 2"), ("prize", "car")], "know the same"),
    ],
)
def test_another_choice_or_other_knowledge_is_never_the_same(tmp_path, edits, words):
    outcome = compared(tmp_path, DOORS, *edits)
    assert outcome.verdict == "undecided" and f"Player 2 may not {words}" in outcome.looked_at[0].covered
    assert ruleproof("diff", tmp_path / "old.rules", tmp_path / "new.rules", "--strict").code == 3


@pytest.mark.parametrize(
    "edits",
    [
        [("pick(", "open("), ("hide(", "put_away("), ("whisper", "think"), ("prize", "car")],
        [("n == prize", "prize == n")],
        [(WHISPER, "rule onward: go guess")],
        [("pick(n: 1..3)", "pick(n: 4..6)"), ("n == prize", "n - 3 == prize")],
    ],
)
def test_what_tells_nobody_anything_new_is_the_same(tmp_path, edits):
    assert compared(tmp_path, DOORS, *edits).verdict == "same"


def test_picks_that_are_made_at_once_pair_up_one_by_one(tmp_path):
    assert compared(tmp_path, PENNIES, ("show(", "lay(")).verdict == "same"
    only_the_first_counts = [("show(", "lay("), ("total += n", "total += if p == 1 then n else 0")]
    assert compared(tmp_path, PENNIES, *only_the_first_counts).verdict == "undecided"


def clue_game(name, weights, wins):
    """A clue whose chances depend on a hidden card, and then a guess."""
    return f"""
        game "Clue"
        players 2
        secret card: 1..2? seen by 1
        start deal
        phase deal:
          chance draw(c: 1..2) seen by 1:
            card = c
            go clue
        phase clue:
          chance {name}_hint(h: 1..2) weight {weights}[2 * card + h - 2]: go guess
        phase guess:
          move {name}_say(n: 1..3) by 2: end with winner if {wins}[3 * card + n - 3] == 1 then 2 else 1
        """


def best_chance(weights, wins):
    def chance(card, hint):
        return Fraction(weights[2 * card + hint], 2 * sum(weights[2 * card : 2 * card + 2]))

    return sum(max(sum(chance(c, h) * wins[3 * c + n] for c in (0, 1)) for n in range(3)) for h in (0, 1))


@pytest.mark.slow
def test_the_best_guesser_does_as_well_in_any_two_games_that_are_called_the_same(tmp_path):
    dice, seen = random.Random(0), Counter()
    for _ in range(120):
        old = [dice.choice((1, 1, 3)) for _ in range(4)], [dice.randint(0, 1) for _ in range(6)]
        new = list(old[0]), list(old[1])
        part = new[dice.randrange(2)]
        part[dice.randrange(len(part))] = dice.choice(part)
        files = [write(tmp_path, clue_game(name, *own), f"{name}.rules") for name, own in (("a", old), ("b", new))]
        verdict = diff(*files).verdict.value
        assert verdict == "same" or old != new
        seen[verdict, best_chance(*old) == best_chance(*new)] += 1
    assert not seen["same", False] and seen["undecided", False] >= 5 and seen["same", True] >= 40
