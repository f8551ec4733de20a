"""Putting to Z3 just the checks that search has refuted, in the way most likely to get a wrong proof.

A fault that shows in the prover's own samples is never put to induction. So it is given the samples of the original
game instead: it guesses the invariants that proved the original, and only induction can refuse them.
"""

from contextlib import ExitStack
from functools import cache
from unittest import mock

from tests.prove.budgets import budgets
from verifier.checks.effort import Effort
from verifier.checks.exploration import Exploration
from verifier.checks.proving import Proving
from verifier.checks.z3_results import Z3Results
from verifier.prove.prover import Prover
from verifier.prove.samples import Samples
from verifier.smt.budget import SECOND
from verifier.smt.lower import Program

NEED_NO_FAULT = {"trap", "always possible"}
"""Their proofs build on those that there is no `gap`, and that nothing `impossible` happens."""
BUDGETS = {"scale": 0.25}


def key_of(check, name):
    return ("property", name) if name else ("finding", check)


def layout(program):
    return [(slot.name, slot.low, slot.high) for slot in program.slots]


@cache
def samples_of(game):
    prover = Prover(Program(game), 0)
    with budgets(moments=6_000):
        prover.sample(lambda: None, others_have_played=False)
    return layout(prover.system.program), {at: prover.samples.rows(at) for at in prover.system.locations}


class Narrowed(Proving):
    def ask(self, checks):
        keys = {key_of(*check) for check in checks}
        endings = any(check in NEED_NO_FAULT for check, _ in checks)
        keys |= {("finding", "gap"), ("finding", "impossible")} if endings else set()
        self.prover.sample(lambda: None, others_have_played=False)
        for claim in [*self.claims.limits(), *self.claims.properties(), *self.claims.findings()]:
            if claim.key in keys or claim.key[0] == "limits":
                self._try(claim, 6 * SECOND)
        if endings:
            self._try_endings()


def tempt(original, game, checks):
    """For each check, as a pair of its kind and name: `proved`, `refused`, or `not tried`."""
    exploration, z3_results = Exploration(game, Effort("z3")), Z3Results()
    slots, rows = samples_of(original)
    with ExitStack() as stack:
        # If a bound has changed, the original's samples do not fit, and there are next to none.
        stack.enter_context(budgets(moments=3, **BUDGETS))
        if layout(Program(game)) == slots:
            stack.enter_context(mock.patch.object(Prover, "sample", lambda *_, **__: None))
            stack.enter_context(mock.patch.object(Samples, "rows", lambda _, at: rows[at]))
        Narrowed(exploration, z3_results, Effort("z3"), lambda _: None).ask(checks)
    given = {check: z3_results.given.get(key_of(*check)) for check in checks}
    return {check: "not tried" if not r else "proved" if r.ruled_out else "refused" for check, r in given.items()}
