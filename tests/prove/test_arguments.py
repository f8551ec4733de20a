"""Leaks, stalls and circles of rules: their proofs, what cvc5 says of those, and that a broken argument is noticed."""

import re
from functools import partial

import pytest

import verifier
from tests.prove.against_search import by_clauses, compare, verdicts
from tests.prove.breaks import broken
from tests.prove.budgets import budgets
from tests.prove.test_real_games import confirmed
from tests.support import slow, write
from verifier.explore.monitor import Monitor
from verifier.explore.search import Search
from verifier.interpreter.machine import Machine
from verifier.prove import leaks
from verifier.prove.prover import Prover, Unproved
from verifier.report import wording
from verifier.smt.budget import SECOND, Budget
from verifier.smt.lower import Program

RACE = """game "Race"
players 2
always ends
secret hand[p: Player]: set of (1..3) = {1, 2, 3} seen by p
state way: 0..1000 = 1000
state dust: 0..3 = 0
start throw(first_player)
phase throw(p: Player):
  chance die(pips: 0..2):
    way = max(way - pips, 0)
    if pips > 0:
      dust = pips
      go choose(p)
  rule sweep when dust > 0 and way > 0:
    dust -= 1
  rule home when way == 0:
    end with winner p
phase choose(p: Player):
  move drop(card in hand[p]) by p:
    hand[p] -= card
    go throw(left_of(p))
  move keep by p:
    go throw(left_of(p))
"""


@pytest.mark.slow
def test_cvc5_confirms_that_there_is_no_trap_stall_circle_or_leak(tmp_path):
    with budgets(scale=0.3):
        report = verifier.check(write(tmp_path, RACE), engine="z3", smt=tmp_path)
    for check in ("trap", "stall", "endless", "leak"):
        assert verdicts(report)[check, None] == {"proved"}
        said = confirmed((tmp_path / "game" / f"{check}.smt2").read_text())
        assert set(said) == {"unsat"} or (check == "leak" and not said)


# Each of its faults lies beyond the three moments that are sampled.
LATE = """game "Late"
players 2
always ends
secret coin: bool = false seen by nobody
state round: 0..6 = 0
state lamp[n: 1..6]: bool = false
state chest: bag of (1..3) up to 6
never all_lit: count(lamp[n] for n in 1..6) == 6
never full: size(chest) == 6
never late: round == 6
start turn
phase turn:
  move light by first_player when round < 6:
    round += 1
    lamp[round] = true
    chest += 1
  chance toss(side: bool) seen by nobody when round == 6:
    coin = side
    go last
phase last:
  move stop by first_player:
    end with no winner
  move wait by first_player when coin:
    go last
"""
LIMBO = LATE.replace("move stop by first_player:", "move stop by first_player when not coin:").replace(
    "    lamp[round] = true\n    chest += 1\n", ""
)
STUCK = """game "Stuck"
players 1
state left: 0..30 = 30
start turn
phase turn:
  move take by 1 when left > 0:
    left -= if left == 2 then 0 else 1
  rule over otherwise:
    end with no winner
"""


ROW = """game "Row"
players 1
type Card = ace | king | queen
components Card:
  state stock: set = Card
  state taken: set
state wait: 0..9 = 9
state lit[n: 1..4]: bool = false
state marks: 0..2 = 0
def first_dark = repeat(3, n = 1, if lit[min(n, 4)] then n + 1 else n)
never far: first_dark == 3
never rich: size(taken) == 2
never marked_twice: marks == 2 and not game_over
start turn
phase turn:
  move idle by 1 when wait > 0:
    wait -= 1
  move light(card in stock) by 1 when wait == 0:
    put card into taken
    lit[first_dark] = true
    if size(stock) == 0:
      end with no winner
    else:
      marks += 1
"""
SPILL = """game "Spill"
players 1
state wait: 0..9 = 9
state cup[n: 1..2]: 0..2 = 0
start turn
phase turn:
  move idle by 1 when wait > 0:
    wait -= 1
  move pour by 1 when wait == 0:
    for n in 1..2 in order:
      cup[n] = n * n * n
      wait = 9 / n
    end with no winner
"""


MADE_FOR = {
    "choices for the players": LATE,
    "no step against a rank": STUCK,
    "an identical twin": LATE,
    "no change of a sum": LATE,
    "the size after adding": LATE,
    "no step against an invariant": LATE,
    "a walk that stays": ROW,
    "the size of unique pieces": ROW,
    "the other branch": ROW,
    "no check of a step": SPILL,
}


@pytest.mark.parametrize("text", [LATE, LIMBO], ids=["late", "limbo"])
def test_no_fault_beyond_the_samples_is_proved_away(tmp_path, text):
    with budgets(moments=3, scale=0.02, plays=False):
        tally = compare(write(tmp_path, text))
    assert tally["leak", "failed", "undecided"] == tally["stall", "failed", "undecided"] == 1


@pytest.mark.parametrize(("text", "failing"), [(ROW, "never"), (SPILL, "impossible")], ids=["row", "spill"])
def test_nor_is_one_behind_a_branch_a_walk_or_a_later_round_of_a_loop(tmp_path, text, failing):
    with budgets(moments=3, scale=0.02, plays=False):
        tally = compare(write(tmp_path, text))
    assert tally[failing, "failed", "undecided"] == (3 if failing == "never" else 1)


