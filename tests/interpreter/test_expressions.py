"""What expressions are worth, and how they fail."""

import pytest

import verifier
from tests.support import small
from verifier.interpreter.machine import Machine
from verifier.interpreter.operations import Fault
from verifier.model.values import show

TABLE = """
type Colour = red | green | blue
type Pips = 1..6
type Die = (pips: Pips, colour: Colour)
type Owner = Player?
table Card where cost < 9:
  | name | cost | bonus | beats(n: Pips) |
  | axe  | 2    |       | n < 3          |
  | bow  | 1    | 4     | n == 6         |
  | orb  | 9    | 1     | 1 / 0 == 1     |
table Field:
  | number | exits: set of Field |
  | 10     | {20}                |
  | 20     | {10, 20}            |
state six: Pips = 6
state nought: 0..1 = 0
state unset: Pips?
state owner: Owner = 2
state hand: set of Pips = {5, 1}
state nothing: set of Pips
state no_hand: (set of Pips)?
state load: bag of Pips up to 4 = {2, 3, 2}
state queue: list of Pips up to 4 = [3, 1, 3]
state deck: pile of Pips up to 4 = {4, 4, 1}
state flags: list of bool up to 3 = [true, false, false]
state height[p: Player]: 0..9 = 2 * p
state holes: set of Pips? = {3, none}
def double(n: Pips): Pips = 2 * n
def minus(a: -9..9, b: -9..9) = a - b
"""

VALUES = {
    "1 + 2 * 3 - -4": "11",
    "[7 / 2, -7 / 2, 7 / -2, -7 / -2]": "[3, -4, -4, 3]",
    "[7 % 2, -7 % 2, 7 % -2, -7 % -2]": "[1, 1, -1, -1]",
    "99999999999999999999 * 10 + 1": "999999999999999999991",
    "[abs(-3), min(4, six, 5), max(4, six)]": "[3, 4, 6]",
    "[1 < six < 7, 1 < six < 6, 3 <= 3 != 4]": "[true, false, true]",
    "not true or true and false": "false",
    "[false and 1 / nought == 1, true or 1 / nought == 1]": "[false, true]",
    "if nought == 0 then 1 else 1 / nought": "1",
    "let n = six + 1 in n * n": "49",
    "minus(minus(5, 1), minus(2, 3))": "5",
    "[red < blue, max(red, green) == green, axe < bow]": "[true, true, true]",
    "[unset == none, unset != 3, unset in hand, unset in Pips, unset in 1..6]": "[true, true, false, false, false]",
    "[none in holes, unset in holes, no_hand == none, no_hand == {}]": "[true, true, true, false]",
    "holes": "{none, 3}",
    "[owner == left_of(first_player), height[owner] == 4]": "[true, true]",
    "[six + 1 in Pips, six - 1 in Pips, six not in 1..5]": "[false, true, true]",
    "[left_of(3), left_of(1), right_of(1), right_of(2), players]": "[1, 2, 3, 1, 3]",
    "[game_over, winners == nobody]": "[false, true]",
    "Die(six, blue).colour": "blue",
    "Die(1, red) == Die(1, red) and Die(1, red) != Die(1, blue)": "true",
    "hand + 5 + 2": "{1, 2, 5}",
    "hand + load - {2, 1}": "{3, 5}",
    "load + 2 - 3": "{2, 2, 2}",
    "load + {1, 1} - {2, 2}": "{1, 1, 3}",
    "queue + [2, 1] - 3": "[1, 3, 2, 1]",
    "[queue[1], queue[size(queue) - 1]]": "[3, 1]",
    "[size(hand), size(load), size(queue), size(deck), size(nothing)]": "[2, 3, 3, 3, 0]",
    "[copies(2, load), copies(4, deck), copies(5, hand), copies(6, queue)]": "[2, 2, 1, 0]",
    "[load == {3, 2, 2}, load == {2, 3}, hand == {1, 5, 5}, deck == {1, 4, 4}]": "[true, false, true, true]",
    "[queue == [3, 1, 3], queue == [1, 3, 3], hand == load]": "[true, false, false]",
    "sorted(queue) + sorted(hand)": "[1, 3, 3, 1, 5]",
    "{x for x in load}": "{2, 3}",
    "[x for x in load]": "[2, 2, 3]",
    "[10 * a + b for a in 1..3 if a != 2 for b in a..3]": "[11, 12, 13, 33]",
    "3..1": "{}",
    "2 of Colour": "{{red, green}, {red, blue}, {green, blue}}",
    "2 of load": "{{2, 2}, {2, 3}, {2, 3}}",
    "[size(0 of hand), size(3 of hand)]": "[1, 0]",
    "[sum(load), sum(nothing), count(load), min(queue), max(deck)]": "[7, 0, 3, 1, 4]",
    "[all(x > 9 for x in nothing), any(x > 0 for x in nothing)]": "[true, false]",
    "[any(6 / (5 - x) > 0 for x in hand), all(6 / (5 - x) < 0 for x in hand)]": "[true, false]",
    "[count(x for x in load if x == 2), count(x == 3 for x in load)]": "[2, 1]",
    "[count(flags), count(b for b in flags), count(b for b in flags if not b)]": "[1, 1, 2]",
    "the(p for p in Player if height[p] == 4)": "2",
    "[next(p after first_player), next(p after left_of(2) if p > 1)]": "[2, 2]",
    "[next(n after six if n == 6), next(n after six if n > 6)]": "[6, none]",
    "next(c after blue)": "red",
    "[repeat(0, n = 1, 2 * n), repeat(10, n = 1, 2 * n)]": "[1, 1024]",
    "repeat(2, found = {1}, found + {x + 2 for x in found})": "{1, 3, 5}",
    "[axe.cost, axe.bonus, bow.bonus]": "[2, none, 4]",
    "[c.beats(six) for c in Card]": "[false, true]",
    "[any(c == orb for c in Card), orb in Card]": "[false, false]",
    "{g for f in Field if f == 10 for g in f.exits}": "{20}",
}

