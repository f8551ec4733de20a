"""The search player: how well it plays, and that it does not peek."""

import random
from collections import Counter, defaultdict

import pytest

import verifier
from tests.support import DREAM_SCHOOL, ROOT, write
from verifier.api.odds import odds
from verifier.explore.sample import choose
from verifier.interpreter.machine import Machine
from verifier.interpreter.rules import settle
from verifier.interpreter.secrets import Visibility
from verifier.odds.player import SearchPlayer

TIC_TAC_TOE = ROOT / "examples/tic-tac-toe.rules"
LOVE_LETTER = ROOT / "examples/love-letter.rules"
SLOW = pytest.mark.slow


@pytest.mark.parametrize(
    ("play", "games", "losers"),
    [
        ("search,random", 100, ["wins(2)"]),
        ("random,search", 100, ["wins(1)"]),
        pytest.param("search,random", 500, ["wins(2)"], marks=SLOW),
        pytest.param("random,search", 500, ["wins(1)"], marks=SLOW),
        pytest.param("search", 200, ["wins(1)", "wins(2)"], marks=SLOW),
    ],
)
def test_it_never_loses_tic_tac_toe(play, games, losers):
    found = odds(TIC_TAC_TOE, play=play, simulate=games)
    assert found.games == games and not any(found[name].value for name in losers)


@SLOW
@pytest.mark.parametrize(("play", "loser"), [("search,random", "wins(2)"), ("random,search", "wins(1)")])
def test_it_beats_a_random_player_at_dream_school(play, loser):
    found = odds(DREAM_SCHOOL, play=play, simulate=20, only="wins")
    assert found.cut_off == 0 and found[loser].value <= 0.1


def random_positions(machine, dice, games, longest=400):
    for _ in range(games):
        moment = machine.start()
        for _ in range(longest):
            ((moment, menu),) = settle(machine, moment).positions
            if not menu.moves:
                break
            yield moment, menu
            moment = machine.apply(moment, choose(menu, dice))


def test_it_chooses_alike_in_positions_that_look_alike():
    machine = Machine(verifier.load(LOVE_LETTER, settings={"open_cards": 3}))
    visibility, alike = Visibility(machine), defaultdict(set)
    for moment, menu in random_positions(machine, random.Random(1), 1200, longest=10):
        for seat, moves in menu.by_player.items():
            if seat and len(moves) > 1:
                alike[seat, visibility.view(moment, seat)].add(moment)
    groups = [(seat, moments) for (seat, _), moments in alike.items() if len(moments) > 1][:40]
    player = SearchPlayer(machine, think=1000)
    choices = [{player.choose(moment, seat, seed) for moment in moments} for seed, (seat, moments) in enumerate(groups)]
    assert len(groups) == 40 and all(len(own) == 1 for own in choices)
    assert len(set().union(*choices)) > 4


@SLOW
def test_at_dream_school_it_goes_by_the_cubes_that_it_has_seen_and_by_no_others():
    machine, dice = Machine(verifier.load(DREAM_SCHOOL)), random.Random(2)
    visibility, player = Visibility(machine), SearchPlayer(machine)
    places = {variable.name: (variable, slots) for variable, slots in machine.frame.places.items()}
    (picture, slots), wanted = places["picture"], places["wanted"][1][0]
    tried = Counter()
    for moment, menu in random_positions(machine, dice, 25):
        seat, guessing = menu.moves[0].player, all(move.step.name == "guess" for move in menu.moves)
        if not seat or len(menu.moves) < 2 or not (guessing or dice.random() < 0.01):
            continue
        hidden = [
            at for key, at in zip(picture.keys, slots, strict=True) if not visibility.sees(moment, seat, picture, key)
        ]
        mixed = dict(zip(hidden, dice.sample([moment[at] for at in hidden], len(hidden)), strict=True))
        other = tuple(mixed.get(at, value) for at, value in enumerate(moment))
        choice = player.choose(moment, seat, 7)
        assert visibility.view(other, seat) == visibility.view(moment, seat) and player.choose(other, seat, 7) == choice
        tried["mixed"] += other != moment
        if guessing and all(moment[at] != moment[wanted] for at in hidden):
            tried["known"] += 1
            assert moment[slots[choice.arguments[0] - 1]] == moment[wanted]
    assert tried["mixed"] > 40 and tried["known"] > 5


SHELLS = """
    game "Shells"
    players 1
    setting looks: bool = false
    secret pea: 1..3 = 1 seen by each p when looks
    start hide
    phase hide:
      chance put(shell: 1..3) seen by nobody weight if shell == 2 then 2 else 1:
        pea = shell
        go find
    phase find:
      move lift(shell: 1..3) by first_player:
        if shell == pea:
          end with winner first_player
        else:
          end with no winner
    odds likeliest at find.lift: shell == 2
"""


def test_it_knows_the_chances_of_a_secret_and_not_the_secret(tmp_path):
    path = write(tmp_path, SHELLS)
    blind = odds(path, play="search", simulate=150, think=500)
    assert blind["likeliest"].value > 0.8 and blind["wins(1)"].interval[1] < 0.65
    assert odds(path, play="search", simulate=30, think=500, settings={"looks": True})["wins(1)"].value == 1


def test_best_play_says_that_it_would_use_a_secret(tmp_path):
    found = odds(write(tmp_path, SHELLS), play="best")
    assert found["wins(1)"].exact == 1 and "could see every secret: `pea`" in found.notes[0]
    assert odds(TIC_TAC_TOE, play="best", only="wins").notes == ()


def test_it_bids_well_where_all_pick_at_once():
    found = odds(ROOT / "examples/goofspiel.rules", play="random,search", simulate=60, think=2000)
    assert found["wins(2)"].interval[0] > 43 / 72  # What a random player gets.


def test_in_a_long_game_it_goes_by_what_it_has_learnt():
    found = odds(ROOT / "examples/pig.rules", play="random,search", simulate=12, think=500)
    assert found["wins(2)"].value > 0.8
