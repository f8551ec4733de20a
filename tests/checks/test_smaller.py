"""What stays undecided is tried with lower settings."""

import pytest

import verifier
from tests.prove.budgets import budgets
from tests.support import ruleproof, small

GAME = """
setting lamps: 1..40 = 40
{require}
state lit[n: 1..lamps]: bool = false
state code: 0..999999 = 1
start turn
phase turn:
  move light(n: 1..lamps) by 1 when not lit[n]:
    lit[n] = true
    code = (code * code + n) % 1000000
  rule done otherwise: end with no winner
never unlucky: code == {unlucky}
"""


@pytest.fixture(autouse=True)
def little_work(monkeypatch):
    monkeypatch.setenv("RULEPROOF_CC", "none")
    monkeypatch.setattr("verifier.checks.effort.Effort.for_one_of", lambda self, _: type(self)(playing_scale=0.02))
    with budgets(scale=0.01):
        yield


@pytest.mark.parametrize("require", ["", "require lamps > 2"])
def test_the_highest_setting_that_is_proved_is_named_and_the_verdict_stays(tmp_path, require):
    path = small(tmp_path, GAME.format(require=require, unlucky=999999))
    (claim,) = (each for each in verifier.check(path).results if each.name == "unlucky")
    assert claim.verdict == "undecided"
    assert claim.message.endswith("it is proved only for a smaller game, with lamps = 4")


def test_the_summary_says_so(tmp_path):
    out = " ".join(ruleproof("check", small(tmp_path, GAME.format(require="", unlucky=999999))).out.split())
    assert "unlucky: proved only for a smaller game, with lamps = 4." in out and "Not fully proved" in out


def test_a_setting_at_which_it_fails_is_not_named(tmp_path):
    text = GAME.format(require="", unlucky="999999 or (lamps in 3..4 and lit[1])")
    (claim,) = (each for each in verifier.check(small(tmp_path, text)).results if each.name == "unlucky")
    assert claim.message.endswith("with lamps = 2")
