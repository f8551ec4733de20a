"""What is accepted or proved of one thing is not taken to hold of another that only resembles it."""

from unittest import mock

import pytest

import verifier
from tests.prove.against_search import compare
from tests.prove.budgets import budgets
from tests.support import ruleproof, write
from verifier.engines.engine import Interpreter

TWO_PHASES = """game "Two Phases"
players 2
state coins: 0..1 = 1
state stuck: bool = false
start early
phase early:
  move go_on by 1: go late
  move jam by 1: stuck = true
phase late:
  move stop by 1: end with no winner
  move jam by 1: stuck = true
{step}
accept {kind} in {phase} because "It is meant."
"""
IN_BOTH = {
    "impossible": "move earn in early, late by 1: coins += 1",
    "contested": "move grab in early, late by 2: coins = 0\nmove give in early, late by 1: coins = 1",
    "endless": "rule flip in early, late when stuck: coins = 1 - coins",
}
PICKS = """game "Picks"
players 2
state coins[p: Player]: 0..1 = 1
action earn(p: Player): coins[p] += 1
start picking
phase picking then last:
  move spend by each p when p == 1: coins[p] = 0
  move work by each p when p == 2: do earn(p)
  move steal by each p when p == 2: do earn(p)
  move rest by each p when p == 2: coins[p] = 1
phase last:
  move stop by 1: end with no winner
accept impossible in picking.work because "It is meant."
"""
COUNTING = """game "Counting"
players 1
type Mark = none | cross
type Few = 0..3 open
state count: 0..9 = 0
def is_few(number: Few): bool = number >= 0
start counting
phase counting:
  move add by 1 when count < 9: count += 1
  move stop by 1 when count == 9: end with no winner
"""


@pytest.fixture(params=["interpreted", pytest.param("compiled", marks=pytest.mark.slow)])
def search(request, tmp_path):
    def results(text):
        if request.param == "interpreted":
            return verifier.check(write(tmp_path, text), engine="search").results
        with mock.patch.object(Interpreter, "search_if_small", return_value=False):
            return verifier.check(write(tmp_path, text), engine="search", jobs=1).results

    return results


@pytest.mark.parametrize("phase", ["early", "late"])
@pytest.mark.parametrize("kind", IN_BOTH)
def test_an_accept_for_one_phase_leaves_the_same_fault_in_another(search, kind, phase):
    results = search(TWO_PHASES.format(step=IN_BOTH[kind], kind=kind, phase=phase))
    own = [each for each in results if each.check == kind and not any("." in step for step in each.steps)]
    assert sorted(each.verdict.value for each in own) == ["accepted", "failed"]
    assert {("go_on" in each.play) == (phase == "late") for each in own if each.verdict == "accepted"} == {True}


def test_of_picks_at_the_same_time_the_one_that_fails_is_named(search):
    found = {each.steps: each.verdict.value for each in search(PICKS) if each.check == "impossible"}
    assert found == {("picking.work",): "accepted", ("picking.steal",): "failed"}


def test_a_member_called_none_is_another_case_than_none(tmp_path):
    with budgets(moments=3, plays=False):
        tally = compare(write(tmp_path, COUNTING + "always marked(mark: Mark?): mark in Mark or count < 9"))
    assert tally["always", "proved", "proved"] == 2
    assert tally["always", "failed", "failed"] + tally["always", "failed", "undecided"] == 1


@pytest.mark.parametrize(("condition", "expected"), [("9 / (9 - count) == 1", "undecided"), ("count == 0", "proved")])
def test_a_play_does_not_prove_a_possible_that_may_have_an_error_further_on(tmp_path, condition, expected):
    path = write(tmp_path, f"{COUNTING}possible even: {condition}")
    results = verifier.check(path, engine="search", max_positions=3).results
    assert [each.verdict.value for each in results if each.check == "possible"] == [expected]


def test_nor_where_its_condition_has_passed_an_open_bound(tmp_path):
    path = write(tmp_path, COUNTING + "possible even: 9 / (9 - count) == 1 and is_few(count + 3)")
    with budgets(moments=3, plays=False):
        tally = compare(path)
    assert tally["possible", "failed", "undecided"] + tally["possible", "failed", "failed"] == 1


def test_an_error_in_where_play_goes_on_is_not_blamed_on_a_pick(search):
    text = PICKS.replace("then last", "then last(coins[1])").replace("phase last", "phase last(left: 1..1)")
    found = {each.steps: each.verdict.value for each in search(text) if each.check == "impossible"}
    assert found == {("picking.work",): "accepted", ("picking.steal",): "failed", ("picking.then",): "failed"}


