"""How soon `check` finds a fault in a game of real size.

    python -m benchmarks.finding holes [--seeds 5]
    python -m benchmarks.finding unproved [--planted common|unusual|rare]
    python -m benchmarks.finding planted [--beside FOLDER] [--half tuning|held-back] [--log FILE]

`holes` are those of benchmarks/games/faulty. `planted` are the one-line changes that benchmarks/games/planted.csv makes
to the games of benchmarks/games/sound. Another version of ruleproof, checked out in FOLDER, can be given them too.
Each run has default flags, an empty cache and a minute. `unproved` gives the holes to Z3 alone, which must not prove
one absent. docs/figures.md gives the method.
"""

import argparse
import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import verifier
from benchmarks.run import HERE

LIMIT = 60
CRASH = "crash"
DEPTHS = ("common", "unusual", "rare")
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
    """Its kind, or "" if there is none in time, or CRASH; and the seconds by the clock."""
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"XDG_CACHE_HOME": cache, "TMPDIR": cache, "PYTHONPATH": str(version)}
        command, began = [sys.executable, "-c", FIRST_FAULT, path, str(seed), wanted], time.perf_counter()
        options = {"cwd": version, "env": environment, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, start_new_session=True, **options) as process:
            try:
                kind = process.communicate(timeout=limit)[0].strip()
                if not kind and process.returncode != 0:
                    kind = CRASH
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, 9)
                kind = ""
        return kind, round(time.perf_counter() - began, 1)


def holes(options):
    missed = 0
    for name in options.games or HOLES:
        path = HERE / "games" / "faulty" / f"{name}.rules"
        runs = [first_fault(HERE.parent, path, seed, HOLES[name], options.limit) for seed in range(options.seeds)]
        missed += sum(kind in ("", CRASH) for kind, _ in runs)
        failures = {"": "missed", CRASH: CRASH}
        times = "".join(f"{failures.get(kind, seconds):>8}" for kind, seconds in runs)
        print(f"{name:<16}{HOLES[name]:<12}{times}", flush=True)
    return int(missed > 0)


def unproved(options: argparse.Namespace) -> int:
    wrong = 0
    with tempfile.TemporaryDirectory() as folder:
        games = [(name, hole, HERE / "games" / "faulty" / f"{name}.rules") for name, hole in HOLES.items()]
        if options.planted:
            faults = (fault for fault in planted_faults() if fault["depth"] == options.planted)
            games = [(fault["game"], fault["finding"], with_fault(fault, Path(folder))) for fault in faults]
        for name, hole, path in games:
            report = verifier.check(path, engine="z3", jobs=1)
            verdicts = {result.verdict.value for result in report.results if hole in (result.check, result.name)}
            wrong += not verdicts - {"proved"}
            print(f"{name:<16}{hole:<12}{', '.join(sorted(verdicts))}", flush=True)
    print(f"{wrong} of {len(games)} are proved absent")
    return int(wrong > 0)


def planted_faults() -> list[dict[str, str]]:
    with (HERE / "games" / "planted.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def sound_text(game: str) -> str:
    return (HERE / "games" / "sound" / f"{game}.rules").read_text(encoding="utf-8")


def with_fault(fault: dict[str, str], folder: Path) -> Path:
    path = Path(tempfile.mkdtemp(dir=folder)) / "game.rules"
    path.write_text(sound_text(fault["game"]).replace(fault["old"], fault["new"]), encoding="utf-8")
    return path


def run_planted(version: Path, fault: dict[str, str], limit: float, log: Path | None) -> tuple[str, float]:
    """As `first_fault`. A run that the log already holds is not made again, unless it crashed."""
    run = {"version": str(version), "limit": limit} | {key: fault[key] for key in ("game", "old", "new")}
    for line in log.read_text(encoding="utf-8").splitlines() if log and log.exists() else []:
        row = json.loads(line)
        if run.items() <= row.items() and row["kind"] != CRASH:
            return row["kind"], row["seconds"]
    with tempfile.TemporaryDirectory() as folder:
        kind, seconds = first_fault(version, with_fault(fault, Path(folder)), limit=limit)
    if log:
        with log.open("a", encoding="utf-8") as file:
            print(json.dumps(run | {"kind": kind, "seconds": seconds}), file=file)
    return kind, seconds


def summary(runs: list[tuple[str, float]]) -> str:
    kinds = [kind for kind, _ in runs]
    times = [seconds for kind, seconds in runs if kind not in ("", CRASH)]
    median = f"; median time to a find {statistics.median(times):.1f} s" if times else ""
    return f"found {len(times)}, missed {kinds.count('')}, crashed {kinds.count(CRASH)}{median}"


def planted(options: argparse.Namespace) -> int:
    versions = {"this version": HERE.parent} | ({str(options.beside): options.beside} if options.beside else {})
    faults = [fault for fault in planted_faults() if fault["half"] == options.half]
    runs: dict[str, list[tuple[str, float]]] = {name: [] for name in versions}
    print(f"{'game':<12}{'depth':<9}{'expected':<13}" + "".join(f"{name:<22}" for name in versions) + "changed to")
    for fault in faults:
        line = f"{fault['game']:<12}{fault['depth']:<9}{fault['finding']:<13}"
        for name, version in versions.items():
            kind, seconds = run_planted(version, fault, options.limit, options.log)
            runs[name].append((kind, seconds))
            line += f"{kind or 'missed':<12}{seconds:5.1f} s   "
        print(line + fault["new"], flush=True)
    for name, results in runs.items():
        print(f"{name}: {summary(results)}")
        for depth in DEPTHS:
            at_depth = [run for run, fault in zip(results, faults, strict=True) if fault["depth"] == depth]
            print(f"  {depth}: {summary(at_depth)}")
    return int(any(kind == CRASH for results in runs.values() for kind, _ in results))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--limit", type=float, default=LIMIT, help="seconds for each run")
    parts = parser.add_subparsers(required=True)
    part = parts.add_parser("holes")
    part.add_argument("games", nargs="*")
    part.add_argument("--seeds", type=int, default=5)
    part.set_defaults(run=holes)
    part = parts.add_parser("unproved")
    part.add_argument("--planted", choices=DEPTHS, help="the planted faults of this depth, in place of the holes")
    part.set_defaults(run=unproved)
    part = parts.add_parser("planted")
    part.add_argument("--beside", type=lambda name: Path(name).resolve(), help="the folder of another version")
    part.add_argument("--half", choices=("tuning", "held-back"), default="held-back")
    part.add_argument("--log", type=Path, help="keeps each run, so that only the missing ones are made")
    part.set_defaults(run=planted)
    options = parser.parse_args()
    return options.run(options)


if __name__ == "__main__":
    sys.exit(main())
