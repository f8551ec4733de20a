"""Measures the front end and the reference search, each beside a peer in the same run.

    python benchmarks/reference.py [small] [search] [load]

All times are CPU seconds, the best of several runs.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import verifier
from verifier.explore.search import Search
from verifier.interpreter.machine import Machine
from verifier.model import builtins
from verifier.system.memory import collector_paused

ROOT = Path(__file__).parents[1]
RUNS = 3


def best(work):
    """The least time that some work takes, here and in the processes that it starts, and its result."""
    times = []
    for _ in range(RUNS):
        before = time.process_time() + sum(os.times()[2:4])
        result = work()
        times.append(time.process_time() + sum(os.times()[2:4]) - before)
    return min(times), result


def python(*arguments):
    """Runs with compiled modules kept, as they are in an installed package."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL, cwd=ROOT, env=environment)


def small_games():
    peer, _ = best(lambda: python("-c", "import lark, networkx"))
    print(f"Python, importing Lark and networkx: {peer:.2f} s")
    for arguments in (["examples/pig.rules", "--size", "quick"], ["examples/tic-tac-toe.rules"]):
        ours, _ = best(lambda arguments=arguments: python("-m", "verifier", "check", *arguments))
        print(f"  ruleproof check {' '.join(arguments)}: {ours:.2f} s, {ours / peer:.1f} times that")


def plain_connect_four(width, height):
    """A search that is written in Python for this one game. Each player's discs are the bits of a number."""
    stride = height + 1

    def has_four(discs):
        for shift in (1, stride - 1, stride, stride + 1):
            pairs = discs & discs >> shift
            if pairs & pairs >> 2 * shift:
                return True
        return False

    total, layer = 0, {(0, 0)}
    while layer:
        total += len(layer)
        layer = {
            (theirs, ours | cell)
            for ours, theirs in layer
            if not has_four(theirs)
            for column in range(width)
            if (cell := ((ours | theirs) + (1 << column * stride)) & ((1 << height) - 1 << column * stride))
        }
    return total


def reference_search():
    game = verifier.load(ROOT / "examples/connect-four.rules", size="square")

    def count():
        search = Search(Machine(game))
        with collector_paused():
            search.run(10**6)
        return search.counts().positions

    peer, expected = best(lambda: plain_connect_four(4, 4))
    ours, positions = best(count)
    assert positions == expected
    print(f"Connect Four 4 by 4, {positions:,} positions, in Python written for it: {positions / peer:,.0f} a second")
    print(f"  the reference search: {positions / ours:,.0f} a second, {ours / peer:.0f} times as slow")


def copies(source, folder, times):
    """One game that holds several copies of another, each with names of its own."""
    keywords = set(re.findall(r'"(\w+)"', (ROOT / "grammar/rules.lark").read_text(encoding="utf-8")))
    kept = (
        keywords
        | set(builtins.ALL)
        | {"bool", "text", "choice", "unclear", "gap", "conflict", "trap", "unused", "leak"}
    )
    text = "\n".join(path.read_text(encoding="utf-8") for path in sorted(source.glob("*.rules")))
    kept -= set(re.findall(r"^ *(?:state|secret|def|phase|setting) (\w+)", text, flags=re.MULTILINE))
    declarations = re.split(r"^(?=[a-z])", text, flags=re.MULTILINE)
    single = ("game", "players", "start", "progress")
    left_out = ("language", "include", "source", "view", "book", "piece", "drawing")
    parts = []
    for number in range(times):

        def name(found, number=number):
            return found[0] if found[0] in kept else f"{found[0]}_{number}"

        def renamed(found, name=name):
            if found[0].startswith('"'):
                return re.sub(r"(?<=[{.])\w+(?=[\w.]*})|^\"\w+(?=\.csv)", name, found[0])
            return name(found)

        for table in source.glob("*.csv"):
            cells = re.sub(r"[^\W\d]\w*", name, table.read_text(encoding="utf-8"))
            (folder / f"{table.stem}_{number}.csv").write_text(cells, encoding="utf-8")
        for declaration in declarations:
            kind = re.match(r"\w*", declaration)[0]
            if kind not in left_out + single * (number > 0):
                parts.append(kind + re.sub(r'"(?:\\.|[^"\\\n])*"|[^\W\d]\w*', renamed, declaration.removeprefix(kind)))
    (folder / "game.rules").write_text("".join(parts), encoding="utf-8")
    return folder / "game.rules"


def loading():
    with tempfile.TemporaryDirectory() as folder:
        times = {}
        for count in (1, 10):
            path = copies(ROOT / "spec/dream-school", Path(folder), count)
            times[count], _ = best(lambda path=path: verifier.load(path))
    print(f"Loading Dream School: {times[1]:.2f} s")
    print(f"  ten copies in one game: {times[10]:.2f} s, {times[10] / times[1]:.1f} times that")


if __name__ == "__main__":
    parts = {"small": small_games, "search": reference_search, "load": loading}
    for name in sys.argv[1:] or parts:
        parts[name]()
