"""Small games that are too large to search, each of which needs one part of the prover."""

import json
import textwrap

import pytest

import verifier
from tests.prove.budgets import budgets
from tests.support import ruleproof, slow, write

HEAD = 'game "G"\nplayers 2\n'


@pytest.fixture(autouse=True)
def thrifty():
    with budgets():
        yield


def z3(tmp_path, text, **options):
    report = verifier.check(write(tmp_path, HEAD + textwrap.dedent(text)), engine="z3", **options)
    return {result.name or result.check: result for result in report.results}


PURSES = """
    state purse[p: Player]: 0..1000000 = 500000
    state left: 0..1000000 = 1000000
    start turn(first_player)
    phase turn(p: Player):
      move pay(n: 1..3) by p when purse[p] >= n:
        purse[p] -= n
        purse[left_of(p)] += n
        left -= 1
        go turn(left_of(p))
      move pass by p:
        left -= 1
        go turn(left_of(p))
      rule over when left == 0:
        end with no winner
    """


def test_a_range_is_kept_by_a_law_that_nobody_wrote_down(tmp_path):
    result = z3(tmp_path, PURSES)["impossible"]
    assert (result.verdict, result.by) == ("proved", "z3")
    assert any("sum(purse[p] for p in Player) == 1000000" in line for line in result.invariants)


def test_a_trap_is_ruled_out_with_no_hint(tmp_path):
    results = z3(tmp_path, PURSES + "always possible ends: game_over\n    always possible never_so: left > 0")
    assert [results[name].verdict for name in ("trap", "ends", "never_so")] == ["proved", "proved", "undecided"]
    assert any("some play ends the game" in line and "`left`" in line for line in results["trap"].invariants)


@pytest.mark.parametrize("amount", ["-left", slow("0"), slow("purse[1]")])
def test_a_wrong_progress_is_set_aside(tmp_path, amount):
    result = z3(tmp_path, PURSES + f"progress: {amount}")["trap"]
    assert result.verdict == "proved" and any("`left`" in line for line in result.invariants)


@pytest.mark.slow
def test_a_trap_that_no_sample_reaches_is_not_proved_away(tmp_path):
    text = PURSES.replace("left -= 1", "left -= if left == 77 then 0 else 1")
    assert z3(tmp_path, text + "progress: left")["trap"].verdict == "undecided"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("check", "addition"),
    [
        (
            "gap",
            "phase stuck:\n    rule halt in turn when left == 5:\n      go stuck",
        ),
        ("impossible", "move cheat in turn by p when left == 5:\n      left = 0 - 1"),
        ("contested", "move butt_in in turn by left_of(p) when left == 5:"),
        (
            "conflict",
            "rule a in turn when left == 5:\n      left = 4\n    rule b in turn when left == 5:\n      left = 3",
        ),
        ("open-choice", "rule a(n: 1..2) in turn when left == 5:\n      left = n"),
        ("endless", "rule a in turn when left in 5..6:\n      left = 11 - left"),
        ("late", "never late: left == 5"),
    ],
)
def test_a_fault_far_beyond_every_sample_is_not_proved_away(tmp_path, check, addition):
    assert z3(tmp_path, PURSES + addition)[check].verdict == "undecided"


def test_what_holds_in_positions_is_not_assumed_between_rules(tmp_path):
    """`count < 100000` holds at every position. Assumed before `win`, it would prove that nobody wins."""
    results = z3(
        tmp_path,
        """
        state count: 0..100000 = 0
        start counting
        phase counting:
          move add by first_player:
            count += 1
          rule win when count == 100000:
            end with winner first_player
        always short in counting: count < 100000
        never anybody_wins: game_over
        """,
    )
    assert [results[name].verdict for name in ("short", "anybody_wins", "unused")] == [
        "proved",
        "undecided",
        "undecided",
    ]


SQUARES = """
    state side: 0..20 = 0
    state area: 0..400 = 0
    state wait: 0..100000 = 100000
    start growing
    phase growing:
      move idle by first_player when wait > 0:
        wait -= 1
      move grow by first_player when wait == 0 and side < 20:
        area += 2 * side + 1
        side += 1
      rule done otherwise:
        end with no winner
    """


@pytest.mark.slow
@budgets(scale=0.15)
def test_a_state_that_may_be_out_of_reach_is_shown_and_a_lemma_excludes_it(tmp_path):
    doubted = z3(tmp_path, SQUARES.replace("20", "90").replace("400", "8100"))["impossible"]
    assert (doubted.verdict, doubted.play) == ("undecided", None)
    assert "phase: growing" in doubted.message and "area: " in doubted.message and "side: " in doubted.message
    out = ruleproof("check", tmp_path / "game.rules", "--engine", "z3", "-v").out
    assert "so this is no finding" in out and "Z3 will try to prove it" in out

    results = z3(tmp_path, SQUARES.replace("20", "90").replace("400", "8100") + "always square: area == side * side")
    assert results["square"].verdict == results["impossible"].verdict == "proved"
    assert any("`square` holds" in line for line in results["impossible"].invariants)


@pytest.mark.slow
def test_a_false_lemma_is_not_used(tmp_path):
    results = z3(tmp_path, SQUARES.replace("400", "399") + "always small: area <= 300")
    assert results["small"].verdict != "proved" and results["impossible"].verdict != "proved"


