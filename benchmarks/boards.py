"""Random games of Hex, Reversi and draughts through `ruleproof odds --simulate`, beside OpenSpiel's C++.

    python -m benchmarks.boards [FOLDER]

The files are those of examples/games, or of FOLDER. It needs the `bench` extra, and exits with 1 if a target
is missed. docs/figures.md gives the method.
"""

import argparse
import sys
from pathlib import Path

from benchmarks.run import HERE, ROUNDS, games_a_second, rollouts, timed, verdict

GAMES = (("hex", "hex", 60_000), ("reversi", "othello", 15_000), ("draughts", "checkers", 40_000))


def simulated(path, games):
    """Games a CPU second, start-up included. The game has been compiled before."""
    command = [sys.executable, "-m", "verifier", "odds", path, "--simulate", str(games), "--jobs", "1"]
    return games / timed([command], HERE.parent).cpu_seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path, default=HERE.parent / "examples" / "games")
    folder, met = parser.parse_args().folder.resolve(), []
    print(f"Random games a CPU second, on one core (median of {ROUNDS})")
    for name, theirs, games in GAMES:
        path, peer = folder / f"{name}.rules", rollouts(theirs)
        simulated(path, games)
        rounds = [(simulated(path, games), games_a_second(peer, games // 10)[0]) for _ in range(ROUNDS)]
        own, other = (sorted(column)[ROUNDS // 2] for column in zip(*rounds, strict=True))
        print(f"  {name:<10}ruleproof{own:>9,.0f}   OpenSpiel{other:>9,.0f}")
        met.append(verdict("  times as fast", own / other, 1))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
