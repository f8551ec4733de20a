"""Games that may not end: stalls, traps beyond the reach of search, and rules that feed an `open` counter."""

import json

import pytest

import verifier
from tests.support import ROOT, ruleproof, slow, small, write
from verifier.checks.effort import Effort
from verifier.checks.size import check_size
from verifier.loading.rules import Request, Rules
from verifier.report import wording
from verifier.syntax import text

# Far too many positions to search, before the part that a test is about.
NOISE = """
state flag[n: 1..40]: bool = false
start noise(1)
phase noise(n: 1..40):
  chance flip(up: bool):
    flag[n] = up
    if n < 40: go noise(n + 1)
    else: go main
"""


def result(path, check, **options):
    (found,) = (each for each in verifier.check(path, **options).results if each.check == check)
    return found


def game(folder, text, noise=False):
    lines = [line.removeprefix("    ") for line in text.splitlines()]
    return small(folder, "\n".join(lines) + (NOISE if noise else "\nstart main"))


@pytest.fixture(params=["compiled", "interpreted"])
def either_engine(request, monkeypatch):
    if request.param == "interpreted":
        monkeypatch.setenv("RULEPROOF_CC", "none")


VETO = """
    always ends
    phase main:
      move offer by 2: go answer
      move give_up by 2: end with no winner
    phase answer:
      move refuse by 3: go main
      move agree by 3: end with winner 2
    """


def test_a_stall_has_its_play_its_loop_and_who_keeps_it_going(tmp_path):
    path = game(tmp_path, VETO)
    (stall,) = (
        r for r in json.loads(ruleproof("check", path, "--format", "json").out)["results"] if r["check"] == "stall"
    )
    assert (stall["verdict"], stall["play"], stall["loop"]) == ("failed", [], ["offer", "refuse"])
    assert stall["message"] == "Player 2 and Player 3 can keep the game going for ever"
    assert ruleproof("play", path, "--replay", "offer, refuse, offer, refuse").code == 0


def test_a_stall_is_no_failure_without_the_claim(tmp_path):
    report = verifier.check(game(tmp_path, VETO.replace("always ends", "")))
    assert not report.failed and "stall" not in {each.check for each in report.results}


@pytest.mark.slow
def test_a_stall_is_found_beyond_the_search(tmp_path, either_engine):
    stall = result(game(tmp_path, VETO, noise=True), "stall")
    assert (stall.verdict, stall.by, sorted(stall.loop)) == ("failed", "random-play", ["offer", "refuse"])


@pytest.mark.parametrize(
    ("after_a_six", "verdict"), [("end with winner 1", "proved"), ("go main", "failed")], ids=["forced", "avoidable"]
)
def test_chance_ends_a_game_unless_every_outcome_goes_on(tmp_path, after_a_six, verdict):
    text = f"""
    always ends
    phase main:
      move roll by 1: go rolling
      move stop by 1: end with no winner
    phase rolling:
      chance die(pips: 1..6):
        if pips == 6: {after_a_six}
        else: go main
    """
    assert result(game(tmp_path, text), "stall").verdict == verdict


def test_always_ends_is_not_proved_where_a_rule_could_go_either_way(tmp_path):
    text = """
    always ends
    phase main:
      chance die(pips: 1..2): go fork
    phase fork:
      rule back: go main
      rule out: end with no winner
    """
    assert result(game(tmp_path, text), "stall").verdict == "undecided"


@pytest.mark.parametrize("head", ["always ends:", "always ends in main:", "always ends(p: Player):"])
def test_a_property_may_still_be_called_ends(tmp_path, head):
    assert {each.check for each in verifier.check(small(tmp_path, f"{head} 1 > 2")).failed} == {"always"}


LOCKED = """
    state key: bool = true
    phase main:
      move lose_key by 1 when key: key = false
      move unlock by 1 when key: end with winner 1
      move knock({knock}) by 1: {body}
    """


@pytest.mark.slow
def test_a_small_dead_end_is_searched(tmp_path, either_engine):
    trap = result(game(tmp_path, LOCKED.format(knock="n: 1..2", body="key = key"), noise=True), "trap")
    assert (trap.verdict, trap.play[40:].count("lose_key")) == ("failed", 1)


@pytest.mark.slow
def test_a_large_dead_end_is_shown_by_an_invariant(tmp_path):
    trap = result(game(tmp_path, LOCKED.format(knock="n: 1..40", body="flag[n] = not flag[n]"), noise=True), "trap")
    assert trap.verdict == "failed" and "lose_key" in trap.play


