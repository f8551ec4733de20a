"""Z3 never contradicts exhaustive search on small random games."""

import random

import pytest
from hypothesis import given, settings

from tests.generated.games import games, make_game
from tests.prove.against_search import compare
from tests.prove.budgets import budgets
from tests.support import write

FED = {"moments": 600, "claim": 2_000_000, "trap": 2_000_000, "play": 200_000}
# With next to no samples, most guesses are false and most faults unseen, so induction alone must refuse them.
STARVED = {"moments": 3, "claim": 500_000, "trap": 500_000, "play": 100_000}


@pytest.fixture(autouse=True)
def interpreted(monkeypatch):
    monkeypatch.setenv("RULEPROOF_CC", "none")


@pytest.mark.parametrize("budget", [FED, STARVED], ids=["fed", "starved"])
@settings(max_examples=100)
@given(game=games())
def test_generated_games(tmp_path_factory, budget, game):
    with budgets(**budget):
        compare(write(tmp_path_factory.mktemp("game"), game.text))


def test_most_of_what_is_true_gets_proved(tmp_path):
    with budgets(**FED):
        tallies = [compare(write(tmp_path, make_game(random.Random(seed)).text)) for seed in range(12)]
    true = [(said, count) for tally in tallies for (_, truth, said), count in tally.items() if truth == "proved"]
    assert sum(count for said, count in true if said == "proved") >= 0.85 * sum(count for _, count in true)
