"""The board games of the library: against the same games written by hand, published counts, and OpenSpiel."""

import random
import re

import pytest

from tests.boards.replaying import (
    BY_HAND,
    LIBRARY,
    begun,
    beside_the_file_by_hand,
    machine,
    offered,
    perft,
    state_of,
    take,
    winners,
    words_of_logic,
)
from tests.book.printing import loaded
from tests.native.test_steps import play_side_by_side
from verifier.checks.examples import run_examples
from verifier.interpreter.machine import Machine
from verifier.model.values import NONE

SLOW = pytest.mark.slow


def named(text):
    """`Cell(3, 2)`, or `3, 2`, as `c2`."""
    return re.sub(
        r"(?:Cell|Square)\((\d+), (\d+)\)|(\d), (\d)", lambda m: chr(96 + int(m[1] or m[3])) + (m[2] or m[4]), text
    )


def by_compass(text):
    for old, new in {"up": "north", "down": "south", "_left": "_west", "_right": "_east"}.items():
        text = re.sub(rf"{old}(?=[_)])", new, text)
    return named(text)


def as_one_move(text):
    return text.replace("die", "roll").replace("enter", "advance")


TRANSLATIONS = {"hex": named, "reversi": named, "draughts": by_compass, "ludo": as_one_move}


@pytest.mark.parametrize("name", TRANSLATIONS)
def test_it_takes_at_most_half_the_words(name):
    assert 2 * words_of_logic(LIBRARY / f"{name}.rules") <= words_of_logic(BY_HAND / f"{name}.rules")


@SLOW
@pytest.mark.parametrize("name", TRANSLATIONS)
def test_random_plays_of_the_file_by_hand_end_alike(name):
    for seed in range(4):
        beside_the_file_by_hand(name, TRANSLATIONS[name], seed)


WITHOUT_DRAWS = {"repetition": "unclaimed"}
# The standard perft tables.
COUNTS = {
    "reversi": [4, 12, 56, 244, 1_396, 8_200, 55_092, 390_216],
    "draughts": [7, 49, 302, 1_469, 7_361, 36_768, 179_740],
    "chess": [20, 400, 8_902, 197_281, 4_865_609],
}


@SLOW
@pytest.mark.parametrize("name", COUNTS)
def test_the_published_counts_of_plays(name):
    assert perft(name, len(COUNTS[name]), readings=WITHOUT_DRAWS if name == "chess" else {}) == COUNTS[name]


# ---- OpenSpiel. Each function gives one of its actions as our step, or None for one that is a rule here.


def of_placing(state, action):
    text = state.action_to_string(action)
    return {"swap": "swap", "pass": None}.get(text, f"place({text})")


def of_draughts(state, action):
    start, end = re.findall(r"\w\d", state.action_to_string(action))
    way = f"{'north' if end[1] > start[1] else 'south'}_{'east' if end[0] > start[0] else 'west'}"
    if state.history() and state.full_history()[-1].player == state.current_player():
        return f"jump_on({way})"
    return f"{'jump' if abs(ord(end[0]) - ord(start[0])) == 2 else 'step'}({start}, {way})"


def of_kalah(state, action):
    return f"sow({action})"


def of_go(state, action):
    point = state.action_to_string(action)[2:]
    return "pass" if point == "PASS" else f"place({point.replace('j', 'i')})"


def of_morris(state, action):
    """It numbers the points row by row, from the top."""
    table = machine(LIBRARY / "nine-mens-morris.rules").game.manual.tables["Point"]
    names = sorted(table.type.members, key=lambda name: (-int(name[1]), name))
    points = ", ".join(names[int(number)] for number in re.findall(r"\d+", state.action_to_string(action)))
    if "," in points:
        men = re.search(r"Num men: (\d) (\d)", str(state)).groups()[state.current_player()]
        return f"{'fly' if men == '3' else 'slide'}({points})"
    goes_on = state.history() and state.full_history()[-1].player == state.current_player()
    return f"{'take' if goes_on else 'place'}({points})"


KINDS = {"p": "pawn", "n": "knight", "b": "bishop", "r": "rook", "q": "queen", "k": "king"}


def of_chess(state, action):
    from pyspiel import chess

    text, move = state.action_to_string(action), chess.action_to_move(action, state.board()).to_lan()
    if text.startswith("O-O"):
        return f"castle({'a' if text.startswith('O-O-O') else 'h'}{move[1]})"
    return f"promote({move[:2]}, {move[2:4]}, {KINDS[move[4]]})" if move[4:] else f"move({move[:2]}, {move[2:]})"


# Its name there, its parameters, its actions, and whether it calls a long game off sooner than the rules do.
IN_OPENSPIEL = {
    "hex": ("hex", {"swap": True}, of_placing, False),
    "reversi": ("othello", {}, of_placing, False),
    "draughts": ("checkers", {}, of_draughts, True),
    "kalah": ("mancala", {}, of_kalah, False),
    "go": ("go", {"board_size": 9}, of_go, True),
    "chess": ("chess", {}, of_chess, False),
    "nine-mens-morris": ("nine_mens_morris", {}, of_morris, True),
}


