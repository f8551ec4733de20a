"""`make soak`: Z3 against exhaustive search on many generated games.

Takes the first seed, the one to stop at, and perhaps a number of processes. With `--as-usual`, Z3 has the budget and
the samples that `check` gives it. That is slower, and shows how much a user gets proved.
"""

import os
import sys
import tempfile
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial

from tests.prove.against_search import by_clauses, compare, generated, parts_by_counts, too_costly
from tests.prove.budgets import budgets
from tests.prove.test_generated import FED, STARVED
from tests.support import write

SORTS = ("plain", "waiting", "board", "plain", "waiting", "cards", "plain")
MOST_POSITIONS = 5_000


def one(as_usual, seed):
    """The seed picks the sort of game, the budget, the solver, and what stands for some expressions."""
    sort, (mode, budget) = SORTS[seed % len(SORTS)], ("starved", STARVED) if seed % 2 else ("fed", FED)
    mode = "as usual" if as_usual else mode
    with tempfile.TemporaryDirectory() as folder, ExitStack() as handicaps:
        if not as_usual:
            handicaps.enter_context(budgets(**budget))
        if not as_usual and seed % 5 == 0:
            handicaps.enter_context(too_costly(12))
        if not as_usual and seed % 3 == 0:
            handicaps.enter_context(parts_by_counts(most_tried=0 if seed % 9 == 0 else 2_000))
        if not as_usual and seed % 4 < 2:
            handicaps.enter_context(by_clauses())
        try:
            tally = compare(write(folder, generated(seed, sort)), max_positions=MOST_POSITIONS)
        except Exception:
            print(f"seed {seed}: {traceback.format_exc()}", flush=True)
            return Counter(disagreements=1)
    counts = Counter()
    for (check, truth, said), count in tally.items():
        for group in (mode, sort, check):
            counts[f"{group}: search {truth}, Z3 {said}"] += count
    return counts


def main(first, stop, jobs=None, as_usual=False):
    os.environ |= {"RULEPROOF_CC": "none", "OPENBLAS_NUM_THREADS": "1"}
    total = Counter(disagreements=0)
    with ProcessPoolExecutor(jobs) as pool:
        for done, counts in enumerate(pool.map(partial(one, as_usual), range(first, stop), chunksize=10), 1):
            total.update(counts)
            if done % 250 == 0 or done == stop - first:
                print(f"{done} games: {dict(sorted(total.items()))}", flush=True)
    return int(total["disagreements"] > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, filter(str.isdigit, sys.argv[1:])), as_usual="--as-usual" in sys.argv))
