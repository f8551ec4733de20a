"""Whether more time, more cores and a cluster each let `check --time` play more.

    python -m benchmarks.depth

The game is one that is not wholly decided, so play goes on to the end. It exits with 1 if a row plays no more than the
one that it is compared with.
"""

import sys
import time

from distributed import LocalCluster

import verifier
from benchmarks.run import HERE

GAME = HERE / "games" / "sound" / "tiles.rules"
SHORT, LONG = 15, 45


def steps(label: str, seconds: int, jobs: int = 1, cluster: str | None = None, beside: int = 0) -> int:
    began = time.perf_counter()
    played = verifier.check(GAME, time=seconds, jobs=jobs, cluster=cluster).games[0].sizes[0].extent.steps
    ratio = f"{played / beside:.1f}" if beside else ""
    print(f"| {label} | {seconds} | {time.perf_counter() - began:.0f} | {played / 1e6:.0f} | {ratio} |", flush=True)
    return played


def main() -> int:
    verifier.check(GAME, time=SHORT)  # Fills the cache.
    print("| on | `--time` | seconds taken | million steps | ratio |\n| --- | --- | --- | --- | --- |")
    first = steps("1 core", SHORT)
    others = [steps("1 core", LONG, beside=first), steps("2 cores", SHORT, jobs=2, beside=first)]
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        others.append(steps("a cluster of 2 workers", SHORT, cluster=cluster.scheduler_address, beside=first))
    return int(min(others) <= first)


if __name__ == "__main__":
    sys.exit(main())