@pytest.mark.slow
@pytest.mark.parametrize("name", MADE_FOR)
def test_the_comparison_with_search_notices_a_broken_argument(tmp_path, name):
    with broken(name), budgets(moments=3, plays=False), pytest.raises(AssertionError, match="wrongly proved"):
        compare(write(tmp_path, MADE_FOR[name]))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["sums as clauses", "empty cores"])
def test_it_notices_a_broken_sat_solver_too(tmp_path, name):
    with budgets(moments=3, plays=False), by_clauses():
        assert compare(write(tmp_path, LATE))["never", "failed", "undecided"] == 3
        with broken(name), pytest.raises(AssertionError, match="wrongly proved"):
            compare(write(tmp_path, LATE))


BANK = """game "Bank"
players 1
state wait: 0..9 = 9
state coins: 0..3 = 1
start turn
phase turn:
  move idle by 1 when wait > 0:
    wait -= 1
  move spend(price: 1..2) by 1 when wait == 0:
    coins = 0
    go last
phase last:
  move stop by 1:
    end with no winner
always possible can_pay {scope}: {condition}
"""


@pytest.mark.parametrize(
    ("scope", "condition", "by_search", "by_z3"),
    [
        ("in turn", "coins > 0", "proved", "proved"),
        ("at turn.spend", "coins * price > 0", "proved", "proved"),
        ("at turn.spend", "coins >= price", "failed", "undecided"),
        ("in turn, last", "coins > 0", "failed", "undecided"),
        ("in turn", "1 / coins > 0", "failed", "undecided"),
    ],
)
def test_what_is_true_throughout_its_scope_is_always_possible_there(tmp_path, scope, condition, by_search, by_z3):
    with budgets(moments=3, plays=False):
        tally = compare(write(tmp_path, BANK.format(scope=scope, condition=condition)))
    assert tally["always possible", by_search, by_z3] == 1


PEEK = """game "Peek"
players 2
state shown: bool = false
secret hand[p: Player]: {kind} = {{}} seen by {audience}
start deal(1)
phase deal(p: Player):
  chance give(card: 1..2, open_handed: bool):
    hand[p] += card
    shown = open_handed
    if p == 1:
      go deal(2)
    else:
      go turn
  chance skip when p == 2:
    go turn
phase turn:
  move pass by 1:
    end with no winner
  move claim by 1 when {condition}:
    end with no winner
"""


@pytest.mark.parametrize("kind", ["set of (1..2)", slow("pile of (1..2) up to 2"), slow("bag of (1..2) up to 2")])
@pytest.mark.parametrize("audience", ["each q when shown", slow("p"), slow("nobody")])
def test_z3_rules_out_just_the_leaks_that_search_does(tmp_path, kind, audience):
    """It has no samples, so nothing but its argument stands against a wrong proof."""
    leaking = []
    for condition in ("1 in hand[1]", "1 in hand[2]", "size(hand[2]) == 1", "shown and 1 in hand[2]"):
        game = verifier.load(write(tmp_path, PEEK.format(kind=kind, audience=audience, condition=condition)))
        machine, prover = Machine(game), Prover(Program(game, Budget(0.03)), 0)
        Search(machine, monitor := Monitor(machine)).run(1_000)
        leaking.append(any(finding.violation.kind == "leak" for finding in monitor.findings.values()))
        outcome = prover.within(10 * SECOND, partial(prover.rule_out, leaks.of_leaks(prover.system)))
        assert isinstance(outcome, Unproved) == leaking[-1], condition
    assert set(leaking) == {True, False}


def test_the_line_that_answers_a_question_can_be_pasted(tmp_path):
    text = """game "Purse"
players 1
state wait: 0..100000 = 100000
state coins: 0..3 = 3
start turn
phase turn:
  move idle by 1 when wait > 0:
    wait -= 1
  move pay by 1 when coins > 0 and wait == 0:
    coins -= 1
"""
    with budgets(plays=False):
        report = verifier.check(write(tmp_path, text), engine="z3")
    (hint,) = [wording.words(result).hint for result in report.results if result.check == "gap"]
    asked = re.fullmatch(r"Can it ever be that `(.*)`, in `turn`\? .*\n(never against_gap in turn: \1)", hint)
    assert asked and re.search("wait|coins", asked[1])
    assert [claim.name for claim in verifier.load(write(tmp_path, text + asked[2])).properties] == ["against_gap"]


TOLL = """game "Toll"
players 1
state wait: 0..100000 = 100000
state coins: 0..3 = 3
procedure toll:
  choose pay(price: 1..2) by 1
  coins -= if wait == 0 then price else 0
start turn
phase turn:
  move idle(hurry: 1..2) by 1:
    wait = max(wait - 1, 0)
    {waiting}
"""
WAITS = {
    "in toll": "do toll",
    "at turn.pay": "choose pay(price: 1..2) by 1\n    coins -= if wait == 0 then hurry else 0",
}


@pytest.mark.parametrize("scope", WAITS)
def test_so_can_one_about_a_place_where_a_body_waits(tmp_path, scope):
    text = TOLL.format(waiting=WAITS[scope])
    with budgets(plays=False):
        report = verifier.check(write(tmp_path, text), engine="z3")
    (hint,) = [wording.words(result).hint for result in report.results if result.check == "impossible"]
    line = hint.splitlines()[-1]
    assert line.startswith(f"never against_impossible {scope}: ") and "part" not in hint
    assert [claim.name for claim in verifier.load(write(tmp_path, text + line)).properties] == ["against_impossible"]
