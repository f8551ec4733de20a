"""A search that looks within reach is given up early only while its positions keep multiplying."""

import pytest

import verifier
from tests.support import write
from verifier.checks import budgets
from verifier.checks.effort import Effort
from verifier.checks.exploration import Exploration

GAME = """game "Digits"
players 1
state number: 0..999999999 = 0
state turns: 0..{turns} = 0
start turn
phase turn:
  move add(digit: 0..{highest}) by first_player:
    number = ({base} * number + digit) % 1000000000
    turns += 1
  rule done when turns == {turns}:
    end with no winner
"""


@pytest.mark.parametrize(
    ("base", "highest", "turns", "goes_on"), [(10, 9, 40, False), (1, 3, 40, True), (30, 29, 5, False)]
)
def test_it_goes_on_only_if_growth_has_slowed(tmp_path, base, highest, turns, goes_on):
    game = verifier.load(write(tmp_path, GAME.format(base=base, highest=highest, turns=turns)))
    exploration = Exploration(game, Effort())
    exploration._budget = budgets.INTERPRETED._replace(positions=5_000)
    exploration.counts = exploration.counts._replace(games=1, steps=turns)
    exploration._search_on(exploration._search, None)
    assert exploration.exhausted == goes_on == (exploration.positions > 1_000)
    assert not exploration.searched_in_vain
