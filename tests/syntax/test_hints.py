import pytest

from verifier.errors import Source
from verifier.syntax.parse import parse_file


@pytest.mark.parametrize(
    ("written", "marked", "hint"),
    [
        ("action a:\n  x == 1", "==", "write a single `=`"),
        ("action a:\n  x[1] == 1", "==", "write a single `=`"),
        ("shuffle deck", "shuffle", "starts out shuffled"),
        ("action a:\n  goto main", "goto", "Write `go`"),
        ("action a:\n  x = x + 0.5", "5", "whole numbers"),
        ("action a:\n  tricks[p]++", "+", "`+= 1`"),
        ("action a:\n  tricks--", "-", "`-= 1`"),
        ("state s: set of T up to 2", "up", "`2 of"),
        ("action a:\n  end", "", "`end with no winner`"),
        ("action a:\n  end with winners {1, 2}", "winners", "For several"),
        ("game \u00abPig\u00bb", "\u00ab", "between double quotes"),
        ("players 2\u20144", "\u2014", "plain minus sign"),
        ('game "Pig\u201d', '"', "straight quotes at both ends"),
        ('game "Pig', '"', "on the same line"),
    ],
)
def test_a_slip_is_marked_and_gets_its_own_hint(written, marked, hint):
    (problem,) = parse_file(Source("game.rules", written)).problems
    assert problem.span.text == marked and hint in problem.hint


@pytest.mark.parametrize(
    ("written", "hint"),
    [
        ("action a:\n  roll die 1..3", "`chance roll("),
        ("phase a:\n  throw two dice", "`chance roll("),
        ("action a:\n  draw card from deck", "`chance draw("),
        ("cards Card: Rain, Sun", "`type Card = Rain | Sun`"),
        ("Card = Rain, Sun, Salt  # weather", "`type Card = Rain | Sun | Salt`"),
        ('example "A":\n  allowed roll(1) with chance 1/6', "`with chance 1 in 6`"),
        ("secret x: 0..2 seen by p = 0", "comes before `seen by`"),
        ("Pips = 1..6", "`type Pips = 1..6`"),
        ("move a by Player 2:", "`by 2`"),
        ("action a:\n  end with winner player 1", "`1`"),
        ("action a:\n  go turn(next player)", "`left_of(player)`"),
        ('action a:\n  go "turn"', "Drop the quotes: `turn`"),
    ],
)
def test_what_people_write_before_they_know_the_language(written, hint):
    (problem,) = parse_file(Source("game.rules", written)).problems
    assert hint in problem.hint


@pytest.mark.parametrize("words", ["", '  "Words."\n', '  shown as "win"\n  "Words."\n', '  from "a draft"\n'])
@pytest.mark.parametrize("head", ["rule win(p: Player) when square[p] == 8", "move pass by 1", "chance die(n: 1..6)"])
@pytest.mark.parametrize("statement", ["end with no winner", "x = 1"])
def test_a_missing_colon_is_marked_at_the_head_of_its_step(head, words, statement):
    (problem,) = parse_file(Source("game.rules", f"{head}\n{words}  {statement}")).problems
    assert (problem.message, problem.span.start) == ("a colon is missing", len(head))


@pytest.mark.parametrize(
    ("words", "label", "sentences"),
    [('shown as "a"\n  "B."\n  "C."', "a", ["B. C."]), ('shown as "a" "b"', "a b", [])],
)
def test_a_label_ends_with_its_line(words, label, sentences):
    (state,) = parse_file(Source("game.rules", f"state x: 0..1 = 0\n  {words}")).declarations
    assert [each.text for each in state.notes.labels] == [label]
    assert [each.text for each in state.notes.sentences] == sentences
