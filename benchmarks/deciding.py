"""How much of a game of real size `check` decides, and how soon.

    python -m benchmarks.deciding [sound|library|further|FILE ...] [--log FILE]

Each game is checked with default flags, two jobs and an empty cache. It prints the rows of the table in
docs/figures.md, and exits with 1 if a check fails or takes more than a minute.
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.run import HERE, timed

LIMIT = 60
FOLDERS = {
    "sound": HERE / "games" / "sound",
    "library": HERE.parent / "examples" / "games",
    "further": HERE / "games" / "further",
}

# A check counts once, whatever its cases and sizes. Examples are left out, as they are always decided.
CHECK = """
import json, sys, time, verifier
began, stages = time.perf_counter(), {}
def note(message):
    stages[message.partition(": ")[2].split(":")[0].lstrip("0123456789, ")[:12]] = round(time.perf_counter() - began, 1)
results = [each for each in verifier.check(sys.argv[1], jobs=2, progress=note).results if each.check != "example"]
verdicts = {name: sorted({each.subject for each in results if name in ("all", each.verdict)})
            for name in ("all", "undecided", "failed")}
print(json.dumps(verdicts | {"stages end": stages}))
"""


def checked(path: Path, log: Path | None) -> dict:
    """A game that the log already holds is not checked again."""
    for line in log.read_text(encoding="utf-8").splitlines() if log and log.exists() else []:
        if (row := json.loads(line))["game"] == str(path):
            return row
    with tempfile.TemporaryDirectory() as cache:
        run = timed([[sys.executable, "-c", CHECK, path]], HERE.parent, os.environ | {"XDG_CACHE_HOME": cache})
    row = {"game": str(path), "seconds": run.seconds, "cpu": run.cpu_seconds, "peak": run.peak} | json.loads(run.output)
    if log:
        with log.open("a", encoding="utf-8") as file:
            print(json.dumps(row), file=file)
    return row


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("games", nargs="*", default=list(FOLDERS))
    parser.add_argument("--log", type=Path, help="keeps each result and its stages, and goes on from there")
    options = parser.parse_args()
    status = 0
    for name in options.games:
        shares = []
        print("| game | seconds | decided | open |\n| --- | --- | --- | --- |")
        for path in sorted(FOLDERS[name].glob("*.rules")) if name in FOLDERS else [Path(name).resolve()]:
            row = checked(path, options.log)
            checks, left = len(row["all"]), row["undecided"]
            shares.append(1 - len(left) / checks)
            names = [f"`{each}`" for each in left] + [f"FAILED `{each}`" for each in row["failed"]]
            print(f"| {path.stem} | {row['seconds']:.0f} | {checks - len(left)} of {checks} | {', '.join(names)} |")
            status |= bool(row["failed"]) or row["seconds"] > LIMIT
        print(f"\n{name}: {shares.count(1)} of {len(shares)} wholly decided, mean {statistics.mean(shares):.0%}\n")
    return status


if __name__ == "__main__":
    sys.exit(main())
