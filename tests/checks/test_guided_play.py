"""Faults that lie too deep for search, and that random play does not come across."""

from pathlib import Path

import pytest

import verifier
from tests.support import ROOT, ruleproof, slow, small, write
from verifier.checks import budgets
from verifier.checks.effort import Effort
from verifier.checks.exploration import Exploration
from verifier.checks.merging import merged
from verifier.checks.size import check_size
from verifier.loading.rules import Request, Rules
from verifier.syntax import text

# One hand in 30 million is all of the first suit.
FREAK_HAND = """
    type Card = (suit: 1..4, rank: 1..13)
    state deck: pile of Card up to 52 = [c for c in Card]
    state hand: bag of Card up to 10
    start deal
    phase deal:
      chance draw(card from deck):
        hand += card
        if size(hand) == 10: go lead
    phase lead:
      move lead(card in hand) by 1 when card.suit != 1: end with no winner
    """
STREAK = """
    state throws: 0..25 = 0
    state score: 0..140 = 0
    start main
    phase main:
      chance die(pips: 1..6):
        score += pips
        throws += 1
      rule done when throws == 25: end with no winner
    state noise[n: 1..25]: 1..6?
    """.replace("throws += 1", "throws += 1\n        noise[throws] = pips")


def explored(path, **effort):
    exploration = Exploration(verifier.load(path), Effort(playing_scale=0.05, **effort))
    exploration.run(None)
    return exploration


def kinds(monitor):
    return [finding.violation.kind for finding in monitor.findings.values()]


@pytest.mark.parametrize(
    ("compiled", "rules", "kind"),
    [(True, FREAK_HAND, "gap"), (True, STREAK, "impossible"), slow(False, STREAK.replace("140", "125"), "impossible")],
    ids=["freak hand", "streak", "a shorter streak, interpreted"],
)
def test_guided_play_finds_what_random_play_does_not(tmp_path, monkeypatch, compiled, rules, kind):
    name = "COMPILED" if compiled else "INTERPRETED"
    if not compiled:
        monkeypatch.setenv("RULEPROOF_CC", "none")
    budget, path = getattr(budgets, name), small(tmp_path, rules)
    monkeypatch.setattr(budgets, name, budget._replace(for_first_guiding=0, for_long_guiding=0))
    assert kinds(explored(path).sampled) == []
    monkeypatch.setattr(budgets, name, budget._replace(for_first_guiding=20_000_000 if compiled else 150_000_000))
    assert kinds(explored(path).sampled) == [kind]


def test_what_is_possible_is_shown_by_a_short_play_where_random_games_are_long(tmp_path, monkeypatch):
    rules = """
    state height: 0..60 = 0
    state flag[n: 1..40]: bool = false
    start main
    phase main:
      move climb by 1: height += 1
      move slip by 1 when height > 0: height -= 1
      move wave(n: 1..40) by 1: flag[n] = not flag[n]
      rule done when height == 60: end with winner 1
    possible top: game_over
    """
    monkeypatch.setattr("verifier.native.playout._SHORTENING_WORK", 0)
    (witness,) = explored(small(tmp_path, rules)).sampled.watches[0].witnesses.values()
    assert len(witness.trace.chain()) < 100


@pytest.mark.slow
def test_a_leak_is_found_where_only_open_moves_make_the_secrets_differ(tmp_path, monkeypatch):
    rules = (ROOT / "benchmarks/games/sound/no-thanks.rules").read_text(encoding="utf-8")
    leaky = rules.replace("when chips[player] > 0", "when chips[player] >= max(chips[left_of(player)], 1)")
    monkeypatch.setattr(budgets, "COMPILED", budgets.COMPILED._replace(for_first_guiding=2_000_000_000))
    assert kinds(explored(write(tmp_path, leaky)).sampled) == ["leak"]


@pytest.mark.slow
def test_the_plays_do_not_depend_on_the_threads_or_on_a_listener(tmp_path):
    path = small(tmp_path, STREAK)
    alone, both = verifier.check(path, jobs=1), verifier.check(path, jobs=2, so_far=lambda _: None)
    assert alone.failed and alone.results == both.results


NEEDLE = """
    state code: 0..1000000 = 0
    state digits: 0..6 = 0
    start main
    phase main:
      move dial(d: 0..9) by 1 when digits < 6:
        code = (code * 31 + d * 7919 + 17) % 1000000
        digits += 1
      move hang_up by 1 when digits == 6 and code * 7 % 1000003 != {wanted}: end with no winner
    """


