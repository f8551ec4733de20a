"""Random games of Hearts through `ruleproof odds --simulate`, beside OpenSpiel's C++.

    python -m benchmarks.cards

It needs the `bench` extra, and exits with 1 if the target is missed. docs/figures.md gives the method.
"""

import sys

from benchmarks.boards import simulated
from benchmarks.run import HERE, ROUNDS, games_a_second, verdict

GAMES = 100_000


def peer(games):
    """Each game is one call, in which OpenSpiel's own random bots play it to the end."""
    import pyspiel

    game = pyspiel.load_game("hearts", {"pass_cards": False})
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(game.num_players())]
    for seed in range(games):
        pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)


def main():
    path = HERE.parent / "examples/games/hearts.rules"
    simulated(path, GAMES)
    rounds = [(simulated(path, GAMES), games_a_second(peer, GAMES // 10)[0]) for _ in range(ROUNDS)]
    own, other = (sorted(column)[ROUNDS // 2] for column in zip(*rounds, strict=True))
    print(f"Random games a CPU second, on one core (median of {ROUNDS})")
    print(f"  {'hearts':<10}ruleproof{own:>9,.0f}   OpenSpiel{other:>9,.0f}")
    return int(not verdict("  times as fast", own / other, 1))


if __name__ == "__main__":
    sys.exit(main())
