"""What the figures mean, on games that are small enough to work out by hand. Each goes through both engines."""

from fractions import Fraction
from math import inf

import pytest

import verifier
from tests.support import ROOT, write
from verifier.api.odds import odds
from verifier.odds import run
from verifier.odds.results import NoOdds

HALF = Fraction(1, 2)


@pytest.fixture(params=["interpreter", "compiled"])
def solve(request, tmp_path, monkeypatch):
    if request.param == "interpreter":
        monkeypatch.setenv("RULEPROOF_CC", "none")
    else:
        monkeypatch.setattr(run, "interpreted", lambda *_: None)
    return lambda text, **options: odds(write(tmp_path, text), **options)


COIN = """
    game "Coin"
    players 1
    start toss
    phase toss:
      chance coin(heads: bool):
        if heads:
          go choose
    phase choose:
      move stop by first_player:
        end with winner first_player
      move again by first_player:
        go toss
      move wait(long: bool) by first_player:
        go choose
    odds tails_first at toss.coin: not heads
    odds waits at choose.wait: true
    average tosses at toss.coin: 1
    average owed at toss.coin: -2
    average balance at toss.coin: if heads then 3 else -1
"""


def values(found, *names):
    return [found[name].value if found[name].exact is None else found[name].exact for name in names]


def test_a_random_player_picks_a_step_and_then_its_arguments_and_only_what_happens_counts(solve):
    found = solve(COIN)
    assert values(found, "waits", "tosses", "owed", "balance", "length") == [HALF, 4, -8, 4, 7]
    assert found["tails_first"].exact == Fraction(2, 3)


def test_players_who_can_go_on_for_ever(solve):
    best, worst = solve(COIN, play="best"), solve(COIN, play="worst")
    assert values(best, "wins(1)", "never_ends", "length", "tosses", "owed") == [1, 1, inf, inf, -4]
    assert values(worst, "wins(1)", "never_ends", "length", "tosses", "owed") == [0, 0, 3, 2, -inf]
    assert (best["balance"].value, best["balance"].interval) == (None, (-inf, inf))


TRAP = """
    game "Pit"
    players 1
    start walk
    phase walk:
      chance step(n: 1..4):
        if n == 1:
          go pit
        else:
          end with winner first_player
    phase pit:
      chance turn(n: 1..1000):
        go pit
    odds rare at pit.turn: n == 1000
    average turns at pit.turn: 1
    average up_and_down at pit.turn: n - 500
    average steps at walk.step: 1
"""


def test_a_trap_is_no_obstacle(solve):
    found = solve(TRAP)
    assert values(found, "never_ends", "rare", "length", "turns", "steps") == [HALF / 2, HALF / 2, inf, inf, 1]
    assert found["up_and_down"].value is None


def test_simulation_tells_a_game_that_is_stuck_from_one_that_is_cut_off(solve):
    small = TRAP.replace("1..1000", "495..505").replace("n == 1000", "n == 505")
    found = solve(small, simulate=40)
    assert found.cut_off == 0 and found["never_ends"].value == found["rare"].value == 1 - found["wins(1)"].value > 0
    assert values(found, "length", "turns", "up_and_down", "steps") == [inf, inf, None, 1]

    cut = solve(small, simulate=40, max_steps=10)
    assert cut.cut_off == round(40 * found["never_ends"].value) and "cut off" in cut.notes[-1]
    assert cut["never_ends"].value == 0 and cut["never_ends"].interval[1] == found["never_ends"].interval[1]
    assert cut["wins(1)"].interval[1] == 1 and cut["length"].interval[1] == inf
    assert cut["up_and_down"].interval == (-inf, inf)


