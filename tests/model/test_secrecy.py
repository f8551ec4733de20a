"""A secret must not show through a `state`, or `leak` would be proved by counting cards."""

import pytest

import verifier
from tests.support import ruleproof, small

TABLE = """
secret hand: 1..3? seen by 2
{word} deck: {kind} up to 3 = 1..3
action keep(card: 1..3): hand = card
move challenge in main by 1 when hand == 3: end with winner 1
"""
PILE, BAG = "pile of 1..3", "bag of 1..3"
SHOWING = [
    (PILE, "chance deal(card from deck) in main seen by 2: hand = card"),
    (PILE, "chance deal(card from deck) in main seen by nobody:"),
    (PILE, "chance deal(card from deck) in main: do keep(card)"),
    (PILE, "move give_back in main by 2 when hand != none: put hand under deck"),
    (PILE, "rule burn in main when hand == 1: deck -= 1"),
    (BAG, "chance deal(card from deck) in main seen by 2: hand = card"),
]
IN_THE_OPEN = [
    (PILE, "chance turn_up(card from deck) in main:"),
    (PILE, "move choose(card: 1..3) in main by 2 seen by 2 when size(deck) > 0: hand = card"),
    (BAG, "chance deal(card from deck) in main: hand = card"),
]


def game(folder, word, kind, step):
    return small(folder, TABLE.format(word=word, kind=kind) + step)


@pytest.mark.parametrize(("kind", "step"), SHOWING)
def test_a_stock_that_would_give_a_secret_away_must_be_secret(tmp_path, kind, step):
    with pytest.raises(verifier.RulesError) as caught:
        verifier.load(game(tmp_path, "state", kind, step))
    (problem,) = caught.value.problems
    assert problem.span.text.startswith("state deck") and "Write `secret deck`" in problem.hint
    assert verifier.load(game(tmp_path, "secret", kind, step)).title == "Small"


@pytest.mark.parametrize(("kind", "step"), IN_THE_OPEN)
def test_a_stock_that_changes_in_plain_sight_may_be_a_state(tmp_path, kind, step):
    assert verifier.load(game(tmp_path, "state", kind, step)).title == "Small"


def test_the_leak_is_then_found(tmp_path):
    deal = "chance deal(card from deck) seen by 2:\n    hand = card\n    go main"
    phases = f"start dealing\nphase dealing:\n  {deal}\nphase main:\n  move pass by 1: end with no winner"
    run = ruleproof("check", game(tmp_path, "secret", PILE, phases))
    assert run.code == 1 and "\nleak:" in run.out