NO_END = """game "No End"
players 1
state is_bored: bool = false
start gate
phase gate:
  move left by 1: go jail
  move right by 1: go maze
phase jail:
  move sit by 1: is_bored = not is_bored
phase maze:
  move walk by 1: is_bored = not is_bored
"""


@pytest.mark.parametrize(("where", "verdicts"), [("", ["accepted"]), (" in jail", ["accepted", "failed"])])
def test_in_a_game_with_no_end_an_accept_covers_only_the_trap_that_it_names(search, where, verdicts):
    results = search(f'{NO_END}accept trap{where} because "It is meant."')
    assert sorted(each.verdict.value for each in results if each.check == "trap") == verdicts


CARDS = """game "Cards"
players 1
setting cards: 1..2 = 1
state coins: 0..cards = 0
table Card where number <= cards:
  | name   | number | text: procedure           |
  | copper | 1      | coins = 2                 |
  | wish   | 2      | choose pick(n: 0..1) by 1 |
start turn
phase turn:
  move use(card: Card) by 1 when card.number == 1: do card.text
  move stop by 1: end with no winner
accept impossible in turn.use because "It is meant."
"""


@pytest.mark.parametrize(
    ("line", "verdict"), [("", "failed"), ('accept unused in wish.pick because "So."', "accepted")]
)
def test_a_step_that_only_a_later_size_has_can_be_unused(tmp_path, line, verdict):
    results = verifier.check(write(tmp_path, f"{CARDS}size big: cards = 2\n{line}")).results
    assert [(each.verdict.value, each.steps) for each in results if each.check == "unused"] == [
        (verdict, ("wish.pick",))
    ]


def test_an_accept_that_other_settings_may_need_is_not_called_needless(tmp_path):
    path = write(tmp_path, CARDS + 'accept unused in wish.pick because "So."')
    results = verifier.check(path, settings={"cards": 2}).results
    assert {each.verdict.value for each in results if each.check == "unused"} == {"accepted", "undecided"}


BOUNDED = """game "Bounded"
players 1
state wins: 0..0 open = 0
state count: 0..999 = 0
start turn
phase turn:
  move win by 1: wins += 1
  move go_on by 1: go counting
  move stop by 1: end with no winner
phase counting:
  rule add when count < 999: count += 1
"""


def test_nothing_holds_within_the_bounds_if_another_play_meets_a_limit(search):
    with mock.patch("verifier.limits.RULES_IN_A_ROW", 500):
        (gap,) = (each for each in search(BOUNDED) if each.check == "gap")
    assert gap.verdict == "undecided" and not gap.within_bounds


def test_the_summary_does_not_deny_an_accepted_finding_within_the_bounds(tmp_path):
    said = ruleproof("check", write(tmp_path, BOUNDED + 'accept gap in counting because "It is meant."')).out
    assert "there is no other `gap`" in " ".join(said.split()) and "nobody gets stuck" not in " ".join(said.split())


ASKING = """game "Asking"
players 2
def top = 2
def is_late = false
def is_dark = false
start turn
phase turn:
  move name(who: 1..top) by 1: end with winner if is_late and is_dark then 1 else who
"""
NEEDING = """question width "How many?":
  reading wide "Two."
  reading slim "One.":
    replace top with def top = 1
  ruling wide because "So."
question whom "Whom?":
  reading anyone "Anyone."
  reading oneself "Oneself.":
    narrow turn.name when who == 1
  reading other "Something else.":
    needs width is slim
"""


def open_question(name, change=""):
    body = f":\n    replace {change} with def {change} = true" if change else ""
    return f'question {name} "Is it?":\n  reading no "No."\n  reading yes "Yes."{body}\n'


@pytest.mark.parametrize(
    ("questions", "verdicts"),
    [
        (NEEDING, {"failed"}),
        (open_question("late", "is_late") + open_question("dark", "is_dark"), {"failed"}),
        (open_question("late", "is_late") + open_question("idle"), {"proved"}),
        ("".join(open_question(f"idle{number}") for number in range(6)), {"undecided"}),
    ],
    ids=["what a third reading needs", "two that matter together", "two that do not", "too many"],
)
def test_one_open_question_does_not_hide_that_another_matters(tmp_path, questions, verdicts):
    results = verifier.check(write(tmp_path, ASKING + questions)).results
    assert {each.verdict.value for each in results if each.check == "unclear"} == verdicts


def test_an_accept_for_one_phase_leaves_a_card_in_plain_view_in_another(search):
    step = """secret hand[p: Player]: set of 1..2 = {p % 2 + 1} seen by p
move give(card in hand[1]) in early, late by 1:
  hand[1] -= card
  hand[2] += card"""
    results = search(TWO_PHASES.format(step=step, kind="leak", phase="early").replace("players 2", "players 3"))
    assert sorted(each.verdict.value for each in results if each.check == "leak") == ["accepted", "failed"]