@pytest.mark.slow
def test_an_end_that_is_only_unlikely_is_no_trap_and_the_games_that_were_cut_off_are_counted(tmp_path):
    text = LOCKED.format(knock="n: 1..40", body="flag[n] = not flag[n]")
    text += "  move pick_lock by 1 when all(flag[n] for n in 1..40): end with winner 2"
    trap = result(game(tmp_path, text, noise=True), "trap")
    assert trap.verdict != "failed"
    assert trap.verdict == "proved" or "had to be cut off, going round in `main`" in trap.message


def test_a_play_that_is_too_long_to_retrace_still_counts_as_cut_off(tmp_path, monkeypatch):
    monkeypatch.setattr("verifier.native.playout._MOST_SLOTS_CUT_OFF", 10)
    path = game(tmp_path, LOCKED.format(knock="n: 1..40", body="flag[n] = not flag[n]"), noise=True)
    (variant,) = Rules(text.read(path)).load_one(Request()).variants
    results = check_size(variant, Effort(playing_scale=0.05, only_play=True)).results
    (trap,) = (each for each in results if each.check == "trap")
    assert trap.verdict == "undecided" and wording.suspicion(trap.fact.suspicion).endswith(
        "games did not end and had to be cut off"
    )


FEEDING = """
    state glory: 0..{bound} open = 0
    state fame: 0..300 = 0
    phase main:
      move boast by 1: go praise
      move stop by 1: end with no winner
    phase praise:
      rule cheer when {when}:
        {body}
        go bow
      rule tire otherwise: end with no winner
    phase bow:
      rule bow: go praise
    """


@pytest.mark.parametrize(
    ("bound", "when", "body", "is_endless"),
    [
        (99, "true", "glory += 1", True),
        slow(1_000_000, "true", "glory += 2", True),
        (99, "glory >= 0 and 2 * glory + 1 > fame", "glory += 1", True),
        (99, "true", "glory += if glory < 70 then 2 else 1", True),
        (99, "glory < 200", "glory += 1", False),
        (99, "glory != 200", "glory += 1", False),
        (99, "glory % 200 < 150", "glory += 1", False),
        (99, "not glory + 1 in {200, 201}", "glory += 1", False),
        (99, "true", "glory += 1\n        fame += 1", False),
    ],
)
def test_rules_that_feed_an_open_counter(tmp_path, bound, when, body, is_endless):
    path = game(tmp_path, FEEDING.format(bound=bound, when=when, body=body))
    endless = result(path, "endless", engine="search")
    assert (endless.verdict, endless.play) == (("failed", ("boast",)) if is_endless else ("undecided", None))


COUNTING = """
    state coins: 0..5 open = 0
    always is_small: coins < 9
    phase main:
      move earn by 1: coins += 1
      move stop by 1: end with no winner
    """


@pytest.mark.parametrize("noise", [False, True], ids=["by search", "by Z3"])
def test_what_holds_within_an_open_bound_is_said_and_is_not_proved(tmp_path, noise):
    path = game(tmp_path, COUNTING, noise)
    results = {each.check: each for each in verifier.check(path).results}
    assert {results[check].verdict for check in ("always", "gap", "trap")} == {"undecided"}
    assert [results[check].within_bounds for check in ("always", "gap", "trap", "endless")] == [
        True,
        True,
        False,
        False,
    ]
    assert results["always"].message.startswith(
        "in every play that stays within the `open` bounds, it holds; not checked"
    )


@pytest.mark.slow
def test_a_game_without_open_bounds_is_not_said_to_have_any(tmp_path):
    """Z3 is given no formula for so long a `repeat`, and so cannot tell that the product stays small."""
    path = game(
        tmp_path,
        """
    state rounds: 1..900 = 900
    state coins: 0..5 = 0
    always is_small: coins < 9
    phase main:
      move earn by 1: coins = repeat(rounds, n = coins, if n > 9 then 0 else n * n) * coins % 6
      move rest by 1: rounds = 1
      move stop by 1: end with no winner
    """,
        noise=True,
    )
    said = " ".join(ruleproof("check", path, "--engine", "z3").out.split())
    assert "`open`" not in said
    assert "stays within ruleproof's limits; Z3 cannot rule out that a number or a collection grows too large" in said
    assert "only within ruleproof's limits" in said


@pytest.mark.slow
def test_a_trap_is_found_though_no_random_game_ends(tmp_path):
    """No pawn may pass one in the home row, itself included. It takes the invariants of a whole proof to see that."""
    text = (ROOT / "benchmarks/games/sound/ludo.rules").read_text(encoding="utf-8")
    passes = "any(40 < distance[p, other] < distance[p, pawn] + pips for other in Pawn)"
    path = write(tmp_path, text.replace("distance[p, pawn] > 0 and", f"distance[p, pawn] > 0 and not {passes} and"))
    trap = result(path, "trap")
    assert trap.verdict == "failed" and ruleproof("play", path, "--replay", ", ".join(trap.play)).code == 0
