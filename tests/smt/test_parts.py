"""A parameter that takes a part of a large collection has a free number for each item, and no list of all parts."""

import random
from dataclasses import replace

import numpy as np
import pytest

import verifier
from tests.prove.against_search import compare, parts_by_counts
from tests.prove.budgets import budgets
from tests.smt.test_agreement import agree
from tests.support import write
from verifier import limits
from verifier.prove.successors import successors
from verifier.prove.system import System
from verifier.smt import lower
from verifier.smt.lower import Program

SMALL = """game "Small"
players 2
state hand[p: Player]: {kind} of 1..3{limit} = {first}
state table: bag of 1..3 up to 8
state wanted: 0..3 = 1
start turn(first_player)
phase turn(p: Player):
  move lay({parameters}) by p when {when}:
    hand[p] -= cards
    table += cards
    wanted = size(cards) % 4
    go turn(left_of(p))
  rule stuck otherwise:
    end with winner p
never all_laid: size(table) == 6
never six_at_once: sum(table) == 6 and size(hand[2]) == size(hand[1]) + 3
"""
HANDS = [
    {"kind": "set", "limit": "", "first": "{1, 2, 3}"},
    {"kind": "bag", "limit": " up to 4", "first": "[1, 1, 2, 3]"},
]
PARAMETERS = [
    "cards in 2 of hand[p]",
    "cards in 1..3 of hand[p]",
    "cards in any of hand[p]",
    "cards in wanted of hand[p]",
    "cards in wanted..2 of hand[p]",
    "cards in (wanted - 1) of hand[p]",
    "cards in 1..2 of (hand[p] - 1)",
    "most: 1..2, cards in 1..most of hand[p]",
    "cards in 1..2 of hand[p], best in cards",
]
WHENS = ["true", "sum(cards) % 2 == 1", "max(cards) > wanted"]


def small(folder, hand=HANDS[0], parameters=PARAMETERS[1], when="true"):
    return write(folder, SMALL.format(**hand, parameters=parameters, when=when))


@pytest.mark.parametrize("hand", HANDS, ids=["set", "bag"])
@pytest.mark.parametrize("parameters", PARAMETERS)
def test_the_moves_and_their_results_are_the_interpreters(tmp_path, hand, parameters):
    with parts_by_counts():
        for when in WHENS:
            game = verifier.load(small(tmp_path, hand, parameters, when))
            assert bool(Program(game).phases[0].steps[0].parts) == ("wanted - 1" not in parameters)
            agree(game, 25, random.Random(0))


@pytest.mark.parametrize("most", [2, 3, 6, 7, 13, 14])
@pytest.mark.parametrize("parameters", PARAMETERS[:2])
def test_play_stops_at_the_same_number_of_parts(tmp_path, monkeypatch, parameters, most):
    with parts_by_counts():
        for hand in HANDS:
            game = verifier.load(small(tmp_path, hand, parameters))
            with monkeypatch.context() as lowered:
                lowered.setattr(limits, "VALUES", most)
                agree(game, 10, random.Random(0))


@pytest.mark.parametrize("when", WHENS)
def test_search_agrees_where_z3_cannot_tell_whether_some_part_will_do(tmp_path, when):
    with budgets(moments=3, plays=False), parts_by_counts(most_tried=0):
        tally = compare(small(tmp_path, parameters="cards in any of hand[p]", when=when))
    assert any(said == "proved" for _, _, said in tally)


def test_steps_are_tried_out_where_the_only_part_is_the_empty_one(tmp_path):
    with parts_by_counts():
        system = System(Program(verifier.load(small(tmp_path, parameters="cards in 0 of hand[p]"))))
        (steps,) = successors(system, 0, np.array([system.start], system.number_type), 100)
    assert (steps.transition.name, steps.origins.tolist()) == ("turn.lay", [0])


def test_the_comparison_with_search_notices_a_part_that_is_left_out(tmp_path, monkeypatch):
    def without_the_largest(run, source, earlier, whole=lower.as_a_part):
        own = whole(run, source, earlier)
        return own and replace(own, is_there=run.terms.and_(own.is_there, run.terms.less(own.part.size, 3)))

    monkeypatch.setattr(lower, "as_a_part", without_the_largest)
    with budgets(moments=1, plays=False), parts_by_counts(), pytest.raises(AssertionError, match="wrongly proved"):
        text = small(tmp_path).read_text() + "never three_at_once: wanted == 3\n"
        compare(write(tmp_path, text.replace("start turn(first_player)", LATE)))


LATE = """state wait: 0..50 = 0
start waiting
phase waiting:
  move idle by 1 when wait < 50: wait += 1
  rule on otherwise: go turn(first_player)"""

LARGE = """game "Large"
players 1
state hand: set of 1..52 = 1..52
state laid: 0..52 = 0
state melds: 0..{melds} = 0
start turn
phase turn:
  move meld(cards in 3..4 of hand) by 1 when max(cards) - min(cards) == size(cards) - 1:
    hand -= cards
    laid += size(cards)
    melds += 1
  move stop by 1:
    end with no winner
"""


@pytest.mark.parametrize(("melds", "is_proved"), [(17, True), (16, False)])
def test_three_or_four_cards_of_a_whole_pack(tmp_path, monkeypatch, melds, is_proved):
    monkeypatch.setattr("verifier.prove.prover.Prover.sample", lambda *_: None)
    text = LARGE.format(melds=melds) + "always counted: laid + size(hand) == 52 and 3 * melds <= laid\n"
    with budgets(scale=0.05, plays=False):
        results = {result.subject: result for result in verifier.check(write(tmp_path, text), engine="z3").results}
    assert (results["impossible"].verdict == "proved") == is_proved


@pytest.mark.parametrize("parameters", ["cards: set of 1..3", "most: 1..2, cards: set of 1..3"])
@pytest.mark.parametrize(
    "when", ["all(card in hand[p] for card in cards)", "sum(cards) % 2 == 1", "max(cards) > wanted"]
)
def test_any_set_at_all_is_a_part_too(tmp_path, parameters, when):
    with parts_by_counts():
        game = verifier.load(small(tmp_path, parameters=parameters, when=when))
        assert Program(game).phases[0].steps[0].parts
        agree(game, 25, random.Random(0))
