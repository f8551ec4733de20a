"""Runs Spacer on the clauses on standard input, and prints what makes them true.

The arguments are its `rlimit`, and the megabytes that it may use. It is a program of its own, because on rare inputs
Spacer heeds neither `rlimit` nor a timeout, and must be killed.
"""

import sys

import z3

OUT_OF_MEMORY = 101
"""The exit code for that, as in Z3's own command."""


def main(limit: int, megabytes: int) -> int:
    z3.set_param("memory_max_size", min(megabytes, 2**31))
    try:
        solver = z3.SolverFor("HORN")
        solver.set("rlimit", limit, "engine", "spacer", "spacer.global", True, "spacer.arith.solver", 6)
        # These would merge predicates or drop their arguments, and leave quantifiers in the answer.
        solver.set("xform.inline_linear", False, "xform.inline_eager", False, "xform.slice", False)
        solver.from_string(sys.stdin.read())
        answer = solver.check()
        if answer == z3.sat:
            print(solver.model().sexpr())
        reason = solver.reason_unknown() if answer == z3.unknown else ""
    except z3.Z3Exception as error:
        reason = str(error)
    return OUT_OF_MEMORY if "memory" in reason else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
