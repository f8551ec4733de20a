"""How soon `check` finds a fault in a game of real size.

    python -m benchmarks.finding holes [--seeds 5]
    python -m benchmarks.finding planted --beside FOLDER [--count 100] [--half tuning|held-back] [--log FILE]

`holes` are those of benchmarks/games/faulty. `planted` are one-line changes to the games of benchmarks/games/sound,
which another version of ruleproof, checked out in FOLDER, is given too. Each run has default flags, an empty cache
and a minute. docs/figures.md gives the method.
"""

import argparse
import itertools
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.run import HERE
from tests.mutation.mutants import mutants_of
from verifier.errors import RulesError
from verifier.loading.rules import Request, Rules
from verifier.syntax import text

LIMIT = 60
HOLES = {
    "amber": "endless",
    "fireworks": "impossible",
    "full-columns": "trap",
    "hearts": "gap",
    "hidden-step": "leak",
    "moat-tell": "leak",
    "shedding-zeros": "impossible",
    "shedding": "gap",
    "tiles-locked": "trap",
    "tiles": "impossible",
    "veto": "stall",
}

# It stops at the first fault that it is told of. A version that tells of none on the way gives them at its end.
FIRST_FAULT = """
import inspect, os, sys, verifier
path, seed, wanted = sys.argv[1:]
def look(report):
    for result in report.results:
        if result.verdict == "failed" and wanted in ("", result.check):
            print(result.check, flush=True)
            os.killpg(0, 9)
early = {"so_far": look} if "so_far" in inspect.signature(verifier.check).parameters else {}
look(verifier.check(path, seed=int(seed), jobs=2, **early))
"""


def first_fault(version, path, seed=0, wanted="", limit=LIMIT):
    """Its kind, or "" if there is none in time, and the seconds by the clock."""
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"XDG_CACHE_HOME": cache, "TMPDIR": cache, "PYTHONPATH": str(version)}
        command, began = [sys.executable, "-c", FIRST_FAULT, path, str(seed), wanted], time.perf_counter()
        options = {"cwd": version, "env": environment, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, start_new_session=True, **options) as process:
            try:
                kind = process.communicate(timeout=limit)[0].strip()
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, 9)
                kind = ""
        return kind, round(time.perf_counter() - began, 1)


def holes(options):
    missed = 0
    for name in options.games or HOLES:
        path = HERE / "games" / "faulty" / f"{name}.rules"
        runs = [first_fault(HERE.parent, path, seed, HOLES[name], options.limit) for seed in range(options.seeds)]
        missed += sum(not kind for kind, _ in runs)
        times = "".join(f"{seconds:8.1f}" if kind else "  missed" for kind, seconds in runs)
        print(f"{name:<16}{HOLES[name]:<12}{times}", flush=True)
    return int(missed > 0)


def planted_faults(half):
    """From each game in turn, the same on every run. Those that do not load are left out."""
    by_game = []
    for path in sorted((HERE / "games" / "sound").glob("*.rules")):
        mutants = mutants_of(Rules(text.read(path, None)))
        random.Random(path.stem).shuffle(mutants)
        by_game.append([(path, mutant) for mutant in mutants[half == "held-back" :: 2]])
    for path, mutant in filter(None, itertools.chain.from_iterable(itertools.zip_longest(*by_game))):
        try:
            mutant.rules(path).load(Request())
        except RulesError:
            continue
        yield f"{path.stem}/{mutant.name}", mutant


def planted(options):
    log = options.log.read_text().splitlines() if options.log and options.log.exists() else []
    done = {row["name"]: row for row in map(json.loads, log)}
    rows = []
    for name, mutant in itertools.islice(planted_faults(options.half), options.count):
        if name not in done:
            with tempfile.TemporaryDirectory() as folder:
                (path := Path(folder) / "game.rules").write_text(mutant.text, encoding="utf-8")
                ours, other = (first_fault(each, path, limit=options.limit) for each in (HERE.parent, options.beside))
            done[name] = {"name": name, "change": str(mutant), "ours": ours, "other": other}
            if options.log:
                with options.log.open("a") as file:
                    print(json.dumps(done[name]), file=file)
        rows.append(done[name])
        print(f"{name:<36}{rows[-1]['ours']!s:<26}{rows[-1]['other']}", flush=True)
    known = [row for row in rows if row["ours"][0] or row["other"][0]]
    print(f"{len(rows)} changes. One version or both find a fault in {len(known)}.")
    for version in ("ours", "other"):
        times = [seconds for kind, seconds in (row[version] for row in known) if kind]
        median = f", in a median of {statistics.median(times):.1f} s" if times else ""
        print(f"  {version}: finds {len(times)}{median}; misses {len(known) - len(times)}")
    return 0


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--limit", type=float, default=LIMIT, help="seconds for each run")
    parts = parser.add_subparsers(required=True)
    part = parts.add_parser("holes")
    part.add_argument("games", nargs="*")
    part.add_argument("--seeds", type=int, default=5)
    part.set_defaults(run=holes)
    part = parts.add_parser("planted")
    part.add_argument("--beside", type=lambda name: Path(name).resolve(), required=True)
    part.add_argument("--count", type=int, default=100)
    part.add_argument("--half", choices=("tuning", "held-back"), default="held-back")
    part.add_argument("--log", type=Path, help="keeps each result, and goes on from there")
    part.set_defaults(run=planted)
    options = parser.parse_args()
    return options.run(options)


if __name__ == "__main__":
    sys.exit(main())