@budgets(scale=1)
def test_z3_finds_a_play_that_random_play_misses(tmp_path):
    results = z3(
        tmp_path,
        """
        state code: 0..999999999999 = 0
        start dial(1)
        phase dial(n: 1..4):
          move turn(digits: 0..999) by first_player:
            code = code * 1000 + digits
            if n < 4:
              go dial(n + 1)
            else:
              end with no winner
        possible opens: code == 123456789012
        never jams: code == 999000111222
        """,
    )
    opens, jams = results["opens"], results["jams"]
    assert (opens.verdict, opens.by, opens.play) == (
        "proved",
        "z3",
        ("turn(123)", "turn(456)", "turn(789)", "turn(12)"),
    )
    assert (jams.verdict, jams.by, jams.shortest) == ("failed", "z3", False)
    assert verifier.replay(tmp_path / "game.rules", jams.play).state["code"] == "999000111222"


@pytest.mark.slow
def test_spacer_finds_an_invariant_where_nothing_is_guessed(tmp_path, monkeypatch):
    monkeypatch.setattr("verifier.prove.guesses.Guesser.guesses", lambda _: ())
    monkeypatch.setattr("verifier.prove.inequalities.Inequalities.against", lambda *_: {})
    monkeypatch.setattr("verifier.prove.inequalities.Inequalities.for_a_rare_number", lambda *_: {})
    monkeypatch.setattr("verifier.prove.inequalities.Inequalities.for_a_score", lambda *_: {})
    monkeypatch.setattr("verifier.prove.excluding.Earnings.against", lambda *_: {})
    monkeypatch.setattr("verifier.prove.learning.Learner.reasons", lambda *_: iter(()))
    text = """
        state x: 0..100000 = 0
        state y: 0..100000 = 0
        start walking
        phase walking:
          move both by first_player when x < 100000:
            x += 1
            y += 1
          move one by first_player when x < 100000:
            x += 1
          rule done otherwise:
            end with no winner
        """
    assert z3(tmp_path, text)["impossible"].verdict == "undecided"
    with budgets(scale=0.5, spacer=1):
        result = z3(tmp_path, text)["impossible"]
    assert result.verdict == "proved" and any("x" in line and "y" in line for line in result.invariants)


def test_rules_that_commute_or_run_out_are_no_findings(tmp_path):
    results = z3(
        tmp_path,
        """
        state heap[p: Player]: 0..100000 = 0
        state round: 0..100000 = 0
        start dealing
        phase dealing:
          chance deal(n: 1..2):
            round += 1
            for p in Player:
              heap[p] = n
          rule sweep(p: Player) when heap[p] > 0:
            heap[p] -= 1
          rule last otherwise when round == 100000:
            end with no winner
          last overrides deal
        """,
    )
    assert [results[name].verdict for name in ("open-choice", "endless", "conflict")] == ["proved"] * 3
    assert any("comes to rest" in line and "heap" in line for line in results["endless"].invariants)


def test_nothing_is_proved_of_a_game_that_can_pass_an_open_bound(tmp_path):
    text = """
        state n: 0..100000 open = 0
        start counting
        phase counting:
          move add by first_player{}:
            n += 1
          move stop by first_player:
            end with no winner
        never negative: n < 0
        """
    assert z3(tmp_path, text.format(""))["negative"].verdict == "undecided"
    assert z3(tmp_path, text.format(" when n < 100000"))["negative"].verdict == "proved"


def test_an_unused_step_fails_and_a_possible_says_why_not(tmp_path):
    addition = """move gift in turn by p when purse[1] + purse[2] > 1000000:
    possible broke: purse[1] == 0 and purse[2] == 0"""
    results = z3(tmp_path, PURSES + addition)
    assert (results["unused"].verdict, results["unused"].by, results["unused"].steps) == ("failed", "z3", ("gift",))
    assert (results["broke"].verdict, results["broke"].play) == ("failed", None)
    assert results["broke"].reasons == ("until the end: sum(purse[p] for p in Player) == 1000000",)


def test_a_possible_that_search_rules_out_gets_its_reason_too(tmp_path):
    text = (
        HEAD
        + "state n: 0..9 = 0\nstart p\nphase p:\n  move up by 1:\n    n += 2\n"
        + "  rule e when n == 8:\n    end with no winner\n"
    )
    run = ruleproof("check", write(tmp_path, text + "possible odd: n == 5"), "--format", "json")
    (result,) = [each for each in json.loads(run.out)["results"] if each["name"] == "odd"]
    assert (run.code, result["verdict"], result["by"]) == (1, "failed", "search")
    assert result["reasons"] and all("n " in reason for reason in result["reasons"])


@pytest.mark.slow
def test_a_witness_does_not_prove_a_possible_that_may_have_an_error(tmp_path):
    assert z3(tmp_path, PURSES + "possible odd: 10 / (left - 5) == 0")["odd"].verdict == "undecided"
    assert z3(tmp_path, PURSES + "possible odd: 10 / (left + 5) == 0")["odd"].verdict == "proved"


def test_beside_an_accepted_finding_there_is_no_other(tmp_path):
    addition = 'move butt_in in turn by left_of(p):\n    accept contested in turn because "Anybody may."'
    report = verifier.check(
        write(tmp_path, HEAD + PURSES.replace("\n    ", "\n") + addition.replace("\n    ", "\n")), engine="z3"
    )
    assert {result.verdict for result in report.results if result.check == "contested"} == {"accepted"}


@pytest.mark.slow
def test_explain_prints_the_invariants_and_every_run_is_alike(tmp_path):
    path = write(tmp_path, HEAD + PURSES.replace("\n    ", "\n") + "progress: left")
    first, second = (ruleproof("check", path, "--engine", "z3", "--explain", "--strict") for _ in range(2))
    assert first == second
    assert "sum(purse[p] for p in Player) == 1000000" in first.out and "it can lower these in turn: `left`" in first.out
