"""A secret that is written into a public state sets two plays apart, until that state is written again."""

import pytest

import verifier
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
    assert ("answer" in [step.name for step in moves_in_doubt(verifier.load(path))]) == is_a_leak
