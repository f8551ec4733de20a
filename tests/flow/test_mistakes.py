"""Mistakes in bodies that wait, events, turns, teams and scoring: each is reported once, with a way to mend it."""

import pytest

import verifier
from tests.support import small

KNOWN = """
state pot: 0..9 = 0
state coins[p: Player]: 0..9 = 0
procedure ask(p: Player) returns bool:
  choose yes: bool by p
  return yes
event gain(p: Player):
  coins[p] += 1
"""


def does(*statements):
    return "move act in main by 1:\n" + "".join(f"  {line}\n" for line in statements)


# The text, the code, what is marked, and a part of the message or hint.
MISTAKES = [
    ("action a:\n  chance n: 1..2", "misplaced", "chance n: 1..2", "Write `procedure a`"),
    ('example "A":\n  given do gain(1)\n  play finish', "misplaced", "do gain(1)", "get there by `play`"),
    ('example "A":\n  given in ask(1)\n  play finish', "type", "ask", "is a procedure, not a phase"),
    ("procedure main:\n  pot = 1", "duplicate", "main", "there is a phase `main`"),
    ("procedure p returns bool:\n  if pot > 0: return true", "missing", "procedure p returns bool", "every way"),
    ("procedure p:\n  return 1", "type", "1", "`returns bool`"),
    ("procedure p:\n  return\n  pot = 1", "misplaced", "pot = 1", "nothing may follow `return`"),
    ("procedure p up to 0 deep:\n  pot = 1", "limit", "0", "from 1 to 20"),
    ("procedure p:\n  do p\n  pot = 1\n" + does("do p"), "cycle", "do p", "`procedure p up to 3 deep:`"),
    ("def f = ask(1)", "misplaced", "ask", "`let x = ask(...)`"),
    (does("if gain(1): pot = 1"), "type", "gain", "`do gain`"),
    (does("return"), "misplaced", "return", "only in a `procedure`"),
    (does("let n = 1", "n += 1"), "type", "n", "`let total: 0..9 = 0`"),
    (does("for p in Player:", "  do gain(p)"), "order", "for p in Player", "`for p in Player in order`"),
    (does("choose n: 1..2"), "missing", "choose n: 1..2", "`turns of player`"),
    (does("choose n: Colour by 1", "pot = n"), "unknown-name", "Colour", "no type"),
    (does("choose by 1:"), "missing", "choose by 1", "nothing to choose from"),
    (does("choose by 1:", "  move a otherwise", "else:", "  pot = 1"), "misplaced", "move a otherwise", "`else`"),
    (does("choose by any p in Player in order:", "  move pass"), "misplaced", "move pass", "under `else:`"),
    (does("choose by any p in Player:", "  rule r"), "misplaced", "rule r", "holds only moves"),
    (does("choose by any p in {true}:", "  move m"), "type", "{true}", "a collection of players"),
    (does("choose by any p:", "  move m"), "syntax", ":", "Say who is asked"),
    (does("choose by each p:", "  move m:", "    do gain(p)"), "misplaced", "do gain(p)", "once all have picked"),
    (does("choose by each p:", "  move m:", "    pot = p + 0"), "order", "pot = p + 0", "own player's place"),
    ("move m in main by any p:", "syntax", "p", "`choose by any p in others(player) in order:`"),
    (does("pot = 1; pot = 2"), "syntax", ";", "a line of its own"),
    (does("break"), "syntax", "break", "`return`"),
    ("rule r after gane: pot = 1", "unknown-name", "gane", "Did you mean `gain`?"),
    ("rule r after ask: pot = 1", "type", "ask", "`event ask`"),
    ("move m after gain by p: pot = 1", "misplaced", "move m after gain by p", "put `choose`"),
    ("rule a after gain\nrule b before gain\na precedes b", "misplaced", "b", "never apply at the same time"),
    ("rule a instead of gain\nrule b instead of gain\na precedes b", "misplaced", "a precedes b", "`overrides`"),
    ("rule a after gain\nrule b after gain\na precedes b\nb precedes a", "cycle", "b precedes a", "precede each other"),
    ("rule a after gain:\n  do gain(p)\n" + does("do gain(1)"), "cycle", "do gain(p)", "up to 3 deep"),
    (does("pass the turn"), "missing", "pass the turn", "`turns of player`"),
    ("turns of who following {1, 2}".replace("{1, 2}", "pot"), "type", "pot", "a list of players"),
    ("teams Side = us | them alternating", "setting", "teams Side = us | them alternating", "3 players cannot sit"),
    ("teams Side = us | them by pot", "type", "pot", "`def pot(p: Player) = ...`"),
    ("def f = partners(1)", "missing", "partners(1)", "no teams"),
    (does("end with highest coins[1]"), "missing", "coins[1]", "`for p in Player`"),
    (does("end with highest coins then lowest pot"), "syntax", "then", "`end with highest score, then lowest debts"),
    ("table T:\n  | name | text: procedure |\n  | a | 3 |", "table", "3", "with `;` between them"),
    ("table T:\n  | name | text: procedure |\n  | a | |\n" + does("do a.txt"), "unknown-name", "txt", "`text`"),
    ("start:\n  pot = 1\nphase main:\nstart main", "duplicate", "start main", "already a `start` line"),
]


@pytest.mark.parametrize(("text", "code", "marked", "advice"), MISTAKES, ids=[each[0] for each in MISTAKES])
def test_a_mistake_is_reported_once_at_its_place(tmp_path, text, code, marked, advice):
    with pytest.raises(verifier.RulesError) as caught:
        verifier.load(small(tmp_path, text + "\n" + KNOWN))
    (problem,) = caught.value.problems
    assert (problem.code, problem.span.text) == (code, marked)
    assert advice in f"{problem.message} {problem.hint}"


def test_a_start_that_leads_nowhere(tmp_path):
    with pytest.raises(verifier.RulesError, match="does not say where play goes on"):
        verifier.load(small(tmp_path, "start :\n  chance n: 1..2\n  if n == 1: end with no winner"))


def test_procedures_that_multiply_are_refused_quickly(tmp_path):
    chain = "".join(f"procedure p{n}:\n  do p{n + 1}\n  do p{n + 1}\n  pot = 0\n" for n in range(40))
    with pytest.raises(verifier.RulesError, match="procedures of this game are too large"):
        verifier.load(small(tmp_path, f"{chain}procedure p40:\n  chance n: 1..2\n{does('do p0')}{KNOWN}"))
