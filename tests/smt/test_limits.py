"""Play stops at ruleproof's limits on numbers and collections, and so must the formulas."""

import random

import pytest

import verifier
from tests.prove.budgets import budgets
from tests.smt.test_agreement import agree
from tests.support import write
from verifier import limits

PURSE = """game "Purse"
players 1
type Good = wood | clay
state purse: bag of Good up to 12 = [{each} of wood, {each} of clay]
state few: set of 1..6 = 1..{each}
state n: 0..1 = 0
state wait: 0..100000 = 0
def doubled(m: 0..1) = repeat(90 + m, k = 1, k + k) % 2
start waiting
phase waiting:
  move idle by 1 when wait < 100000: wait += 1
  rule on otherwise: go paying
phase paying:
  move pay{parameters} by 1:
    n = {amount} % 2
    end with no winner
"""
TWO_LOOPS = "for a in purse for b in purse"


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    monkeypatch.setattr(limits, "VALUES", 125)
    monkeypatch.setattr(limits, "NUMBER_BITS", 80)


def verdict(folder, amount="0", parameters="", each=6):
    """Z3's on `impossible`, where only a very long play gets to the step."""
    with budgets(moments=20, plays=False):
        path = write(folder, PURSE.format(amount=amount, parameters=parameters, each=each))
        (result,) = [each for each in verifier.check(path, engine="z3").results if each.check == "impossible"]
    return result.verdict


@pytest.mark.parametrize(
    "amount",
    [
        "size(3 of purse)",
        "size((2 of purse) + (2 of purse))",
        f"count(a {TWO_LOOPS})",
        f"sum(1 / (1 - n) {TWO_LOOPS})",
        "doubled(n)",
    ],
)
def test_nothing_is_proved_past_a_limit_of_an_expression(tmp_path, amount):
    assert verdict(tmp_path, amount) == "undecided"


@pytest.mark.parametrize("amount", ["size(3 of purse)", f"count(a {TWO_LOOPS})"])
def test_a_limit_that_only_the_types_allow_to_be_passed_is_ruled_out(tmp_path, amount):
    assert verdict(tmp_path, amount, each=5) == "proved"


@pytest.mark.parametrize("last", ["few", "(if a > 1 then few else {a})"])
def test_nothing_is_proved_past_the_limit_on_instances(tmp_path, last):
    assert verdict(tmp_path, parameters=f"(a in few, b in few, c in {last})") == "undecided"


def test_as_many_instances_as_the_limit_allows_do_not_stand_in_the_way(tmp_path):
    assert verdict(tmp_path, parameters="(a in few, b in few, c in few)", each=5) == "proved"


@pytest.mark.parametrize(
    "amount",
    [
        "size(3 of purse)",
        "size((2 * size(purse) % 7) of purse)",
        "size((size(purse) - 2) of purse)",
        "size((2 of purse) + (2 of purse))",
        f"count(a == b {TWO_LOOPS})",
        f"count(a {TWO_LOOPS} if a != b)",
    ],
)
def test_formulas_pass_a_limit_just_where_play_does(tmp_path, amount):
    text = f"""game "Purse"
players 1
type Good = wood | clay
state purse: bag of Good up to 16
state n: 0..1 = 0
start turn
phase turn:
  move earn(good: Good) by 1: purse += good
  move pay by 1: n = {amount} % 2
"""
    agree(verifier.load(write(tmp_path, text)), 400, random.Random(0))


def test_a_long_run_of_rules_does_not_contradict_what_z3_proves_of_each(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "RULES_IN_A_ROW", 50)
    text = """game "Count"
players 1
state n: 0..100 = 0
start waiting
phase waiting:
  move begin by 1: go counting
phase counting:
  rule count when n < 100: n += 1
  rule done otherwise: end with no winner
"""
    verdicts = {each.check: each.verdict for each in verifier.check(write(tmp_path, text), engine="z3").results}
    assert (verdicts["impossible"], verdicts["endless"]) == ("proved", "proved")
