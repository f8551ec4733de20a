"""Figures that others have published, or that separate programs agree on, each to its printed digits."""

from fractions import Fraction
from math import inf

import pytest

import verifier
from tests.support import ROOT, one_in
from verifier.api.odds import odds

EXAMPLES = ROOT / "examples"
BRIDGE = ROOT / "benchmarks/bridge-round.rules"
SLOW = pytest.mark.slow


def has_digits(figure, printed):
    """Both of its bounds round to them."""
    return {f"{end:.{len(printed.partition('.')[2])}f}" for end in figure.interval or [figure.value]} == {printed}


def test_craps():
    assert odds(EXAMPLES / "craps.rules")["wins(1)"].exact == Fraction(244, 495)


def test_tic_tac_toe():
    at_random, perfect = (odds(EXAMPLES / "tic-tac-toe.rules", play=play) for play in ("random", "perfect"))
    assert has_digits(at_random["wins(1)"], "0.584920635") and has_digits(at_random["wins(2)"], "0.288095238")
    assert (perfect["no_winner"].exact, perfect["length"].exact) == (1, 9)


@pytest.mark.parametrize(
    ("target", "printed"), [(10, "0.7094243226"), (20, "0.6155585498"), pytest.param(100, "0.5305927", marks=SLOW)]
)
def test_pig_under_perfect_play(target, printed):
    found = odds(EXAMPLES / "pig.rules", play="perfect", settings={"target": target}, only="wins(1)")
    assert has_digits(found["wins(1)"], printed)


@pytest.mark.parametrize(("top", "printed"), [(47, "39.2251223"), (48, "39.5983656")])
def test_chutes_and_ladders(top, printed):
    found = odds(EXAMPLES / "chutes-and-ladders.rules", settings={"chute_top": top}, only=["throws", "length"])
    assert has_digits(found["throws"], printed) and found["length"].exact == found["throws"].exact is not None


@pytest.mark.slow
def test_goose_as_written_can_hold_both_players_for_ever():
    found = odds(EXAMPLES / "goose.rules", readings={"all_held": "nobody"})
    assert has_digits(found["wins(1)"], "0.3936") and has_digits(found["wins(2)"], "0.3800")
    assert has_digits(found["never_ends"], "0.226")
    assert found["length"].value == inf > found["throws"].value

    (trap,) = verifier.check(EXAMPLES / "goose.rules", as_written=True, engine="search").failed
    stuck = verifier.replay(verifier.load(EXAMPLES / "goose.rules", as_written=True), trap.play).state
    assert (trap.check, {stuck["pawn[1]"], stuck["pawn[2]"]}) == ("trap", {"31", "52"})


@SLOW
def test_the_ruling_in_goose_turns_those_games_into_draws():
    found = odds(EXAMPLES / "goose.rules", only=["no_winner", "never_ends"])
    assert has_digits(found["no_winner"], "0.226") and found["never_ends"].exact == 0


@pytest.mark.parametrize(
    ("supply", "play", "printed"),
    one_in(
        3,
        [
            (1, "random", "0"),
            (1, "best", "0"),
            (3, "random", "49/52488"),
            (3, "best", "1/72"),
            (6, "random", "0.0148574379"),
            (6, "best", "1435/15552"),
            pytest.param(9, "random", "0.0418449011", marks=SLOW),
            pytest.param(9, "best", "0.1593421750", marks=SLOW),
            pytest.param(12, "random", "0.0742381225", marks=SLOW),
            pytest.param(12, "best", "0.2122356312", marks=SLOW),
        ],
    ),
)
def test_two_sixes_in_the_bridge_round(supply, play, printed):
    (figure,) = odds(BRIDGE, play=play, settings={"supply_size": supply}, only="sixes").figures
    assert has_digits(figure, printed) if "." in printed else figure.exact == Fraction(printed)


def test_goofspiel_is_even():
    found = odds(EXAMPLES / "goofspiel.rules")
    assert found["wins(1)"].exact == found["wins(2)"].exact == (1 + found["a_tie"].exact) / 2
    # Two bids are equal one time in four, and the prizes are worth 10.
    assert found["points_lost"].exact == Fraction(10, 4)