FAULTS = {
    "1 / nought": "divides by zero",
    "1 % nought": "divides by zero",
    "unset + 1": "`unset` is none",
    "unset < 3": "`unset` is none",
    "size(no_hand)": "`no_hand` is none",
    "sum(holes)": "is none",
    "hand - 2": "2 cannot be taken out of `hand`, which is {1, 5}",
    "load - {3, 3}": "3 cannot be taken out",
    "queue[0]": "asks for item 0 of a list of 3 items",
    "queue[-1]": "asks for item -1",
    "queue[4]": "asks for item 4",
    "height[nought]": "0, outside 1..3",
    "left_of(players + 1)": "4, outside 1..3",
    "double(4)": "8, outside 1..6",
    "Die(six + 1, red)": "7, outside 1..6",
    "min(nothing)": "needs something to choose from",
    "the(x for x in nothing)": "exactly one match, and finds none",
    "the(x for x in load if x == 2)": "exactly one match, and finds 2",
    "repeat(-1, n = 1, n)": "is -1",
    "(0 - 1) of hand": "asks for -1 items",
    "orb.cost": "not in the game at this size",
    "axe.bonus + 1": "is none",
}

TOO_LARGE = ["size(1..1000000 * six)", "repeat(20, n = six, n * n)", "repeat(20000, n = 1, n + n)"]
TOO_LARGE += ["size(repeat(30, b = load, b + b))", "size(20 of 1..10 * six)", "size(99999 of 1..100000)"]


@pytest.fixture(scope="module")
def work_out(tmp_path_factory):
    texts = [*VALUES, *FAULTS, *TOO_LARGE]
    claims = "".join(f"always p{at}: let it = ({text}) in true\n" for at, text in enumerate(texts))
    machine = Machine(verifier.load(small(tmp_path_factory.mktemp("table"), TABLE + claims)))
    exprs = {text: claim.condition.value for text, claim in zip(texts, machine.game.properties, strict=True)}
    return lambda text: show(machine.evaluate(exprs[text], machine.start()), exprs[text].type)


@pytest.mark.parametrize("text", VALUES)
def test_an_expression_has_its_value(work_out, text):
    assert work_out(text) == VALUES[text]


@pytest.mark.parametrize("text", FAULTS)
def test_what_cannot_be_done_is_the_fault_of_the_game(work_out, text):
    with pytest.raises(Fault) as caught:
        work_out(text)
    assert FAULTS[text] in caught.value.message
    assert not caught.value.beyond


@pytest.mark.parametrize("text", TOO_LARGE)
def test_what_is_only_too_large_is_not(work_out, text):
    with pytest.raises(Fault) as caught:
        work_out(text)
    assert caught.value.beyond


@pytest.mark.parametrize(
    ("head", "weights"),
    [
        ("(x in load)", {(2,): 2, (3,): 1}),
        ("(x in load) weight x", {(2,): 4, (3,): 3}),
        ("(x from deck, y from deck)", {(1, 4): 2, (4, 1): 2, (4, 4): 2}),
        ("(pair: 2 of load)", {((2, 2),): 1, ((2, 3),): 2}),
        ("(a: 1..2, b: a..2) weight b - a", {(1, 2): 1}),
    ],
)
def test_chance_weighs_an_item_by_its_copies(tmp_path, head, weights):
    machine = Machine(verifier.load(small(tmp_path, f"{TABLE}start main\nphase main:\n  chance pick{head}:")))
    assert {move.arguments: move.weight for move in machine.menu(machine.start()).moves} == weights
