"""What a designer reads: how a fault opens, what is folded or grouped, and what the summary promises."""

import re
import sys
from unittest import mock

import pytest

import verifier
from tests.prove.budgets import budgets
from tests.support import ROOT, ruleproof, small, write
from verifier.checks import run
from verifier.compare import questions

FINDINGS = ROOT / "examples/findings"


def flat(text):
    return " ".join(text.split())


def check(path, *flags):
    return ruleproof("check", path, "--engine", "search", "--jobs", 1, *flags).out


def test_a_conflict_opens_with_what_happened_and_both_sentences_before_any_code():
    out = check(FINDINGS / "last-knock.rules")
    order = ('conflict: after "Player 1: knock"', '"A knock ends the round.', '"A knock ends your turn."', "| ")
    places = [out.index(part) for part in order]
    assert places == sorted(places)


def test_a_sentence_is_quoted_with_the_values_of_the_moment(tmp_path):
    path = small(tmp_path, 'state n: 0..1 = 0\nmove add(k: 2..2) in main by 3:\n  "Add {k} to {n}."\n  n += k')
    assert re.search(r'impossible: Player 3 may choose "add\(2\)", .*\n +add: "Add 2 to 0."', check(path))


TOLL = """
    game "Toll"
    players 2
    state coins: 0..9 = 3
    def is_open(gate: 1..9) = gate >= 7
      "gate {gate} is open"
    start road
    phase road:
      move fly by 1 when coins > 8 and coins > 7: end with no winner
      move enter(gate: 1..9) by 2 when is_open(gate) and gate <= coins + 3 and gate > 5: end with no winner
"""


def test_a_gap_explains_the_moves_that_lack_least(tmp_path):
    """Gates 1 to 5 and `fly` fail two conditions. Gate 6 fails one, and gates 7 to 9 another."""
    out = flat(check(write(tmp_path, TOLL)))
    assert "right at the start, Player 2 has no move" in out
    assert re.findall(r"Player \d: (\S+)", out) == ["enter(6)", "enter(7)", "fly"]
    assert "enter(6) Not allowed: it is not so that gate 6 is open" in out
    assert "enter(7) (and 2 more like it) Not allowed: it needs `gate <= coins + 3`" in out


def test_a_long_play_shows_its_end_unless_all_is_asked_for(tmp_path):
    path = small(tmp_path, "state n: 0..30 = 0\nmove add in main by 1 when n < 30: n += 1\nnever full: n == 30")
    folded, whole = (re.findall(r"^ +(\d+)\. Player", out, re.MULTILINE) for out in (check(path), check(path, "-v")))
    assert (folded, whole) == ([str(n) for n in range(23, 31)], [str(n) for n in range(1, 31)])
    assert "22 earlier steps" in check(path)


def test_of_alike_faults_one_is_in_full_and_each_can_be_replayed(tmp_path):
    moves = "".join(f"move {name} in main by 1: do spend\n" for name in ("buy", "bribe", "bet"))
    path = small(tmp_path, f"state n: 0..1 = 0\naction spend: n -= 1\n{moves}")
    out = flat(check(path))
    assert (out.count("How things stand"), out.count("It is like the impossible"), out.count("Replay:")) == (1, 2, 3)
    assert "3 faults to mend" in out
    assert check(path, "-v").count("How things stand") == 3


LONG = "state n: 0..50 = 0\nmove add in main by 1 when n < 50: n += 1\nmove last in main by 1 when n == 50: n = 0"


def test_a_proof_and_a_sample_do_not_read_alike(tmp_path):
    path = small(tmp_path, LONG)
    proved, tried = flat(check(path)), flat(check(path, "--max-positions", 10))
    assert "Fully proved" in proved and "only tried" not in proved and "every rule is reached" in proved
    assert "proved: nobody gets stuck" in proved
    assert "Not fully proved" in tried and "only tried: that nobody gets stuck" in tried
    assert "the nearest 10 positions" in tried and "no play that was tried reaches the step `last`" in tried


