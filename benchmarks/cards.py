"""Random games of Hearts through `ruleproof odds --simulate`, beside OpenSpiel's C++.

    python -m benchmarks.cards

It needs the `bench` extra, and exits with 1 if the target is missed. docs/figures.md gives the method.
"""

import sys

from benchmarks.boards import simulated
from benchmarks.run import HERE, ROUNDS, games_a_second, rollouts, verdict

GAMES = 100_000


def main():
    path, peer = HERE.parent / "examples/games/hearts.rules", rollouts("hearts(pass_cards=false)")
    simulated(path, GAMES)
    rounds = [(simulated(path, GAMES), games_a_second(peer, GAMES // 10)[0]) for _ in range(ROUNDS)]
    own, other = (sorted(column)[ROUNDS // 2] for column in zip(*rounds, strict=True))
    print(f"Random games a CPU second, on one core (median of {ROUNDS})")
    print(f"  {'hearts':<10}ruleproof{own:>9,.0f}   OpenSpiel{other:>9,.0f}")
    return int(not verdict("  times as fast", own / other, 1))


if __name__ == "__main__":
    sys.exit(main())
