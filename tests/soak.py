"""`make soak`: stalls, traps and secrets beside plain ways of finding them on many generated games.

Takes `endings`, `secrets` or `asking`, the first seed, the one to stop at, and perhaps a number of processes.
"""

import os
import sys
import tempfile
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from tests.checks import test_secrets_asking_generated as asking
from tests.checks import test_secrets_generated as secrets
from tests.explore import test_endings_generated as endings

COMPILE_ONE_IN = 4
"""Compiling takes longer than all the other engines together."""


def of_secrets(folder, seed):
    compiled = () if seed % COMPILE_ONE_IN else secrets.COMPILED
    return secrets.compare(folder, seed, [*secrets.INTERPRETED, *compiled])


COMPARISONS = {"endings": endings.compare, "secrets": of_secrets, "asking": asking.compare}


def one(name, seed):
    with tempfile.TemporaryDirectory() as folder:
        try:
            return Counter(COMPARISONS[name](folder, seed))
        except Exception:
            print(f"seed {seed}: {traceback.format_exc()}", flush=True)
            return Counter(disagreements=1)


def main(name, first, stop, jobs=None):
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    total = Counter(disagreements=0)
    with ProcessPoolExecutor(jobs) as pool:
        for done, counts in enumerate(pool.map(partial(one, name), range(first, stop), chunksize=10), 1):
            total.update(counts)
            if done % 250 == 0 or done == stop - first:
                print(f"{done} games: {dict(sorted(total.items()))}", flush=True)
    return int(total["disagreements"] > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], *map(int, sys.argv[2:])))