def test_an_open_bound_widens_the_bounds(solve):
    found = solve("""
        game "Count"
        players 1
        state tails: 0..2 open = 0
        start toss
        phase toss:
          chance coin(heads: bool):
            if heads:
              end with winner first_player
            else:
              tails += 1
    """)
    assert found["wins(1)"].interval == (7 / 8, 1) and found["never_ends"].interval == (0, 1 / 8)
    assert found["length"].interval == (7 / 4, inf) and "`open` bound" in found.notes[0]


def test_perfect_play_takes_a_sure_draw_over_a_bad_gamble_and_does_not_dither(solve):
    game = """
        game "Gamble"
        players 2
        setting luck: 0..10 = 4
        start choose
        phase choose:
          move draw by first_player:
            end with no winner
          move dither by first_player when luck > 5:
            go choose
          move gamble by first_player:
            go throw
        phase throw:
          chance die(n: 1..10):
            end with winner (if n <= luck then first_player else left_of(first_player))
    """
    assert values(solve(game, play="perfect"), "wins(1)", "no_winner") == [0, 1]
    assert values(solve(game, play="perfect", settings={"luck": 5}), "wins(1)", "no_winner") == [HALF / 2, HALF]
    assert values(solve(game, play="perfect", settings={"luck": 7}), "wins(1)", "never_ends") == [Fraction(7, 10), 0]


RULES = """
    game "Tidy"
    players 1
    state done: set of 1..3
    start play
    phase play:
      move begin by first_player:
        go tidy
    phase tidy:
      rule put_away(n: 1..3) when n not in done:
        done += n
      rule finish otherwise:
        end with no winner
"""


@pytest.mark.parametrize("simulate", [None, 3])
def test_rules_in_any_order_count_once_each_unless_the_order_shows(solve, simulate):
    assert solve(RULES + "    average sum at tidy.put_away: n", simulate=simulate)["sum"].value == 6
    with pytest.raises(NoOdds, match=r"`early` depends on which of `put_away\(\d\)` and `put_away\(\d\)` comes first"):
        solve(RULES + "    average early at tidy.put_away: n * size(done)", simulate=simulate)


def test_an_error_in_a_quantity_is_named(solve):
    with pytest.raises(NoOdds, match="`share` cannot be worked out") as raised:
        solve(COIN + "    average share at toss.coin: 6 / (if heads then 0 else 1)")
    assert raised.value.result.where[0].line == 20


def test_a_games_own_name_shadows_a_built_in_one(solve):
    found = solve(COIN + "    average length at choose.stop: 30", only="length")
    assert [(figure.name, figure.exact) for figure in found.figures] == [("length", 30)]


@pytest.mark.parametrize("simulate", [None, 300])
@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("gap-at-the-start", "gap"),
        ("open-choice", "open-choice"),
        ("duty-beside-a-rule", "conflict"),
        ("contested-by-two-players", "contested"),
        ("endless-with-a-way-out", "endless"),
        ("impossible-range", "impossible"),
        ("impossible-start", "impossible"),
    ],
)
def test_there_are_no_odds_past_a_finding(solve, tmp_path, name, kind, simulate):
    with pytest.raises(NoOdds) as raised:
        solve((ROOT / f"tests/rules/{name}.rules").read_text(), simulate=simulate)
    result = raised.value.result
    assert result.check == kind
    assert result.message in {
        failed.message for failed in verifier.check(tmp_path / "game.rules", engine="search").failed
    }


def test_an_accepted_finding_still_has_no_odds(solve):
    text = (ROOT / "examples/findings/wild-mark.rules").read_text() + '\naccept open-choice because "It is rare."\n'
    with pytest.raises(NoOdds, match="nobody is named to choose") as raised:
        solve(text)
    assert len(raised.value.result.play) == 5


def test_weights_too_large_for_compiled_code_still_give_fractions(tmp_path):
    text = """
        game "Lottery"
        players 1
        start draw
        phase draw:
          chance blank weight 100000000000000000000000000:
            go draw
          chance prize:
            end with winner first_player
    """
    assert odds(write(tmp_path, text))["length"].exact == 10**26 + 1
