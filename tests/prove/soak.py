"""`make soak`: Z3 against exhaustive search on many generated games.

Takes the first seed, the one to stop at, and perhaps a number of processes.
"""

import os
import sys
import tempfile
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from tests.prove.against_search import compare, generated
from tests.prove.budgets import budgets
from tests.prove.test_generated import FED, STARVED
from tests.support import write


def one(seed):
    mode, budget = ("starved", STARVED) if seed % 2 else ("fed", FED)
    with tempfile.TemporaryDirectory() as folder, budgets(**budget):
        try:
            tally = compare(write(folder, generated(seed)))
        except Exception:
            print(f"seed {seed}: {traceback.format_exc()}", flush=True)
            return Counter(disagreements=1)
    counts = Counter()
    for (check, truth, said), count in tally.items():
        counts[f"{mode}: search {truth}, Z3 {said}"] += count
        counts[f"{check}: search {truth}, Z3 {said}"] += count
    return counts


def main(first, stop, jobs=None):
    os.environ |= {"RULEPROOF_CC": "none", "OPENBLAS_NUM_THREADS": "1"}
    total = Counter(disagreements=0)
    with ProcessPoolExecutor(jobs) as pool:
        for done, counts in enumerate(pool.map(one, range(first, stop), chunksize=10), 1):
            total.update(counts)
            if done % 250 == 0 or done == stop - first:
                print(f"{done} games: {dict(sorted(total.items()))}", flush=True)
    return int(total["disagreements"] > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
