import pytest

from verifier.errors import Source
from verifier.syntax.parse import parse_file


@pytest.mark.parametrize(
    ("written", "marked", "hint"),
    [
        ("action a:\n  x == 1", "==", "write a single `=`"),
        ("action a:\n  x[1] == 1", "==", "write a single `=`"),
        ("action a:\n  shuffle deck", "shuffle", "always shuffled"),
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
