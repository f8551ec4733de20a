"""Search beside SPIN and Rumur, and random play beside OpenSpiel.

    python benchmarks/run.py [peers] [rates] [random]

It needs `spin`, `rumur`, `gcc` and the `bench` extra, and an otherwise idle machine. It exits with 1 if counts differ
or a target is missed. docs/figures.md gives the method.
"""

import argparse
import ctypes
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import verifier
from verifier.interpreter.machine import Machine
from verifier.native.compiler import library
from verifier.native.model import build
from verifier.native.search import CompiledSearch
from verifier.system.programs import cores

HERE = Path(__file__).resolve().parent
BRIDGE = HERE / "bridge-round.rules"
EXAMPLES = HERE.parent / "examples"
SUPPLY, POSITIONS, TRANSITIONS = 12, 9_109_009, 29_248_479
ROUNDS = 3


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak: int
    output: str


def timed(commands, folder, environment=None):
    """Runs one command after another. `peak` is the most memory that any of them took."""
    began, cpu_seconds, peak = time.perf_counter(), 0.0, 0
    for command in commands:
        with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as process:
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"`{' '.join(map(str, command))}` failed:\n{output}")
        cpu_seconds += usage.ru_utime + usage.ru_stime
        peak = max(peak, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
    return Run(time.perf_counter() - began, cpu_seconds, peak, output)


def ours(folder, supply=SUPPLY):
    """Each run has an empty cache. Otherwise it is as after an installation: Python's own compiled modules are kept,
    and Lark does not find the package with which, in development, it checks the grammar."""
    (folder / "interegular.py").write_text("raise ImportError")
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    environment |= {"XDG_CACHE_HOME": tempfile.mkdtemp(dir=folder), "PYTHONPYCACHEPREFIX": str(folder / "modules")}
    environment["PYTHONPATH"] = os.pathsep.join([str(folder), *filter(None, [os.environ.get("PYTHONPATH")])])
    command = [
        sys.executable,
        "-m",
        "verifier",
        "explore",
        BRIDGE,
        "--set",
        f"supply_size={supply}",
        "--format",
        "json",
    ]
    run = timed([command], HERE.parent, environment)
    counts = json.loads(run.output)
    return run, (counts["positions"], counts["transitions"])


def spin(folder):
    commands = [
        ["spin", "-o2", f"-DN={SUPPLY}", "-a", shutil.copy(HERE / "bridge.pml", folder)],
        ["gcc", "-O2", "-w", "-DSAFETY", "-DNOREDUCE", "-DMEMLIM=8000", "-o", "pan", "pan.c"],
        ["./pan", "-E", "-w24"],
    ]
    run = timed(commands, folder)
    stored, transitions = (
        int(re.search(rf"(\d+) {words}", run.output)[1]) for words in ("states, stored", "transitions")
    )
    return run, (stored, transitions - 1)  # It counts the start as one.


def rumur(folder):
    (folder / "bridge.m").write_text((HERE / "bridge.m").read_text().replace("const N: 3;", f"const N: {SUPPLY};"))
    options = ["--deadlock-detection", "off", "--counterexample-trace", "off", "--threads", str(cores())]
    native = ["-march=native", "-mcx16"] if os.uname().machine == "x86_64" else []
    commands = [
        ["rumur", *options, "--output", "checker.c", "bridge.m"],
        ["gcc", "-std=c11", "-O3", *native, "-o", "checker", "checker.c", "-lpthread"],
        ["./checker"],
    ]
    run = timed(commands, folder)
    states, fired = re.findall(r"(\d+) states, (\d+) rules fired", run.output)[-1]
    return run, (int(states), int(fired))


def verdict(words, value, target, at_least=True):
    met = value >= target if at_least else value <= target
    print(f"  {words}: {value:.2f} (target: at {'least' if at_least else 'most'} {target}){'' if met else '  MISSED'}")
    return met


def peers():
    print(f"The bridge round with a supply of {SUPPLY}, from source to answer (median of {ROUNDS})")
    runs = {"ruleproof": [], "SPIN": [], "Rumur": []}
    with tempfile.TemporaryDirectory() as name:
        ours(Path(name), supply=4)
        for _ in range(ROUNDS):
            for tool, work in zip(runs, (ours, spin, rumur), strict=True):
                run, counts = work(Path(name))
                if counts != (POSITIONS, TRANSITIONS):
                    sys.exit(f"{tool} counts {counts[0]:,} positions and {counts[1]:,} transitions")
                runs[tool].append(run)
    middle = {tool: sorted(own)[ROUNDS // 2] for tool, own in runs.items()}
    print(f"  all count {POSITIONS:,} positions and {TRANSITIONS:,} transitions")
    for tool, run in middle.items():
        print(f"  {tool:<10}{run.seconds:6.2f} s{run.cpu_seconds:7.2f} CPU s{run.peak / 2**20:6.0f} MB")
    own = middle["ruleproof"]
    return [
        verdict("times as fast as SPIN", middle["SPIN"].seconds / own.seconds, 10),
        verdict("times as fast as Rumur", middle["Rumur"].seconds / own.seconds, 8),
        verdict("bytes a position, Python included", own.peak / POSITIONS, 48, at_least=False),
    ]


def rate(words, game, positions):
    model, seconds = build(Machine(game)), []
    for _ in range(2 * ROUNDS + 1):
        search, began = CompiledSearch(model, threads=cores()), time.perf_counter()
        search.run(2 * positions)
        seconds.append(time.perf_counter() - began)
        if (search.found, search.complete) != (positions, True):
            sys.exit(f"{words} has {search.found:,} positions")
    per_second = positions / statistics.median(seconds)
    print(f"  {words:<26}{positions:>10,} positions{per_second / 1e6:6.1f} million a second")
    return per_second


def rates():
    print(f"The search alone (median of {2 * ROUNDS + 1})")
    nine = rate("bridge round, supply 9", verifier.load(BRIDGE, settings={"supply_size": 9}), 1_503_616)
    twelve = rate("bridge round, supply 12", verifier.load(BRIDGE, settings={"supply_size": SUPPLY}), POSITIONS)
    board = verifier.load(EXAMPLES / "connect-four.rules", settings={"width": 5, "height": 4})
    four = rate("Connect Four, 5 by 4", board, 3_945_711)
    return [
        verdict("time a position at supply 12, over that at 9", nine / twelve, 1.5, at_least=False),
        verdict("Connect Four's rate, over that at supply 12", four / twelve, 0.5),
    ]


def games_a_second(play, games):
    """And the first player's mean result."""
    began = time.process_time()
    result = play(games)
    return games / (time.process_time() - began), result


def playouts(name):
    model, play = build(Machine(verifier.load(EXAMPLES / f"{name}.rules"))), library(HERE / "playouts.c").play
    play.argtypes, play.restype = (ctypes.c_void_p, ctypes.c_int64), ctypes.c_int64
    return lambda games: play(model.address, games) / games


def rollouts(name):
    """A search of one simulation only has the start evaluated, by so many random games inside OpenSpiel's C++."""
    import pyspiel

    game = pyspiel.load_game(name.replace("-", "_"))

    def play(games):
        bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(games, 0), 2, 1, 100, False, 0, False)
        return bot.mcts_search(game.new_initial_state()).total_reward

    return play


def random():
    print(f"Random games a CPU second, on one core (median of {ROUNDS}), and the first player's wins less losses")
    met = []
    for name, games in (("tic-tac-toe", 500_000), ("connect-four", 100_000), ("pig", 100_000)):
        players = (playouts(name), rollouts(name))
        rounds = [[games_a_second(play, games) for play in players] for _ in range(ROUNDS)]
        (own, own_mean), (peer, peer_mean) = (sorted(column)[ROUNDS // 2] for column in zip(*rounds, strict=True))
        print(f"  {name:<14}ruleproof{own:>11,.0f} ({own_mean:+.3f})   OpenSpiel{peer:>9,.0f} ({peer_mean:+.3f})")
        met.append(verdict("  times as fast", own / peer, 2))
    return met


def main():
    parts = {part.__name__: part for part in (peers, rates, random)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of: {', '.join(parts)} (default: all)")
    chosen = parser.parse_args().parts or list(parts)
    if unknown := set(chosen) - set(parts):
        parser.error(f"there is no part {min(unknown)}")
    if "peers" in chosen and (missing := [tool for tool in ("spin", "rumur", "gcc") if not shutil.which(tool)]):
        parser.error(f"install {' and '.join(missing)} first, as with: apt-get install {' '.join(missing)}")
    print(f"{cores()} cores, load {os.getloadavg()[0]:.1f}")
    outcomes = [met for name, part in parts.items() if name in chosen for met in part()]
    return int(not all(outcomes))


if __name__ == "__main__":
    sys.exit(main())
