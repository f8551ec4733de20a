"""How soon each input past a limit on files is refused, under a cap of 1 GB: `python -m benchmarks.refusals`.

Each is one run of `ruleproof check`, start-up included. The yardstick is a run that refuses a missing file.
"""

from __future__ import annotations

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.files.oversized import CASES, lay_out

CAP = 10**9


def refusal(path: Path, cause: str) -> float:
    """The CPU seconds that it takes."""
    before = os.times()
    done = subprocess.run(
        [sys.executable, "-m", "verifier", "check", path],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
    )
    after = os.times()
    if done.returncode != 2 or cause not in done.stderr:
        sys.exit(f"{path} was not refused as {cause!r}: {done.stderr}")
    return after.children_user + after.children_system - before.children_user - before.children_system


def main() -> None:
    yardstick = refusal(Path("missing.rules"), "there is no file")
    print(f"{'a missing file':<36}{yardstick:5.2f} s")
    for case, (_, cause) in CASES.items():
        with tempfile.TemporaryDirectory() as folder:
            seconds = refusal(lay_out(Path(folder), case), cause)
        print(f"{case:<36}{seconds:5.2f} s {seconds / yardstick:5.1f} times", flush=True)


if __name__ == "__main__":
    main()