@SLOW
@pytest.mark.parametrize("name", IN_OPENSPIEL)
def test_random_games_replay_in_openspiel(name):
    title, parameters, translated, stops_early = IN_OPENSPIEL[name]
    peer, dice, decided = pytest.importorskip("pyspiel").load_game(title, parameters), random.Random(0), 0
    seats = (2, 1) if name == "chess" else (1, 2)  # There, Black is the first player.
    games = {"chess": 4, "go": 8}.get(name, 20)
    settings = {"quiet_limit": 200} if name == "nine-mens-morris" else {}  # There, the one draw is after 200 turns.
    for _ in range(games):
        game, state = begun(LIBRARY / f"{name}.rules", **settings), peer.new_initial_state()
        while not state.is_terminal():
            theirs = {translated(state, action): action for action in state.legal_actions()}
            if list(theirs) == [None]:
                state.apply_action(theirs[None])
                continue
            ours = offered(game)
            assert ours.keys() == theirs.keys()
            assert {option.player for option in ours.values()} == {seats[state.current_player()]}
            picked = "swap" if "swap" in ours and dice.random() < 0.5 else dice.choice(sorted(ours))
            take(game, ours[picked])
            state.apply_action(theirs[picked])
        won = {seat for seat, result in zip(seats, state.returns(), strict=True) if result > 0}
        if not (stops_early and winners(game) is None):
            assert winners(game) == won
            decided += 1
    assert 2 * decided >= games


# Positions that chess programs are tried on: castling, promotion, and pawns that are pinned as they take in passing.
HARD_POSITIONS = [
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
    "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1",
    "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1",
]


@SLOW
@pytest.mark.parametrize("position", HARD_POSITIONS)
def test_hard_positions_of_chess_have_as_many_plays_as_in_openspiel(position):
    def plays(state, turns):
        actions = state.legal_actions()
        return sum(plays(state.child(action), turns - 1) for action in actions) if turns > 1 else len(actions)

    rows, _, rights, *_ = position.split()
    letters = re.sub(r"\d", lambda run: "." * int(run[0]), "".join(reversed(rows.split("/"))))
    given = {
        "board": [NONE if each == "." else (1 + each.islower(), list(KINDS).index(each.lower())) for each in letters],
        "unmoved": [tuple(sorted({"Q": 0, "K": 7, "q": 56, "k": 63}[each] for each in rights.strip("-")))],
    }
    state = pytest.importorskip("pyspiel").load_game("chess").new_initial_state(position)
    assert perft("chess", 3, given, readings=WITHOUT_DRAWS)[-1] == plays(state, 3)


@SLOW
def test_each_turn_of_backgammon_can_end_in_the_same_positions_as_in_openspiel():
    """It takes a turn in one or two actions, and ours takes a step for each die."""

    def theirs(state, player):
        if state.current_player() != player:
            bar = re.search("Bar:(.*)", str(state))[1]
            rows = ((bar.count(men), *(state.board(p, at) for at in range(24))) for p, men in enumerate("xo"))
            return {sum(rows, ()): state}
        return {men: end for each in state.legal_actions() for men, end in theirs(state.child(each), player).items()}

    def ours(game):
        waiting, ends = {game.moment: game}, {}
        while waiting:
            before, waiting = waiting.values(), {}
            for each in before:
                if not any(text.startswith("advance") for text in offered(each)):
                    ends[tuple(state_of(each, "men").values())] = each
                    continue
                for option in each.options():
                    take(after := each.copy(), option)
                    waiting[after.moment] = after
        return ends

    peer, dice = pytest.importorskip("pyspiel").load_game("backgammon"), random.Random(0)
    for _ in range(5):
        game, state = begun(LIBRARY / "backgammon.rules"), peer.new_initial_state()
        while not state.is_terminal():
            state.apply_action(dice.choice(state.legal_actions()))
            low, high = sorted(re.search(r"Dice: (\d)(\d)", str(state)).groups())
            opening = f"open({high}, {low})" if state.current_player() == 0 else f"open({low}, {high})"
            take(game, offered(game).get(opening) or offered(game)[f"roll({{{low}, {high}}})"])
            expected, found = theirs(state, state.current_player()), ours(game)
            assert found.keys() == expected.keys()
            picked = dice.choice(sorted(found))
            game, state = found[picked], expected[picked]
        assert winners(game) == {player for player, result in enumerate(state.returns(), 1) if result > 0}


# ---- Those that OpenSpiel does not have, and what holds for all


def test_the_tiles_are_72_and_each_fits_as_counting_says():
    """A tile fits on the north of the first in as many ways as it has town edges."""
    game = begun(LIBRARY / "tile-laying.rules")
    assert sum(option.weight for option in game.options()) == 71
    for tile, towns in {"heart": 4, "bay": 3, "corner": 2, "wall": 1, "bend": 0}.items():
        take(drawn := game.copy(), offered(game)[f"draw({tile})"])
        assert sum(text.startswith("lay(Spot(0, 1)") for text in offered(drawn)) == towns


@SLOW
@pytest.mark.parametrize(
    "name",
    ["hex", "reversi", "draughts", "kalah", "go", "chess", "ludo", "backgammon", "tile-laying", "nine-mens-morris"],
)
def test_its_examples_hold_and_compiled_code_plays_it_alike(name):
    for variant in loaded(LIBRARY / f"{name}.rules").variants:
        assert {result.verdict for result in run_examples(variant, Machine(variant.game))} <= {"proved"}
    play_side_by_side(machine(LIBRARY / f"{name}.rules").game, 60 if name == "chess" else 250)