def test_a_claim_counts_as_holding_only_if_all_its_cases_do(tmp_path):
    claims = "possible early: n == 1\npossible reach(k: 1..2): n == 20 * k - 19\npossible late: n == 50"
    path = small(tmp_path, f"{LONG}\n{claims}")
    tried = flat(check(path, "--max-positions", 10))
    assert "1 claim of yours holds (early); reach in 1 of 2 cases" in tried
    assert "reach(2), late: no play was found in which that happens." in tried
    assert "3 claims of yours hold in all 4 cases every rule" in flat(check(path))


def test_more_time_is_suggested_only_where_z3_has_run_out(tmp_path):
    path = small(tmp_path, LONG)
    with budgets(scale=1e-4, plays=False):
        assert "More time may decide more" in flat(ruleproof("check", path, "--engine", "z3", "--jobs", 1).out)
    assert "More time" not in flat(check(path, "--max-positions", 10))


def test_more_time_is_suggested_where_z3_runs_out_before_its_first_claim(tmp_path):
    with budgets(scale=1e-9, plays=False):
        assert "More time may decide more" in flat(ruleproof("check", small(tmp_path, LONG), "--engine", "z3").out)


def test_a_claim_with_two_cases_holds_in_both(tmp_path):
    path = small(tmp_path, f"{LONG}\npossible reach(k: 1..2): n == k")
    assert "1 claim of yours holds in both cases" in flat(check(path))


def test_trap_waits_only_for_the_check_that_is_not_proved(tmp_path):
    rules = "state n: 0..2 = 0\nmove add in main by 1: n += 1"
    (trap,) = [each for each in verifier.check(small(tmp_path, rules), engine="z3").results if each.check == "trap"]
    assert trap.obstacle.reason == "Z3 must first rule out `impossible`"


def test_a_fault_is_printed_once_and_before_the_next_size_is_begun(tmp_path):
    path, printed = small(tmp_path, "setting n = 1\nsize more: n = 2\nnever over: game_over"), []
    check_size = run.check_size

    def noting(*arguments):
        printed.append(sys.stdout.getvalue())
        return check_size(*arguments)

    with mock.patch.object(run, "check_size", noting):
        out = check(path)
    assert printed[0] == "Checking Small ...\n\n" and "Replay:" in printed[1]
    assert out.count("Replay:") == 1


def test_a_far_shorter_play_at_a_later_size_is_added(tmp_path):
    rules = "setting top = 20\nsize quick: top = 1\nstate n: 0..top = 0\nmove add in main by 1 when n < top: n += 1"
    out = check(small(tmp_path, f"{rules}\nnever full: n == top"))
    assert re.search(r'A shorter play at the size quick .*\n.* --size quick --replay "add"\n', out)


def test_a_fault_that_was_printed_counts_though_its_job_is_lost_to_ctrl_c(tmp_path):
    path = small(tmp_path, "never over: game_over")
    with mock.patch.object(run, "with_unclear", side_effect=KeyboardInterrupt):
        code, out, _ = ruleproof("check", path, "--jobs", 1)
    assert code == 130 and "Interrupted. 1 fault to mend." in out


@pytest.mark.parametrize(("flags", "is_early"), [((), True), (("--brief",), False), (("--format", "json"), False)])
def test_an_answer_is_printed_before_the_next_question_is_begun(tmp_path, flags, is_early):
    asked = "".join(f'question {name} "Is it so?":\n  reading a "A."\n  reading b "B."\n' for name in ("one", "two"))
    printed, compare = [], questions.compare

    def noting(*arguments):
        printed.append(sys.stdout.getvalue())
        return compare(*arguments)

    with mock.patch.object(questions, "compare", noting):
        assert ruleproof("questions", small(tmp_path, asked), "--jobs", 1, "--games", 2, *flags).code == 0
    assert ("one: Is it so?" in printed[1]) == is_early