def needle(digits):
    code = 0
    for digit in digits:
        code = (code * 31 + digit * 7919 + 17) % 1_000_000
    return NEEDLE.replace("{wanted}", str(code * 7 % 1_000_003)), code


def test_what_a_passing_example_runs_into_is_a_finding(tmp_path):
    rules, _ = needle([9, 8, 9, 7, 9, 6])
    example = 'example "A call":\n      play dial(9), dial(8), dial(9), dial(7), dial(9), dial(6)\n'
    exploration = explored(small(tmp_path, rules + example), max_positions=7000)
    assert (kinds(exploration.searched), kinds(exploration.leads.monitor)) == ([], ["gap"])


@pytest.mark.slow
def test_what_an_example_runs_into_from_a_given_position_is_only_a_suspicion(tmp_path):
    rules = FREAK_HAND.replace("card.suit != 1", "size(deck) * size(deck) % 97 != 3")
    example = 'example "A thin deck":\n      given:\n        deck = [c for c in Card if c.suit == 1 and c.rank <= 10]\n'
    example += "        hand += Card(2, 2)\n      given in lead\n      expect size(deck) == 10\n"
    exploration = explored(small(tmp_path, rules + example), max_positions=7000)
    assert exploration.leads.suspected == {"gap": "A thin deck"} and len(exploration.leads.targets) == 1
    assert not any(kinds(monitor) for monitor, _ in exploration.monitors)


SLOW = """
    state mark[a: 1..60]: 0..59 = 0
    state turns: 0..30 = 0
    start main
    phase main:
      move put(a: 1..60, b: 1..60, c: 1..40) by 1 when (mark[a] + mark[b] * c + turns) % 997 == 996 or b + c == 2:
        mark[a] = (mark[a] + turns + 1) % 60
        turns += 1
      rule done when turns == 30: end with no winner
    """


def test_the_line_that_makes_a_game_slow_is_named(tmp_path):
    slow = explored(small(tmp_path, SLOW)).slow_line
    assert (slow.place.line, slow.cause) == (5, "arguments") and slow.share > 80
    assert explored(small(tmp_path, STREAK)).slow_line is None


@pytest.mark.slow
def test_what_another_job_has_found_by_playing_is_added(tmp_path, monkeypatch):
    (variant,) = Rules(text.read(small(tmp_path, STREAK))).load_one(Request()).variants
    ours = check_size(variant, Effort("search", max_positions=100))
    theirs = check_size(variant, Effort(only_play=True, playing_scale=0.5))
    verdicts = [[r.verdict for r in each.results if r.check == "impossible"] for each in (ours, merged(ours, theirs))]
    assert verdicts == [["undecided"], ["failed"]]
    assert merged(ours, theirs).coverage.extent.guided == theirs.coverage.extent.guided > 0


@pytest.mark.parametrize("written", ["0s", "soon", "-1", "1d"])
def test_a_time_that_is_none_is_refused(tmp_path, written):
    run = ruleproof("check", small(tmp_path, ""), f"--time={written}")
    assert run.code == 2 and "10s, 5min or 1h" in run.err


def test_a_check_by_the_clock_finds_the_fault_too(tmp_path):
    assert ruleproof("check", small(tmp_path, STREAK), "--time", "2s").code == 1


def test_a_search_alone_stops_at_the_time_too(tmp_path):
    report = verifier.check(small(tmp_path, STREAK), engine="search", max_positions=10**9, time=0.001)
    (coverage,) = report.games[0].sizes
    assert 0 < coverage.extent.positions < 1_000_000


HOLES = {
    "amber": "endless",
    "fireworks": "impossible",
    "full-columns": "trap",
    "hearts": "gap",
    "shedding": "gap",
    "shedding-zeros": "impossible",
    "tiles": "impossible",
    "tiles-locked": "trap",
    "veto": "stall",
}


@pytest.mark.slow
@pytest.mark.parametrize("name", HOLES)
def test_the_hole_in_each_game_of_real_size(name):
    report = verifier.check(Path(ROOT, "benchmarks/games/faulty", f"{name}.rules"), jobs=2)
    assert HOLES[name] in {result.check for result in report.failed}
