"""The soak passes on the prover as it is, and fails soon if a part of that is broken."""

import signal
import time

import pytest

from tests.prove import soak
from tests.prove.breaks import BREAKS, broken
from tests.support import slow
from verifier.errors import InternalError


@pytest.fixture(autouse=True)
def interpreted(monkeypatch):
    monkeypatch.setenv("RULEPROOF_CC", "none")


@pytest.mark.parametrize("seeds", [range(8), slow(range(8, 100))], ids=["few", "more"])
def test_the_first_games_agree_and_have_invariants_to_confirm(seeds):
    assert sum(soak.one(seed)["invariants confirmed"] for seed in seeds) > len(seeds)


@pytest.mark.parametrize("part", [each if each == "no step against an invariant" else slow(each) for each in BREAKS])
def test_it_notices_a_broken_part_within_a_hundred_games(part):
    with broken(part), pytest.raises((AssertionError, InternalError), match=r"wrongly proved|what a play shows"):
        for seed in range(100):
            soak.one(seed)


@pytest.mark.skipif(not hasattr(signal, "SIGALRM"), reason="the system has no alarm signal")
def test_a_game_that_hangs_is_stopped():
    with pytest.raises(soak.Hangs), soak.time_limit(1):
        time.sleep(30)
