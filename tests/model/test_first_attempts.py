"""What trips up a first attempt is told in words that say what to do."""

import pytest

import verifier
from tests.support import ruleproof, write

HEAD = 'game "It"\nplayers 2\nstate pot: 0..9 = 0\nstart turn\n'
ENDS = HEAD + "phase turn:\n  move stop by 1: end with no winner\n"
CALLS = ENDS + "  move ask by 1: go side then turn\n"


@pytest.mark.parametrize(
    ("phases", "warns"),
    [
        ("phase side:\n  move a by 2: go more\n  move b by 2: resume\nphase more:\n  move c by 2: resume\n", True),
        ("phase side:\n  move a by 2: go turn\n", True),
        ("phase side:\n  move give_up by 2: go turn\n  move b by 2: resume\n", False),
        ("phase side:\n  move a by 2:\n    choose n: 1..2 by 1\n    resume\n", False),
    ],
    ids=["a later resume", "no resume at all", "giving up on purpose", "waiting on the way"],
)
def test_a_go_that_forgets_a_needed_way_back_is_warned_of(tmp_path, phases, warns):
    out = " ".join(ruleproof("check", write(tmp_path, CALLS + phases), "--engine", "search").out.split())
    assert ("(line 9) forgets the way back that `go side then turn` (line 7) remembers" in out) == warns
    assert warns or "way back" not in out


@pytest.mark.parametrize("condition", ["true", "p > 1"])
def test_in_order_after_the_condition_is_put_right(tmp_path, condition):
    with pytest.raises(verifier.RulesError) as caught:
        verifier.load(write(tmp_path, ENDS + f"action a:\n  for p in Player if {condition} in order:\n    pot = p\n"))
    assert "for x in things in order if" in caught.value.problems[0].hint


def test_numbers_that_are_too_large_for_z3_are_named_with_their_line(tmp_path):
    path = write(tmp_path, ENDS + f"state big: 0..{10**25} = 0\n")
    out = " ".join(ruleproof("check", path, "--engine", "z3").out.split())
    assert f"the numbers in `big` can grow too large ({path}:7)" in out


def test_an_accept_for_a_size_on_request_is_not_called_unused(tmp_path):
    rules = HEAD + "setting most: 0..1 = 1\nsize none_left on request: most = 0\nphase turn:\n"
    rules += '  move stop by 1 when most > 0: end with no winner\naccept gap in turn because "It is meant."\n'

    def unused(text, **options):
        results = verifier.check(write(tmp_path, text), engine="search", **options).results
        return next(result for result in results if result.check == "unused")

    assert unused(rules).verdict == "undecided" and "the size `none_left` may need it" in unused(rules).message
    assert unused(rules, size="all").verdict == "proved"
    assert unused(rules.replace("most = 0", "most = 1"), size="all").verdict == "failed"


def test_a_gap_quotes_a_step_that_has_no_arguments_to_show(tmp_path):
    rules = HEAD + "type Tile = (side: 1..2, ink: 1..2)\nstate hand: set of Tile\nphase turn:\n"
    rules += '  move lay(tile in hand) by 1:\n    "Lay your {tile}."\n    shown as "lay {tile}"\n'
    assert "Lay your tile." in ruleproof("check", write(tmp_path, rules), "--engine", "search").out
