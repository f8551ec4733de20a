"""What cannot be worked out never counts as having happened or as holding, whichever engine looks."""

import pytest

import verifier
from tests.support import one_in, write

# A wait of 7,000 moves takes a game past what the interpreter searches by itself, and so to the compiled search.
ENGINES = {"interpreter": ("search", 1), "compiled": ("search", 7000), "z3": ("z3", 1)}

SHOP = """
game "Shop"
players 1
type Purse = 0..2 open
state coins: Purse = 0
state wait: 0..{wait} = {wait}
def is_rich(amount: Purse): bool = amount > 50
start queue
phase queue:
  move shuffle by 1 when wait > 0: wait -= 1
  move enter by 1 when wait == 0: go shop
phase shop:
  move work by 1 when coins < 2: coins += 1
  move leave by 1: end with no winner
{rest}
"""


@pytest.fixture(params=ENGINES)
def check(request, tmp_path):
    engine, wait = ENGINES[request.param]

    def check(rest):
        results = verifier.check(write(tmp_path, SHOP.format(wait=wait, rest=rest)), engine=engine).results
        return {result.name or result.check: result for result in results}

    return check


@pytest.mark.parametrize(
    "step",
    one_in(
        2,
        [
            "move treat by 1 when 8 / (2 - coins) > 50",
            "rule treat when 8 / (2 - coins) > 50",
            "move treat by the(p for p in Player if coins == 0) when coins == 2",
            "chance treat weight 0 - coins / 2",
            "move treat(n in {m for m in 1..2 if m / (2 - coins) > 50}) by 1",
        ],
    ),
)
def test_a_step_whose_head_has_an_error_is_unused(check, step):
    unused = check(f"  {step}: end with winner 1")["unused"]
    assert (unused.verdict, unused.steps) == ("failed", ("shop.treat",))


def test_a_step_whose_when_passes_an_open_bound_is_not_known_to_be_used(check):
    unused = check("  move treat by 1 when is_rich(coins + 1): end with winner 1")["unused"]
    assert (unused.verdict, unused.steps) == ("undecided", ("shop.treat",))


def test_a_step_that_applies_elsewhere_is_used_in_spite_of_an_error(check):
    results = check("  move treat by 1 when 8 / (2 - coins) > 5: end with winner 1")
    assert (results["unused"].verdict, results["impossible"].verdict) == ("proved", "failed")


def test_a_seen_by_that_passes_an_open_bound_may_hide_an_error(check):
    results = check("secret prize: bool = false seen by each p when is_rich(coins + 1) or 1 / (2 - coins) > 0")
    assert results["impossible"].verdict == "undecided"


def test_versions_are_not_the_same_where_a_seen_by_passes_an_open_bound(tmp_path):
    def version(name, viewers):
        step = f"  move bid(n: 1..2) by 1 when coins == 2 seen by {viewers}: end with winner 1"
        return write(tmp_path, SHOP.format(wait=1, rest=step).replace("players 1", "players 2"), name)

    hidden, unknown = version("a.rules", "nobody"), version("b.rules", "{p for p in Player if not is_rich(coins + 1)}")
    assert verifier.diff(hidden, unknown).verdict == "undecided"
