"""Mistakes of names, types and order: each is reported at its place, with a way to mend it."""

import pytest

import verifier
from tests.support import ruleproof, small, write

KNOWN = """
type Tower = 1..3
type Pips = 1..6
type Colour = red | blue
type Die = (pips: Pips, colour: Colour)
state height[t: Tower]: 0..9 = 0
state pot: 0..9 = 0
state last: Pips = 1
state hand: set of Pips
state queue: list of Pips up to 3
state deck: pile of Pips up to 3
secret coin: bool = false
action leave: go main
def total = sum(height[t] for t in Tower)
"""


def does(*statements):
    return "move act(t: Tower) in main by 1:\n" + "".join(f"  {line}\n" for line in statements)


# The text, the code, what is marked, and a part of the message or hint.
MISTAKES = [
    ("def f = pot == 2 or 6 or 7", "type", "6", "`pot in {2, 6, 7}`"),
    ("def f(c: Colour) = c != red and blue", "type", "blue", "`c not in {red, blue}`"),
    ("def f(p: Player) = next(p)", "type", "next(p)", "`left_of(p)`"),
    ("def f = hieght[1]", "unknown-name", "hieght", "Did you mean `height`?"),
    ("state s: Towr = 1", "unknown-name", "Towr", "Did you mean `Tower`?"),
    ("def f(d: Die) = d.pip", "unknown-name", "pip", "Did you mean `pips`?"),
    (does("go mian"), "unknown-name", "mian", "Did you mean `main`?"),
    (does("do leaf"), "unknown-name", "leaf", "Did you mean `leave`?"),
    ("phase other(die: Pips):\ndef f = die", "unknown-name", "die", "It is an argument of `other`"),
    ('section "A":\n  "Up to {pott}."', "unknown-name", "pott", "Did you mean `pot`?"),
    ('accept gapp because "Why."', "unknown-name", "gapp", "Did you mean `gap`?"),
    ('example "A":\n  play finnish', "unknown-name", "finnish", "Did you mean `finish`?"),
    ('example "A" at tiny:\n  play finish', "unknown-name", "tiny", "no size `tiny`"),
    ("never n at main.finsh: true", "unknown-name", "main.finsh", "Did you mean `main.finish`?"),
    ("def twin = 1\nstate twin: bool = true", "duplicate", "twin", "used twice"),
    ("type Player = 1..2", "duplicate", "Player", "built in"),
    ("always a: true\nnever a: false", "duplicate", "a", "used twice"),
    ("phase other(p: Player):\n  move m(p: Player) by p:", "duplicate", "p", "already has an argument"),
    ("state s: Pips", "missing", "s", "no first value"),
    ("state s: pile of Pips", "missing", "pile", "needs an `up to`"),
    ("def f = max(height)", "type", "height", "`height[t] for t in Tower`"),
    ("def f = len(hand)", "unknown-name", "len", "`size(...)`"),
    ("def f = random(1, 6)", "unknown-name", "random", "`chance"),
    ("move m in main by Player1:", "unknown-name", "Player1", "as a number"),
    ("def f = hand.size", "type", "hand", "Write `size(hand)`"),
    ("move m in main by Player:", "type", "Player", "`by each p`"),
    (does("end with winner none"), "type", "none", "`end with no winner`"),
    ("move m in main:", "missing", "move m in main", "nobody is named"),
    ("phase other:\n  move m by each p:", "missing", "phase other", "needs a `then`"),
    ('example "A":\n  given pot = 1', "missing", 'example "A"', "checks nothing"),
    ('example "A":\n  allowed m by 1 with chance 1 in 2', "misplaced", "allowed m by 1 with chance 1 in 2", "both"),
    ('accept trap in main.finish because "x"', "misplaced", "main.finish", "Name the phases"),
    ("move m(t: Tower) in main by 1 seen by 1: go x(t)\nphase x(t: Tower):", "misplaced", "go x(t)", "all see what"),
    ("def f(t: Tower) = t == last", "type", "t == last", "add `+ 0`"),
    ("def f = height[last]", "type", "last", "different types"),
    ("def f = height", "type", "height", "`height[t]`"),
    ("def f = height(1)", "type", "height(1)", "square brackets"),
    ("def f = hand[1]", "type", "1", "`sorted(...)`"),
    ("def f = pot and true", "type", "pot", "Compare it"),
    ("def f = (pot > 1) + 1", "type", "pot > 1", "`count`"),
    ("def f = red + 1", "type", "red", "next(x after"),
    ("def f = hand > 2", "type", "hand", "`size(...)`"),
    ("def f = Die(1)", "type", "Die(1)", "Write `Die(pips, colour)`"),
    ("def f = the(1, 2)", "type", "the(1, 2)", "the(x for x in things if condition)"),
    ("def f = next(n after pot + 1)", "type", "pot + 1", "goes round a type"),
    ("state s: Pips = none", "type", "none", "question mark"),
    ("state s: 3..1 = 1", "type", "3..1", "is empty"),
    ("type Purse = 0..9 open\ndef f = any(n > 1 for n in Purse)", "type", "Purse", "open type"),
    ("move m(x: hand) in main by 1:", "type", "hand", "write `x in hand`"),
    ('table T:\n  | name | text |\n  | a | "A" |\ndef f = a.text == a.text', "type", "a.text", "only be shown"),
    (does("t = 1"), "type", "t", "cannot be changed"),
    (does("total += 1"), "type", "total", "cannot be changed"),
    (does("queue = hand"), "type", "hand", "has no order"),
    (does("hand = queue"), "type", "queue", "drop its repeats"),
    (does("hand = last"), "type", "last", "`{...}` round it"),
    (does("put 1 under hand"), "type", "hand", "Only a `pile`"),
    (does("put hand under deck"), "type", "hand", "has no order"),
    ("state s: 0..pot = 0", "constant", "pot", "not known before play"),
    ("state s: Pips = 7", "constant", "7", "outside 1..6"),
    ("state s[t: Tower]: 0..9 = 6 / (t - 1)", "constant", "6 / (t - 1)", "divides by zero"),
    ("setting n: 1..3 = 4", "setting", "4", "outside 1..3"),
    ('setting n = 1\nrequire n > 1\n  "Take more."', "setting", "n > 1", "(n = 1). Take more."),
    ("size big: players = 9", "setting", "9", "for 3 players"),
    ("def a = b\ndef b = a", "cycle", "a", "depends on itself"),
    ("action a: do a", "cycle", "a", "depends on itself"),
    ("rule a in main:\nrule b in main:\na overrides b\nb overrides a", "cycle", "b overrides a", "in a circle"),
    (does("go main then main"), "cycle", "go main then main", "remember more and more"),
    (does("go main", "pot = 1"), "misplaced", "pot = 1", "nothing may follow"),
    (does("if pot > 0: do leave", "pot = 1"), "misplaced", "pot = 1", "nothing may follow `do leave`"),
    (does("for p in Player: end with winner p"), "misplaced", "end with winner p", "a `for`"),
    ("chance c(n: Pips) in main once seen by nobody:", "misplaced", "nobody", "cannot be `once`"),
    ("rule r in main by 1:", "misplaced", "1", "no player chooses"),
    ("move m in main by 1 weight 2:", "misplaced", "2", "only `chance` has a weight"),
    ("move m(c from deck) in main by 1:", "misplaced", "c from deck", "only `chance` can draw"),
    ("rule r when in main:", "misplaced", "in main", "only a property or an example"),
    ("state s: bool = true seen by 1", "misplaced", "seen by 1", "Write `secret s`"),
    ('section "A":\n  "It shows {coin}."', "misplaced", "coin", "cannot show a secret"),
    ("phase other then main:\n  move m by each p: go main", "misplaced", "go main", "`by each`"),
    ("phase other then main:\n  move m by 1:", "misplaced", "move m by 1", "all pick at once"),
    ("phase other:\n  rule r:\nr overrides finish", "misplaced", "finish", "never in the same phase"),
    ('example "A":\n  play finish\n  given pot = 1', "misplaced", "given pot = 1", "comes first"),
    ("phase other then main:\n  move m by each p: pot = p", "order", "pot = p", "could matter"),
    (
        "phase other then main:\n  move m(k: 0..1) by each p: height[p + k] = 1",
        "order",
        "height[p + k] = 1",
        "could matter",
    ),
    ("table T:\n  | name | cost |\n  | a | 1 | 2 |", "table", "| a | 1 | 2 |", "3 cells"),
]


