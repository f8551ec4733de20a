"""Runs Spacer on the clauses on standard input, and prints what makes them true. The argument is its `rlimit`.

It is a program of its own, because on rare inputs Spacer heeds neither that limit nor a timeout, and must be killed.
"""

import sys

import z3

if __name__ == "__main__":
    solver = z3.SolverFor("HORN")
    solver.set("rlimit", int(sys.argv[1]), "engine", "spacer", "spacer.global", True, "spacer.arith.solver", 6)
    # These would merge predicates or drop their arguments, and leave quantifiers in the answer.
    solver.set("xform.inline_linear", False, "xform.inline_eager", False, "xform.slice", False)
    solver.from_string(sys.stdin.read())
    if solver.check() == z3.sat:
        print(solver.model().sexpr())
