"""The process that checks one saved game for the server. It is given the root file, and `quick` or `full`.

It writes the faults from a short search, and then those from a full check, each as one line: a pickle
in hexadecimal. It ends when its standard input does, so that it cannot outlive the server.
"""

from __future__ import annotations

import os
import pickle
import sys
import threading

from verifier.api.checking import check
from verifier.errors import RulesError
from verifier.report.faults import faults
from verifier.results.verdicts import Report

QUICK_POSITIONS = 2_000


def main(root: str, depth: str, recursion_limit: str) -> None:
    sys.setrecursionlimit(int(recursion_limit))
    if hasattr(os, "nice"):
        os.nice(5)
    if os.name == "posix":
        # On Windows, a read that waits on standard input would block the loading of libraries.
        threading.Thread(target=_leave_with_the_server, daemon=True).start()
    try:
        _send(check(root, engine="search", max_positions=QUICK_POSITIONS))
        if depth == "full":
            _send(check(root))
    except RulesError:
        _send(Report(()))  # The server shows errors by itself.


def _send(report: Report) -> None:
    print(pickle.dumps(tuple(same[0] for game in report.games for same in faults(game))).hex(), flush=True)


def _leave_with_the_server() -> None:
    while os.read(0, 1):
        pass
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