@pytest.mark.parametrize(("text", "code", "marked", "words"), MISTAKES, ids=[case[0] for case in MISTAKES])
def test_a_mistake_is_reported_once_at_its_place(tmp_path, text, code, marked, words):
    with pytest.raises(verifier.RulesError) as caught:
        verifier.check(small(tmp_path, text + KNOWN))
    (problem,) = caught.value.problems
    assert (problem.code, problem.span.text) == (code, marked)
    assert problem.span.line <= text.count("\n") + 1
    assert words in f"{problem.message}. {problem.hint}"


HELPERS = "action raise(u: Tower): height[u] += 1\naction copy(u: Tower): height[u] = height[1]\n"
HELPERS += "def at(u: Tower) = height[u]\n"
FREE_OF_ORDER = [
    ["height[u] = u"],
    ["height[u] = at(u) + pot"],
    ["height[u + 1] = height[u + 1] * 2"],
    ["height[u + t - 1] = u"],
    ["height[2 * u - 1] = u"],
    ["let v = u", "height[v] = 0"],
    ["pot += height[u]"],
    ["hand -= height[u]"],
    ["height[t] += u"],
    ["do raise(u)", "do raise(1)"],
    ["height[1] += height[2]"],
]
BOUND_TO_ORDER = [
    ["pot = u"],
    ["pot += pot"],
    ["if pot < 2: pot += u"],
    ["pot += 1", "pot -= u"],
    ["queue += u + 0"],
    ["put u + 0 under deck"],
    ["height[u] = height[u + 1]"],
    ["height[u] = total"],
    ["height[u] = at(t)"],
    ["height[u / 2] = u"],
    ["height[u - u + 1] = u"],
    ["height[u * (t - 1) + 1] = u"],
    ["height[0 * u + 1] = u"],
    ["height[u + t] = height[u + 1]"],
    ["height[t + 1] += height[t + 2 - 1]"],
    ["height[1] += height[t]"],
    ["let k = height[u]", "height[u + k] = u"],
    ["height[height[u]] = 1"],
    ["do copy(u)"],
    ["reset height", "height[u] = 1"],
    ["for v in Tower: height[v] = u"],
    ["let u = t", "height[u] = 0"],
]


