"""`make soak`: Z3 against exhaustive search on many generated games.

Each seed is one game. A run that was cut short can go on from the last seed that it has printed.
"""

import argparse
import gc
import os
import random
import signal
import sys
import tempfile
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from unittest import mock

from tests.prove.against_search import GENERATORS, by_clauses, compare, generated, parts_by_counts, too_costly
from tests.prove.breaks import BREAKS, broken
from tests.prove.budgets import budgets
from tests.support import write

SHARES = {"counters": 11, "plain": 6, "secrets": 2, "asking": 2, "waiting": 1, "board": 1, "cards": 1, "library": 1}
"""A game of the last four sorts takes about four times as long as the others."""
MOST_POSITIONS = 3_000
MOST_SECONDS = 300
"""For one game. Then it is taken to hang."""


class Hangs(BaseException):
    """Nothing in the product catches it."""


@contextmanager
def time_limit(seconds):
    def ring(*_):
        raise Hangs(f"it has not finished in {seconds} s")

    before = signal.signal(signal.SIGALRM, ring)
    signal.alarm(seconds)
    try:
        yield
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, before)


def handicaps(dice):
    """They make the prover guess wrongly, and use on a small game what it would otherwise keep for a large one."""
    # With three samples most guesses are false and most faults unseen, so the argument alone must refuse them.
    moments, scale = dice.choice([3, 3, 300]), dice.choice([0.01] * 8 + [0.02, 0.06])
    yield budgets(moments, scale, plays=dice.random() < 0.5)
    if dice.random() < 0.2:
        yield too_costly(12)
    if dice.random() < 0.3:
        yield parts_by_counts(most_tried=dice.choice([0, 2_000, 2_000]))
    if dice.random() < 0.5:
        yield by_clauses()
    if dice.random() < 0.3:
        yield mock.patch("verifier.smt.expressions._WORK_FOR_A_REPEAT", -1_000_000)
    if dice.random() < 0.3:
        yield mock.patch.multiple("verifier.prove.signs", _LONG=0, _TIMES_SHORTER=0)
    if dice.random() < 0.3:
        yield mock.patch("verifier.smt.changes._LONG_SUM", 2)


def one(seed, as_usual=False):
    """Raises an error if the two disagree. Gives counts of what each has said, by the sort of game and by the check."""
    dice, counts = random.Random(f"handicaps {seed}"), Counter()
    sort = list(GENERATORS)[seed % len(GENERATORS)] if as_usual else dice.choices(list(SHARES), SHARES.values())[0]
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        for handicap in () if as_usual else handicaps(dice):
            stack.enter_context(handicap)
        path = write(folder, generated(seed, sort))
        tally = compare(path, None, MOST_POSITIONS, lambda number: counts.update({"invariants confirmed": number}))
    for (check, truth, said), count in tally.items():
        for group in ("all", sort, check):
            counts[f"{group}: search {truth}, Z3 {said}"] += count
    return counts + Counter([f"{sort}: games"])


def reported(options, seed):
    try:
        with time_limit(MOST_SECONDS), broken(options.broken) if options.broken else ExitStack():
            return one(seed, options.as_usual)
    except (Exception, Hangs):
        print(f"seed {seed}: {traceback.format_exc()}", flush=True)
        return Counter(disagreements=1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("stop", type=int, help="the seed to stop at")
    parser.add_argument("jobs", type=int, nargs="?", help="how many processes")
    parser.add_argument("--as-usual", action="store_true", help="with no handicap, and as many games of each sort")
    parser.add_argument("--broken", choices=BREAKS, metavar="PART", help="breaks one of those in breaks.py on purpose")
    options, total = parser.parse_args(), Counter(disagreements=0)
    os.environ |= {"RULEPROOF_CC": "none", "OPENBLAS_NUM_THREADS": "1"}
    seeds = range(options.first, options.stop)
    with ProcessPoolExecutor(options.jobs, initializer=gc.freeze) as pool:
        for seed, counts in zip(seeds, pool.map(partial(reported, options), seeds, chunksize=10), strict=True):
            total.update(counts)
            if (seed + 1) % 250 == 0 or seed == seeds[-1]:
                print(f"seeds {options.first} to {seed}: {dict(sorted(total.items()))}", flush=True)
    return int(total["disagreements"] > 0)


if __name__ == "__main__":
    sys.exit(main())
