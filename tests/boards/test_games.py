"""The board games of the library: against the same games written by hand, published counts, and OpenSpiel."""

import random
import re

import pytest

from tests.boards.replaying import (
    BY_HAND,
    LIBRARY,
    begun,
    beside_the_file_by_hand,
    offered,
    perft,
    take,
    winners,
    words_of_logic,
)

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


TRANSLATIONS = {"hex": named, "reversi": named, "draughts": by_compass}


@pytest.mark.parametrize("name", TRANSLATIONS)
def test_it_takes_at_most_half_the_words(name):
    assert 2 * words_of_logic(LIBRARY / f"{name}.rules") <= words_of_logic(BY_HAND / f"{name}.rules")


@SLOW
@pytest.mark.parametrize("name", TRANSLATIONS)
def test_random_plays_of_the_file_by_hand_end_alike(name):
    for seed in range(4):
        beside_the_file_by_hand(name, TRANSLATIONS[name], seed)


# The standard perft tables.
COUNTS = {
    "reversi": [4, 12, 56, 244, 1_396, 8_200, 55_092, 390_216],
    "draughts": [7, 49, 302, 1_469, 7_361, 36_768, 179_740],
}


@SLOW
@pytest.mark.parametrize("name", COUNTS)
def test_the_published_counts_of_plays(name):
    assert perft(name, len(COUNTS[name])) == COUNTS[name]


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


# Its name there, its parameters, its actions, and whether it calls a long game off sooner than the rules do.
IN_OPENSPIEL = {
    "hex": ("hex", {"swap": True}, of_placing, False),
    "reversi": ("othello", {}, of_placing, False),
    "draughts": ("checkers", {}, of_draughts, True),
}


@SLOW
@pytest.mark.parametrize("name", IN_OPENSPIEL)
def test_random_games_replay_in_openspiel(name):
    title, parameters, translated, stops_early = IN_OPENSPIEL[name]
    peer, dice, decided = pytest.importorskip("pyspiel").load_game(title, parameters), random.Random(0), 0
    for _ in range(20):
        game, state = begun(LIBRARY / f"{name}.rules"), peer.new_initial_state()
        while not state.is_terminal():
            theirs = {translated(state, action): action for action in state.legal_actions()}
            if list(theirs) == [None]:
                state.apply_action(theirs[None])
                continue
            ours = offered(game)
            assert ours.keys() == theirs.keys()
            assert {option.player for option in ours.values()} == {state.current_player() + 1}
            picked = "swap" if "swap" in ours and dice.random() < 0.5 else dice.choice(sorted(ours))
            take(game, ours[picked])
            state.apply_action(theirs[picked])
        won = {player for player, result in enumerate(state.returns(), 1) if result > 0}
        if not (stops_early and not won and winners(game) is None):
            assert winners(game) == won
            decided += 1
    assert decided >= 10
