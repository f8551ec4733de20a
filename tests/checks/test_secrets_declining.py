"""Which moves may betray that their player was asked, where a secret reaches the question by a public state."""

import pytest

import verifier
from tests.prove.against_search import compare
from tests.prove.budgets import budgets
from tests.support import write
from verifier.checks.secrets.asking import moves_in_doubt

VOTE = """game "Vote"
players 2
secret card: bool = false seen by 1
state shown: bool = false
start dealing
phase dealing:
  chance deal(is_high: bool) seen by 1:
    card = is_high
    go showing
phase showing:
  move show by 1:
    shown = card
    go sorting
phase sorting:
  rule ask when shown: go asking
  rule skip otherwise: go last
phase asking:
  move answer(yes: bool) by 1:
    {answered}
    go last
phase last:
  move finish by 2: end with no winner
"""


@pytest.mark.parametrize(("answered", "is_a_leak"), [("card = yes", False), ("shown = false", True)])
def test_declining_tells_nothing_new_while_the_secret_lies_open(tmp_path, answered, is_a_leak):
    path = write(tmp_path, VOTE.format(answered=answered))
    (leak,) = (each for each in verifier.check(path).results if each.check == "leak")
    assert leak.verdict == ("failed" if is_a_leak else "proved")
    assert ("answer" in [each.step.name for each in moves_in_doubt(verifier.load(path))]) == is_a_leak


SOWING = """game "Sowing"
players 2
secret card: 1..2 = 1 seen by 1
state shown: 0..2 = 0
start dealing
phase dealing:
  chance deal(dealt: 1..2) seen by 1:
    card = dealt
    go showing
phase showing:
  move show(twice: 1..2) by 1:
    shown = card
    if shown > {least}:
      go sowing
    else:
      go {elsewhere}
phase sowing:
  move sow(field: 1..2) by 1: go asking
  move stop(field: 1..2) by 1: end with no winner
phase passing:
  rule on: go asking
phase asking:
  move close by 1:
    shown = 2
    go sowing
"""


@pytest.mark.parametrize("elsewhere", ["asking", "passing"])
@pytest.mark.parametrize(("least", "verdicts"), [(0, ("proved", "proved")), (1, ("failed", "undecided"))])
def test_a_move_that_never_comes_right_after_the_secret_has_decided_is_no_leak(tmp_path, elsewhere, least, verdicts):
    path = write(tmp_path, SOWING.format(least=least, elsewhere=elsewhere))
    assert "close" in [each.step.name for each in moves_in_doubt(verifier.load(path))]
    with budgets(moments=1, plays=False):
        assert compare(path)["leak", *verdicts] == 1


SHIELD = """game "Shield"
players 3
type Card = shield | straw
secret hand[p: Player]: set of Card seen by p
secret reply[p: Player]: bool = false
state owed: 0..1 = 0
state safe[c: Card]: bool = false
state noise: bool = false
start dealing
phase dealing:
  chance deal(card: Card) seen by 2:
    hand[2] += card
    go attack
phase last:
  move stop(n: 1..2) by 1: end with winner 1
phase attack:
  move hit(n: 1..2) by 1:
"""
DECLINE = """
    go react
phase react:
  move decline by 2 when ASKED:
    owed = 0
    reset safe
    go last
  rule skip otherwise:
    reset safe
    go last
"""
LOOP = "    for card in common(hand[2], {shield}) in order:\n      owed = 1"
WAYS = {
    "a loop": LOOP + DECLINE.replace("ASKED", "owed == 1"),
    "a loop beside another store": "    noise = size(common(hand[2], Card)) > 5\n"
    + LOOP
    + DECLINE.replace("ASKED", "owed == 1"),
    "a reset": "    safe[shield] = true\n    reset safe[min(hand[2])]" + DECLINE.replace("ASKED", "not safe[shield]"),
    "another player's pick": """    owed = if shield in hand[2] then 1 else 0
    go react
phase react then last:
  move decline by each p when owed == 1 and p == 2: reply[p] = false
  move pay(n: 1..2) by each p when owed == 1 and p == 3: owed -= 1
""",
}


@pytest.mark.parametrize("way", WAYS)
def test_declining_is_a_leak_however_the_secret_has_led_to_the_question(tmp_path, way):
    results = verifier.check(write(tmp_path, SHIELD + WAYS[way])).results
    assert {each.verdict.value for each in results if each.check == "leak"} == {"failed"}


LATER = """game "Later"
players 2
secret card: 1..2 = 1 seen by 1
start dealing
phase dealing:
  chance deal(dealt: 1..2) seen by 1:
    card = dealt
    go showing
phase showing:
  move show(mood: 1..2) by 1:
    {onward}
phase pausing:
  move go_on(mood: 1..2) by 2: resume
phase sorting(n: 1..2):
  rule high when n == 2: go asking
  rule low otherwise: go last
phase asking:
  move decline by 1: go last
phase last:
  move stop(mood: 1..2) by 2: end with no winner
"""
REMEMBERED = {
    "an argument": "go pausing then sorting(card)",
    "a phase": "if card == 2: go pausing then asking\n    else: go pausing then last",
    "a fixed argument": "if card == 2: go pausing then sorting(2)\n    else: go pausing then sorting(1)",
    "by rules": "go remembering\nphase remembering:\n  rule high when card == 2: go pausing then asking\n"
    "  rule low otherwise: go pausing then last",
}


@pytest.mark.parametrize("what", REMEMBERED)
def test_a_secret_that_decides_where_play_resumes_may_show_only_then(tmp_path, what):
    with budgets(moments=1, plays=False):
        assert compare(write(tmp_path, LATER.format(onward=REMEMBERED[what])))["leak", "failed", "undecided"] == 1


SHORT = """game "Short"
players 2
{table}
start dealing
phase dealing:
  chance deal(dealt: 1..2) seen by 1:
    {dealt}
phase last:
  move stop(mood: 1..2) by 2: end with no winner
{asking}
"""
BY_SIZE = """phase taking:
  move take(mood: 1..2) by 1:
    {taking}
    if size(hand[1]) > 1: go asking
    else: go last
phase asking:
  move decline by 1:
    reset hand
    go last"""
HAND = "secret card: 1..2 = 1 seen by 1\nsecret hand[p: Player]: set of 1..2 = {1} seen by p"
OTHER_WAYS = {
    "the size of a set": (HAND, "card = dealt\n    go taking", BY_SIZE.format(taking="hand[1] += card")),
    "the size of a copy": (HAND, "card = dealt\n    go taking", BY_SIZE.format(taking="hand[1] = 1..card")),
    "one of two picks": (
        "secret card: 1..2 = 1 seen by 1\nstate ready[p: Player]: bool = false",
        "card = dealt\n    go asking",
        "phase asking then last:\n  move decline by each p when p == 1 and card == 2: reset ready[p]\n"
        "  move confirm by each p when ready[p]: reset ready[p]",
    ),
    "a hidden roll, and no `secret`": (
        "",
        "if dealt == 2: go asking\n    else: go last",
        "phase asking:\n  move decline by 1: go last",
    ),
}


@pytest.mark.parametrize("way", OTHER_WAYS)
def test_search_finds_the_question_and_z3_does_not_deny_it(tmp_path, way):
    table, dealt, asking = OTHER_WAYS[way]
    with budgets(moments=1, plays=False):
        tally = compare(write(tmp_path, SHORT.format(table=table, dealt=dealt, asking=asking)))
    assert tally["leak", "failed", "undecided"] + tally["leak", "failed", "failed"] == 1