def loop(tmp_path, body, head="for u in Tower:"):
    return small(tmp_path, does(head, *(f"  {line}" for line in body)) + HELPERS + KNOWN)


@pytest.mark.parametrize("body", FREE_OF_ORDER, ids="; ".join)
def test_rounds_that_are_free_of_order_load(tmp_path, body):
    assert verifier.load(loop(tmp_path, body)).title == "Small"


@pytest.mark.parametrize("body", BOUND_TO_ORDER, ids="; ".join)
def test_other_rounds_need_in_order(tmp_path, body):
    with pytest.raises(verifier.RulesError) as caught:
        verifier.load(loop(tmp_path, body))
    assert [problem.code for problem in caught.value.problems] == ["order"]
    verifier.load(loop(tmp_path, body, "for u in Tower in order:"))


def test_one_run_reports_mistakes_of_every_stage(tmp_path):
    path = small(tmp_path, "state a 1..3\ndef b = hieght[1]\ndef c = pot and true\ndef d = a + b" + KNOWN)
    code, out, err = ruleproof("check", path)
    assert (code, out) == (2, "")
    assert [line.split(": error: ")[0] for line in err.splitlines() if ": error: " in line] == [
        f"{path}:1:9",
        f"{path}:2:9",
        f"{path}:3:9",
    ]
    assert "  2 | def b = hieght[1]\n    |         ^^^^^^\n  Did you mean `height`?" in err


def test_an_empty_file_is_told_what_it_lacks(tmp_path):
    with pytest.raises(verifier.RulesError) as caught:
        verifier.load(write(tmp_path, ""))
    assert [problem.message for problem in caught.value.problems] == [
        f"this file has no `{word}` line" for word in ("game", "players", "start")
    ]


def test_a_column_that_was_read_as_text_says_why(tmp_path):
    write(tmp_path, 'name,cost\naxe,2\nbow,"1,200"\n', "cards.csv")
    with pytest.raises(verifier.RulesError, match=r"`1,200` at .*cards.csv:3.* plain digits"):
        verifier.load(small(tmp_path, 'table Card from "cards.csv"\ndef dear = axe.cost > 1'))
