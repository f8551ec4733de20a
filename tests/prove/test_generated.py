"""Z3 never contradicts exhaustive search on small random games."""

import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.generated.games import games, make_game
from tests.prove.against_search import by_clauses, compare, generated
from tests.prove.budgets import budgets
from tests.support import slow, write
from verifier.checks.effort import Effort
from verifier.checks.exploration import Exploration
from verifier.checks.proving import Proving
from verifier.loading.rules import Request, Rules
from verifier.prove.slots import Slots
from verifier.results.narration import situation
from verifier.smt.lower import Program
from verifier.smt.state import OVER
from verifier.syntax import text

FED = {"moments": 400, "scale": 0.06}
# With next to no samples, most guesses are false and most faults unseen, so induction alone must refuse them.
STARVED = {"moments": 3, "scale": 0.02}


@pytest.fixture(autouse=True)
def interpreted(monkeypatch):
    monkeypatch.setenv("RULEPROOF_CC", "none")


@pytest.mark.parametrize("budget", [FED, STARVED], ids=["fed", "starved"])
@pytest.mark.parametrize("first", [100, *map(slow, range(104, 160, 4))])
def test_generated_games(tmp_path, budget, first):
    with budgets(**budget):
        for seed in range(first, first + 4):
            compare(write(tmp_path, generated(seed), f"{seed}.rules"))


@pytest.mark.parametrize("seed", [200, 201, *map(slow, range(202, 240))])
def test_generated_games_by_clauses(tmp_path, seed):
    with budgets(**(STARVED if seed % 2 else FED)), by_clauses():
        assert compare(write(tmp_path, generated(seed)))


@pytest.mark.slow
def test_most_of_what_is_true_gets_proved(tmp_path):
    with budgets(**FED):
        tallies = [compare(write(tmp_path, make_game(random.Random(seed)).text)) for seed in range(12)]
    true = [(said, count) for tally in tallies for (_, truth, said), count in tally.items() if truth == "proved"]
    assert sum(count for said, count in true if said == "proved") >= 0.85 * sum(count for _, count in true)


@settings(max_examples=15)
@given(game=games(), dice=st.randoms(use_true_random=True))
def test_any_state_that_z3_may_come_up_with_can_be_shown(tmp_path_factory, game, dice):
    (variant,) = Rules(text.read(write(tmp_path_factory.mktemp("game"), game.text))).load_one(Request()).variants
    exploration = Exploration(variant.game, Effort("z3"))
    layout = Program(variant.game).layout
    slots = Slots(exploration.machine, layout)
    for phase in [*layout.stacks, OVER] * 5:
        numbers = [
            layout.fixed(phase).get(at, dice.randint(slot.low, slot.high)) for at, slot in enumerate(layout.slots)
        ]
        where = situation(exploration.machine, slots.moment(numbers))
        assert phase == OVER or where.phase.startswith(variant.game.phases[phase].head.name)


def test_a_claim_that_only_waits_for_another_is_not_tried_for_ever(tmp_path, monkeypatch):
    """Here `trap` runs out of work, and an `always possible` that needs it comes back at once, at no cost."""
    tries, attempt = Counter(), Proving._try

    def counted(self, claim, share):
        tries[claim.key] += 1
        if tries[claim.key] > 20:
            pytest.fail(f"{claim.key} is tried again and again")
        attempt(self, claim, share)

    monkeypatch.setattr(Proving, "_try", counted)
    with budgets(**STARVED):
        tally = compare(write(tmp_path, generated(491, "waiting")), max_positions=5_000)
    assert tally["always possible", "failed", "undecided"] == 3
